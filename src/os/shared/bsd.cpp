// What macOS and FreeBSD do alike.
#include "os/posix/host.hpp"

#include <unistd.h>

#include <cstdlib>

namespace gyre::os {

bool is_pty_master(Descriptor tty) { return ptsname(tty) != nullptr; }

// macOS has withdrawn vfork, and on FreeBSD the child's sigaction() would change a table that the
// thread library keeps in the parent's memory.
int start_child(void (*body)(void*), void* argument) {
  const int pid = fork();
  if (pid == 0) body(argument);
  return pid;
}

// Ids belong to the process here, so the C library's calls touch no other thread.
bool change_user(const SpawnOptions& options) {
  if (options.uid || options.gid) setgroups(0, nullptr);
  if (options.gid && setgid(*options.gid) != 0) return false;
  return !options.uid || setuid(*options.uid) == 0;
}

}  // namespace gyre::os
