// Linux's errors, threads, terminals and children.
#include "os/posix/host.hpp"

#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/os.hpp"

namespace gyre {

Error Error::from_errno(int value, const char* syscall) { return from_number(-value, syscall); }

namespace os {

const int balanced_port_option = SO_REUSEPORT;

void name_this_thread(const std::string& name) { pthread_setname_np(pthread_self(), name.c_str()); }

// Niceness belongs to a thread here. Counting from the main thread's keeps it from adding up.
void lower_this_thread() {
  // A third of the loop's weight: enough that the loop wins, not so much that other processes
  // starve the pool.
  constexpr int niceness = 5;
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, getpid()) + niceness);

  // A thread that wakes waits for the running one to use up its slice, whatever their niceness.
  // Since Linux 6.12 a thread may ask for a shorter one. Earlier kernels ignore the request.
  constexpr std::uint64_t shortest_slice_ns = 100'000;
  struct {  // struct sched_attr, which the oldest C library that gyre builds with lacks.
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t runtime, deadline, period;
  } schedule{};
  if (syscall(SYS_sched_getattr, 0, &schedule, sizeof schedule, 0) != 0) return;
  schedule.runtime = shortest_slice_ns;
  syscall(SYS_sched_setattr, 0, &schedule, 0);
}

bool is_pty_master(Descriptor tty) {
  unsigned number = 0;
  return ioctl(tty, TIOCGPTN, &number) == 0;
}

char** environment() { return environ; }

// A frame of its own, with nothing in it for the child to spoil.
[[gnu::noinline]] int start_child(void (*body)(void*), void* argument) {
  const int pid = vfork();  // NOLINT(bugprone-unsafe-functions): see the top of posix/spawn.cpp.
  if (pid == 0) body(argument);
  return pid;
}

// The C library's versions would change the ids of every thread of the parent too.
bool change_user(const SpawnOptions& options) {
  // Only a privileged process can, or needs to, drop its other groups.
  if (options.uid || options.gid) syscall(SYS_setgroups, 0, nullptr);
  if (options.gid && syscall(SYS_setgid, *options.gid) != 0) return false;
  return !options.uid || syscall(SYS_setuid, *options.uid) == 0;
}

}  // namespace os
}  // namespace gyre
