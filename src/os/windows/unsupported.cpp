// What libgyre lacks on Windows: signals, child processes, pipes and terminals.
#include "gyre/process.hpp"
#include "gyre/tty.hpp"
#include "loop/signal_log.hpp"

namespace gyre {

Result<std::uint64_t> SignalReader::watch(int /*number*/) {
  return fail(Errc::enotsup, "sigaction");
}
void SignalReader::unwatch(int /*number*/) {}
void SignalReader::begin_batch() {}
bool SignalReader::advance() { return false; }
SignalReader::~SignalReader() { GYRE_CHECK(watches_ == 0); }

Process::Process(Loop& loop, Callback<ExitStatus> on_exit)
    : Handle(loop), child_signal_(loop, {}), on_exit_(on_exit) {}
Result<void> Process::spawn(const SpawnOptions& /*options*/) {
  return fail(Errc::enotsup, "spawn");
}
Result<void> Process::kill(int /*signal*/) { return fail(Errc::esrch, "kill"); }
void Process::on_close() {}

Result<PipeEnds> make_pipe() { return fail(Errc::enotsup, "pipe"); }

Result<WindowSize> window_size(Descriptor /*tty*/) { return fail(Errc::enotsup, "ioctl"); }
Result<void> set_raw_mode(Descriptor /*tty*/, bool /*raw*/) {
  return fail(Errc::enotsup, "tcsetattr");
}
void restore_stdio() noexcept {}

}  // namespace gyre
