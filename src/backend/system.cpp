// The state of the process that every real back end relies on.
#include "backend/system.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

namespace gyre {

void prepare_process() {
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

}  // namespace gyre
