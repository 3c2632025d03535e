// gyre:native/messaging: ports, and structuredClone().
#include "native/messaging/port.hpp"

#include <unistd.h>

#include <cstring>

#include "engine/module.hpp"

namespace gyre::messaging {
namespace {

// After this many messages a port lets the rest of the loop have a turn.
constexpr std::size_t batch_limit = 1000;

const Transfer& or_none(const std::optional<Transfer>& transfer) {
  static const Transfer none;
  return transfer ? *transfer : none;
}

void configure_ports(PortState& state, js::Held<std::byte> scratch, js::Function<> deliver,
                     js::Function<> closed) {
  GYRE_CHECK(scratch.span().size() >= Message::capacity);
  state.scratch = std::move(scratch);
  state.deliver = std::move(deliver);
  state.closed = std::move(closed);
}

std::unique_ptr<Port> make_port(js::Runtime& runtime) {
  return std::make_unique<Port>(runtime, std::make_unique<Endpoint>());
}

std::pair<std::unique_ptr<Port>, std::unique_ptr<Port>> make_channel(js::Runtime& runtime) {
  auto one = std::make_unique<Endpoint>();
  auto other = std::make_unique<Endpoint>();
  Endpoint::entangle(*one, *other);
  auto first = std::make_unique<Port>(runtime, std::move(one));  // Ports are served in this order.
  return {std::move(first), std::make_unique<Port>(runtime, std::move(other))};
}

// In the context that made `realm`, if one is given.
js::Value open_taken(js::Runtime& runtime, PortState& state, Cloner& cloner,
                     std::optional<Object> realm) {
  const Message message = std::move(state.taken);
  if (!realm) return cloner.read(message);
  const v8::Context::Scope entered((*realm)->GetCreationContextChecked(runtime.isolate()));
  return cloner.read(message);
}

js::Value clone_value(Cloner& cloner, js::Value value, const std::optional<Transfer>& transfer) {
  Message message;
  return cloner.write(value, or_none(transfer), message) ? cloner.read(message) : js::Value();
}

// A descriptor on its way to another thread. It is closed if it never arrives.
class Consignment final : public js::Native {
 public:
  static constexpr js::NativeType type{"Consignment"};
  Consignment(js::Runtime& runtime, int descriptor)
      : Native(runtime, type), descriptor_(std::make_shared<Owned>(descriptor)) {}

  int claim() { return descriptor_ ? std::exchange(descriptor_->number, -1) : -1; }

  [[nodiscard]] js::Replica replica() const override {
    return [held = std::move(descriptor_)](js::Runtime& runtime) {
      return js::to_js(runtime,
                       std::make_unique<Consignment>(runtime, std::exchange(held->number, -1)));
    };
  }

 private:
  struct Owned {
    int number;
    ~Owned() {
      if (number >= 0) ::close(number);
    }
  };
  mutable std::shared_ptr<Owned> descriptor_;
};

std::unique_ptr<Consignment> consign(js::Runtime& runtime, int descriptor) {
  return std::make_unique<Consignment>(runtime, descriptor);
}

}  // namespace

Port::Port(js::Runtime& runtime, std::unique_ptr<Endpoint> endpoint)
    : Native(runtime, type),
      state_(runtime.state<PortState>()),
      cloner_(runtime.state<Cloner>()),
      wakeup_(runtime.loop(), bind<&Port::on_mail>(this)),
      endpoint_(std::move(endpoint)) {
  wakeup_.unref();
}

void Port::adopt(js::Value owner) {
  set_owner(owner);
  pin();
  adopted_ = true;
  if (endpoint_) endpoint_->own().set_reader(&wakeup_);
}

void Port::post(js::Value value, const std::optional<Transfer>& transfer) {
  Message message;
  if (cloner_.write(value, or_none(transfer), message)) send(std::move(message));
}

void Port::post_scratch(std::uint8_t size) {
  GYRE_CHECK(size > 0 && size <= Message::capacity);
  Message message;
  message.size = size;
  std::memcpy(message.bytes.data(), state_.scratch.span().data(), size);
  send(std::move(message));
}

void Port::send(Message&& message) {
  if (endpoint_ && endpoint_->peer() != nullptr && !wakeup_.closed()) {
    endpoint_->peer()->put(std::move(message));
  }
}

int Port::take(bool data) {
  Message* next = endpoint_ ? endpoint_->own().peek() : nullptr;
  if (next == nullptr) return nothing;
  if (next->is_farewell()) return farewell;
  if (!data) return nothing;
  endpoint_->own().pop();
  state_.taken = std::move(*next);
  if (state_.taken.parcel) return parcel;
  std::memcpy(state_.scratch.span().data(), state_.taken.bytes.data(), state_.taken.size);
  return state_.taken.size;
}

void Port::subscribe(std::string name) {
  if (endpoint_) endpoint_->subscribe(std::move(name));
}

std::size_t Port::broadcast(const std::string& name, js::Value value,
                            const std::optional<Transfer>& transfer) {
  Message message;
  if (!cloner_.write(value, or_none(transfer), message) || !endpoint_) return 0;
  return endpoint_->broadcast(name, message);
}

bool Port::faces(const Port& other) const {
  return endpoint_ && other.endpoint_ && endpoint_->peer() == &other.endpoint_->own();
}

js::Replica Port::replica() const {
  if (endpoint_) endpoint_->own().set_reader(nullptr);
  auto carried = std::make_shared<std::unique_ptr<Endpoint>>(std::move(endpoint_));
  return [carried](js::Runtime& runtime) {
    return js::to_js(runtime, std::make_unique<Port>(runtime, std::move(*carried)));
  };
}

// Node delivers a whole backlog, however long. Here only this thread's own does, since another
// thread can make it grow for ever.
void Port::on_mail() {
  if (!endpoint_ || !adopted_) return;
  std::size_t limit = batch_limit;
  const std::size_t backlog = endpoint_->own().backlog();
  Mailbox* peer = endpoint_->peer();
  if (backlog > limit && peer != nullptr && peer->is_read_on(runtime().loop())) limit = backlog;
  const v8::HandleScope scope(runtime().isolate());
  std::array<js::Value, 2> arguments{owner(), js::to_js(runtime(), limit)};
  if (!runtime().enter(state_.deliver.get(runtime()), arguments)) wake();
}

void Port::on_closed() {
  endpoint_.reset();
  if (!adopted_) return;
  state_.closed.dispatch(*this);
  unpin();
}

}  // namespace gyre::messaging

namespace gyre {

void define_messaging(js::Module& module) {
  using namespace messaging;
  module.function<&Cloner::configure>("configureCloning");
  module.function<&Cloner::mark_uncloneable>("markUncloneable");
  module.function<&Cloner::is_ordinary>("isOrdinary");
  module.function<&clone_value>("clone");
  module.function<&consign>("consign");
  module.function<&Consignment::claim>("claim");

  module.function<&configure_ports>("configurePorts");
  module.function<&make_port>("makePort");
  module.function<&make_channel>("makeChannel");
  module.function<&open_taken>("openTaken");
  module.function<&Port::adopt>("adopt");
  module.function<&Port::post>("post");
  module.function<&Port::post_scratch>("postScratch");
  module.function<&Port::take>("take");
  module.function<&Port::subscribe>("subscribe");
  module.function<&Port::broadcast>("broadcast");
  module.function<&Port::faces>("faces");
  module.function<&Port::wake>("wake");
  module.function<&Port::reference>("reference");
  module.function<&Port::close>("close");
}

}  // namespace gyre
