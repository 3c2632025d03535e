// gyre:native/dgram: UDP sockets.
#include "engine/module.hpp"

#include <list>

#include "gyre/udp.hpp"
#include "native/net/sockets.hpp"
#include "native/stream/gather.hpp"

namespace gyre {
namespace {

struct DatagramHooks {
  js::Function<js::Typed<"ArrayBuffer">, std::string, int> message;
  js::Function<Status> failed;
  js::Function<int> sent;  // The size, or a negative Status.
  js::Function<> closed;

  static constexpr auto fields() {
    using H = DatagramHooks;
    return std::tuple{js::Field{"message", &H::message}, js::Field{"failed", &H::failed},
                      js::Field{"sent", &H::sent}, js::Field{"closed", &H::closed}};
  }
};

// It is pinned until it has closed.
class DatagramSocket final : public js::Native {
 public:
  static constexpr js::NativeType type{"DatagramSocket"};

  DatagramSocket(js::Runtime& runtime, DatagramHooks hooks)
      : Native(runtime, type), hooks_(std::move(hooks)), socket_(runtime.loop()) {
    pin();
  }

  UdpSocket& socket() { return socket_; }

  Status connect(std::string_view host, std::uint16_t port) {
    return status_of(address_of(host, port).and_then([&](const SocketAddress& address) {
      return socket_.connect(address);
    }));
  }

  Status disconnect() { return status_of(socket_.disconnect()); }

  Status receive_start() {
    return status_of(socket_.receive_start(bind<&DatagramSocket::receive>(this)));
  }

  void receive_stop() { socket_.receive_stop(); }

  // Answers with the size sent or an error. EAGAIN means that the `sent` hook will answer instead.
  // With no host, it goes to the connected peer.
  int send(const std::vector<v8::Local<v8::ArrayBufferView>>& parts,
           const std::optional<std::string>& host, std::uint16_t port) {
    if (socket_.closed()) return Error{Errc::ebadf}.number();
    std::optional<SocketAddress> to;
    if (host) {
      auto address = address_of(*host, port);
      if (!address) return status_of(address);
      to = std::move(*address);
    }
    Gather out(runtime());
    for (auto part : parts) out.add(part);
    const auto size = socket_.try_send(out.buffers(), to ? &*to : nullptr);
    if (!size && size.error() == Errc::eagain) queue(out.buffers(), std::move(to));
    return outcome(size);
  }

  // An empty `interface` or `source` is none.
  Status set_membership(bool member, std::string_view group, std::string_view interface,
                        std::string_view source) {
    const auto address = address_of(group, 0);
    if (!address) return status_of(address);
    Membership membership{*address, {}, {}};
    for (auto [text, field] :
         {std::pair{interface, &membership.interface}, std::pair{source, &membership.source}}) {
      if (text.empty()) continue;
      const auto parsed = address_of(text, 0);
      if (!parsed) return status_of(parsed);
      *field = *parsed;
    }
    return status_of(member ? socket_.join(membership) : socket_.leave(membership));
  }

  Status set_multicast_interface(std::string_view interface) {
    return status_of(address_of(interface, 0).and_then([&](const SocketAddress& address) {
      return socket_.set_multicast_interface(address);
    }));
  }

  [[nodiscard]] double sends_queued() const { return static_cast<double>(socket_.sends_queued()); }
  [[nodiscard]] double bytes_queued() const { return static_cast<double>(socket_.bytes_queued()); }

  void close() { socket_.close(bind<&DatagramSocket::finish_close>(this)); }

  [[nodiscard]] const char* holds_loop_as() const override {
    return socket_.holds_loop() ? "UDPWrap" : nullptr;
  }

 private:
  struct Waiting {
    SendRequest request;
    std::vector<std::byte> copy;
    Bytes bytes;
  };

  static int outcome(const Result<std::size_t>& size) {
    return size ? static_cast<int>(*size) : status_of(size);
  }

  // Whatever takes an address may make a descriptor, which a closed socket must not.
  Result<SocketAddress> address_of(std::string_view host, std::uint16_t port) {
    return socket_.closed() ? fail(Errc::ebadf) : to_address(host, port);
  }

  void queue(std::span<const Bytes> buffers, std::optional<SocketAddress> to) {
    Waiting& waiting = waiting_.emplace_back();
    for (const Bytes buffer : buffers) waiting.copy.append_range(buffer);
    waiting.bytes = waiting.copy;
    waiting.request.buffers = {&waiting.bytes, 1};
    waiting.request.to = std::move(to);
    waiting.request.done = bind<&DatagramSocket::finish_send>(this);
    socket_.send(waiting.request);
  }

  void finish_send(Result<std::size_t> size) {
    waiting_.pop_front();
    hooks_.sent.dispatch(*this, outcome(size));
  }

  void receive(const Result<Datagram>& datagram) {
    if (!datagram) return hooks_.failed.dispatch(*this, status_of(datagram));
    const v8::HandleScope scope(runtime().isolate());
    auto buffer = v8::ArrayBuffer::New(runtime().isolate(), datagram->bytes.size(),
                                       v8::BackingStoreInitializationMode::kUninitialized);
    std::ranges::copy(datagram->bytes, static_cast<std::byte*>(buffer->Data()));
    hooks_.message.dispatch(runtime(), owner(), {buffer}, datagram->sender.host(),
                            datagram->sender.port);
  }

  void finish_close() {
    hooks_.closed.dispatch(*this);
    unpin();
  }

  DatagramHooks hooks_;
  std::list<Waiting> waiting_;  // Sends complete in order.
  UdpSocket socket_;
};

std::unique_ptr<DatagramSocket> make_socket(js::Runtime& runtime, js::Value owner,
                                            DatagramHooks hooks) {
  auto made = std::make_unique<DatagramSocket>(runtime, std::move(hooks));
  made->set_owner(owner);
  return made;
}

}  // namespace

void define_dgram(js::Module& module) {
  using Calls = SocketCalls<DatagramSocket>;
  module.function<&make_socket>("makeSocket");
  module.function<&Calls::bind>("bind");
  module.function<&Calls::open>("open");
  module.function<&Calls::address>("address");
  module.function<&Calls::set_option>("setOption");
  module.function<&Calls::option>("option");
  module.function<&Calls::descriptor>("descriptor");
  module.function<&Calls::set_referenced>("setReferenced");
  module.function<&Calls::referenced>("referenced");
  module.function<&DatagramSocket::connect>("connect");
  module.function<&DatagramSocket::disconnect>("disconnect");
  module.function<&DatagramSocket::receive_start>("receiveStart");
  module.function<&DatagramSocket::receive_stop>("receiveStop");
  module.function<&DatagramSocket::send>("send");
  module.function<&DatagramSocket::set_membership>("setMembership");
  module.function<&DatagramSocket::set_multicast_interface>("setMulticastInterface");
  module.function<&DatagramSocket::sends_queued>("sendsQueued");
  module.function<&DatagramSocket::bytes_queued>("bytesQueued");
  module.function<&DatagramSocket::close>("close");
}

}  // namespace gyre
