// gyre:native/spawn: child processes, with and without waiting for them.
#include "engine/module.hpp"
#include "gyre/loop.hpp"
#include "gyre/process.hpp"
#include "native/spawn/run.hpp"
#include "native/stream/socket_stream.hpp"

namespace gyre {
namespace {

using js::Field;

struct Command : SpawnOptions {
  static constexpr auto fields() {
    return std::tuple{Field{"file", &Command::file},
                      Field{"args", &Command::arguments},
                      Field{"envPairs", &Command::environment},
                      Field{"cwd", &Command::directory},
                      Field{"uid", &Command::uid},
                      Field{"gid", &Command::gid},
                      Field{"detached", &Command::detached}};
  }
};

// One of the child's descriptors: a copy of ours, a pipe, or with neither, nothing.
struct Slot {
  std::optional<Descriptor> inherit;
  SocketStream* pipe = nullptr;
  bool ipc = false;

  static constexpr auto fields() {
    return std::tuple{Field{"fd", &Slot::inherit}, Field{"pipe", &Slot::pipe},
                      Field{"ipc", &Slot::ipc}};
  }
};

class Child final : public js::Native {
 public:
  static constexpr js::NativeType type{"Child"};

  Child(js::Runtime& runtime, js::Function<int, int> on_exit)
      : Native(runtime, type),
        process_(runtime.loop(), bind<&Child::exited>(this)),
        on_exit_(std::move(on_exit)) {}

  // The pid, or a negative error number.
  int start(Command command, const std::vector<Slot>& slots) {
    if (process_.pid() != 0) return Error{Errc::ebusy}.number();
    for (const Slot& slot : slots) {
      command.stdio.push_back({.inherit = slot.inherit.value_or(no_descriptor),
                               .pipe = slot.pipe != nullptr ? &slot.pipe->socket() : nullptr,
                               .pipe_options = {.ipc = slot.ipc}});
    }
    if (auto started = process_.spawn(command); !started) return started.error().number();
    pin();
    return process_.pid();
  }

  int kill(int signal) {
    const auto sent = process_.kill(signal);
    return sent ? 0 : sent.error().number();
  }

  void set_referenced(bool referenced) { referenced ? process_.ref() : process_.unref(); }

  [[nodiscard]] const char* holds_loop_as() const override {
    return process_.holds_loop() ? "ProcessWrap" : nullptr;
  }

 private:
  void exited(ExitStatus status) {
    on_exit_.dispatch(*this, status.code, status.signal);
    unpin();
  }

  Process process_;
  js::Function<int, int> on_exit_;
};

std::unique_ptr<Child> make_child(js::Runtime& runtime, js::Value owner,
                                  js::Function<int, int> on_exit) {
  auto child = std::make_unique<Child>(runtime, std::move(on_exit));
  child->set_owner(owner);
  return child;
}

// The same for a child that is waited for. A pipe is given as what to write to it.
struct SyncSlot {
  std::optional<Descriptor> inherit;
  std::optional<js::Held<const std::byte>> input;

  static constexpr auto fields() {
    return std::tuple{Field{"fd", &SyncSlot::inherit}, Field{"input", &SyncSlot::input}};
  }
};

struct Finished {
  int pid = 0;
  int code = 0;
  int signal = 0;
  int error = 0;
  std::vector<js::Bytes> output;  // Of each pipe in turn.

  static constexpr auto fields() {
    return std::tuple{Field{"pid", &Finished::pid}, Field{"code", &Finished::code},
                      Field{"signal", &Finished::signal}, Field{"error", &Finished::error},
                      Field{"output", &Finished::output}};
  }
};

Finished run(js::Runtime& runtime, Command command, const std::vector<SyncSlot>& slots,
             std::uint32_t timeout_ms, double max_output, int kill_signal) {
  std::vector<RunPipe> pipes;
  for (const SyncSlot& slot : slots) {
    if (slot.input) pipes.push_back({command.stdio.size(), slot.input->span(), {}});
    command.stdio.emplace_back().inherit = slot.inherit.value_or(no_descriptor);
  }
  const Duration time = timeout_ms > 0 ? std::chrono::milliseconds(timeout_ms) : forever;
  runtime.loop().count_outside("another process", 1);
  const RunOutcome outcome = run_child(std::move(command), pipes, {time, max_output, kill_signal});
  runtime.loop().count_outside("another process", -1);
  const ExitStatus exit = outcome.exit.value_or(ExitStatus{});
  const int error = outcome.error ? outcome.error->number() : 0;
  Finished finished{outcome.pid, exit.code, exit.signal, error, {}};
  for (const RunPipe& pipe : pipes) finished.output.emplace_back(pipe.output);
  return finished;
}

}  // namespace

void define_spawn(js::Module& module) {
  module.function<&make_child>("makeChild");
  module.function<&Child::start>("start");
  module.function<&Child::kill>("kill");
  module.function<&Child::set_referenced>("setReferenced");
  module.function<&run>("run");
}

}  // namespace gyre
