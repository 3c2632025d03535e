// gyre:native/relay: a ByteStream whose other side is JavaScript, so that native protocols can run
// over any Duplex. lib/internal/net/duplex-socket.ts is that side.
#include "engine/module.hpp"
#include "native/stream/byte_stream.hpp"

namespace gyre {
namespace {

struct RelayHooks {
  js::Function<js::Bytes> output;  // Answered by acknowledge().
  js::Function<> output_ended;     // Likewise.
  js::Function<> input_wanted;

  static constexpr auto fields() {
    return std::tuple{js::Field{"output", &RelayHooks::output},
                      js::Field{"outputEnded", &RelayHooks::output_ended},
                      js::Field{"inputWanted", &RelayHooks::input_wanted}};
  }
};

struct RelayState final : js::State {
  explicit RelayState(js::Runtime& /*runtime*/) {}
  RelayHooks hooks;
};

// Both sides only leave things here. The loop passes them on, in its pending phase.
class Relay final : public ByteStream {
 public:
  static constexpr js::NativeType type{"Relay", &ByteStream::type};

  explicit Relay(js::Runtime& runtime)
      : ByteStream(runtime, type), turn_(runtime.loop(), bind<&Relay::pass_on>(this)) {}

  // False if no more should come until the inputWanted hook.
  bool give_input(Bytes bytes) {
    if (closed()) return false;
    input_.append_range(bytes);
    turn_.schedule();
    refused_input_ = !reading_ || input_.size() >= Stream::max_read;
    return !refused_input_;
  }

  void end_input() {
    input_ending_ = true;
    wake();
  }

  // The oldest write, or after the last one the shutdown, is done.
  void acknowledge() {
    acknowledged_++;
    wake();
  }

  Result<void> read_start() override {
    if (closed()) return fail(Errc::ebadf, "read");
    if (!std::exchange(reading_, true)) wake();
    return {};
  }
  void read_stop() override { reading_ = false; }

  // Whatever is behind the Duplex holds the loop.
  void set_referenced(bool referenced) override { referenced_ = referenced; }
  [[nodiscard]] bool referenced() const override { return referenced_; }
  [[nodiscard]] std::size_t bytes_queued() const override { return bytes_queued_; }

 private:
  enum class Ending : std::uint8_t { no, asked, told, done };

  Result<std::size_t> write_now(std::span<const Bytes>, Descriptor) override {
    if (ending_ != Ending::no) return fail(Errc::epipe, "write");
    return 0;
  }

  void write_later(WriteRequest& request) override {
    request.size = 0;
    for (const Bytes buffer : request.buffers) request.size += buffer.size();
    bytes_queued_ += request.size - request.written;
    untold_.push_back(request);
    wake();
  }

  Result<void> begin_shutdown(Done done) override {
    if (ending_ != Ending::no) return fail(Errc::enotconn, "shutdown");
    ending_ = Ending::asked;
    shut_down_ = done;
    wake();
    return {};
  }

  void begin_close() override { turn_.close(bind<&Relay::on_closed>(this)); }

  void wake() {
    if (!closed()) turn_.schedule();
  }

  const RelayHooks& hooks() { return runtime().state<RelayState>().hooks; }

  void pass_on() {
    pass_on_acknowledgements();
    pass_on_input();
    pass_on_output();
    if (!closed() && ending_ == Ending::asked && untold_.empty()) {
      ending_ = Ending::told;
      hooks().output_ended.dispatch(*this);
    }
  }

  void pass_on_acknowledgements() {
    for (; acknowledged_ > 0; acknowledged_--) {
      if (WriteRequest* request = told_.pop_front()) {
        complete(*request, {});
      } else if (ending_ == Ending::told) {
        ending_ = Ending::done;
        shut_down_({});
      }
    }
  }

  void pass_on_input() {
    const auto wanted = [this] { return reading_ && !closed(); };
    if (wanted() && !input_.empty()) {
      auto bytes = std::exchange(input_, {});
      deliver(std::span(bytes));
    }
    if (!wanted() || !input_.empty()) return;
    if (std::exchange(input_ending_, false)) {
      reading_ = false;
      deliver(fail(Errc::eof, "read"));
    } else if (std::exchange(refused_input_, false)) {
      hooks().input_wanted.dispatch(*this);
    }
  }

  void pass_on_output() {
    while (WriteRequest* request = untold_.pop_front()) {
      told_.push_back(*request);
      js::Bytes joined;
      GYRE_CHECK(joined.resize(request->size - request->written));
      std::byte* next = joined.data();
      std::size_t skip = request->written;
      for (const Bytes buffer : request->buffers) {
        const std::size_t skipped = std::min(skip, buffer.size());
        next = std::ranges::copy(buffer.subspan(skipped), next).out;
        skip -= skipped;
      }
      hooks().output.dispatch(*this, std::move(joined));
    }
  }

  void complete(WriteRequest& request, Result<void> result) {
    bytes_queued_ -= request.size - request.written;
    request.done(result);
  }

  void on_closed() {
    // A socket would have sent these at once. They may say why the connection ends.
    pass_on_output();
    pass_on_acknowledgements();
    while (WriteRequest* request = told_.pop_front()) {
      complete(*request, fail(Errc::ecanceled, "write"));
    }
    if (ending_ == Ending::asked || ending_ == Ending::told) {
      shut_down_(fail(Errc::ecanceled, "shutdown"));
    }
    input_ = std::vector<std::byte>();
    finish_close();
  }

  Pending turn_;
  std::vector<std::byte> input_;
  List<WriteRequest> untold_;
  List<WriteRequest> told_;
  Done shut_down_;
  std::size_t bytes_queued_ = 0;
  std::uint32_t acknowledged_ = 0;
  Ending ending_ = Ending::no;
  bool reading_ = false;
  bool refused_input_ = false;
  bool input_ending_ = false;
  bool referenced_ = true;
};

void set_hooks(RelayState& state, RelayHooks hooks) { state.hooks = std::move(hooks); }

std::unique_ptr<Relay> make_relay(js::Runtime& runtime) { return std::make_unique<Relay>(runtime); }

}  // namespace

void define_relay(js::Module& module) {
  module.function<&set_hooks>("setHooks");
  module.function<&make_relay>("makeRelay");
  module.function<&Relay::give_input>("giveInput");
  module.function<&Relay::end_input>("endInput");
  module.function<&Relay::acknowledge>("acknowledge");
}

}  // namespace gyre
