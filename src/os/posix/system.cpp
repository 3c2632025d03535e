// The network of the real back ends, and the state of the process that they rely on.
#include "os/posix/system.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "os/os.hpp"
#include "os/posix/network.hpp"

namespace gyre {
namespace {

constinit SystemNetwork system_network;
constinit thread_local std::uint64_t network_uses = 0;

}  // namespace

Network& SystemBackend::network() {
  ++network_uses;
  return system_network;
}

bool SystemBackend::network_was_used() {
  return std::exchange(network_uses_seen_, network_uses) != network_uses;
}

// Fills any gap among descriptors 0 to 2, and has a broken pipe fail with EPIPE.
void os::prepare_process() {
  // Otherwise a socket could take the number, and be written to as standard output.
  for (Descriptor standard = 0; standard <= STDERR_FILENO; ++standard) {
    if (fcntl(standard, F_GETFD) != -1) continue;
    const Descriptor filler = open("/dev/null", O_RDWR);
    if (filler > STDERR_FILENO) close(filler);
  }

  struct sigaction action{};
  sigaction(SIGPIPE, nullptr, &action);
  if (action.sa_handler == SIG_DFL) std::signal(SIGPIPE, SIG_IGN);
}

// The mask is inherited, which leaves no moment at which a signal could land on the new thread.
void os::shield_from_signals(Callback<> start) {
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int kept : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGSYS, SIGPROF}) {
    sigdelset(&blocked, kept);
  }
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  start();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace gyre
