// Threads on Linux, and how many of them the process can keep busy.
#include "gyre/thread.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstdio>
#include <memory>
#include <utility>

#include "gyre/check.hpp"

namespace gyre {
namespace {

// A third of the loop's weight: enough that the loop wins, not so much that other processes starve
// the pool.
constexpr int background_niceness = 5;
constexpr std::size_t max_name_size = 15;

// Empty if it cannot be read.
std::string read_small_file(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  std::string text(4096, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

// From "QUOTA PERIOD", rounded up. With no quota the first is "max" or -1.
unsigned cores_in_quota(const std::string& text) {
  char* rest = nullptr;
  const long quota = std::strtol(text.c_str(), &rest, 10);
  const long period = std::strtol(rest, nullptr, 10);
  return quota > 0 && period > 0 ? static_cast<unsigned>((quota + period - 1) / period) : UINT_MAX;
}

unsigned cgroup_cores() {
  const std::string root = "/sys/fs/cgroup";
  unsigned cores = cores_in_quota(read_small_file(root + "/cpu/cpu.cfs_quota_us") +
                                  read_small_file(root + "/cpu/cpu.cfs_period_us"));
  // In version 2 the quota of any ancestor binds too.
  const std::string groups = "\n" + read_small_file("/proc/self/cgroup");
  const std::size_t line = groups.find("\n0::/");
  if (line == std::string::npos) return cores;
  const std::size_t start = line + 4;
  std::string group = groups.substr(start, groups.find('\n', start) - start);
  for (;; group.resize(group.rfind('/'))) {
    cores = std::min(cores, cores_in_quota(read_small_file(root + group + "/cpu.max")));
    if (group.empty()) return cores;
  }
}

unsigned affinity_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return static_cast<unsigned>(sysconf(_SC_NPROCESSORS_ONLN));  // More than the set can hold.
}

struct Launch {
  ThreadOptions options;
  Callback<> body;
};

void* thread_main(void* argument) {
  const std::unique_ptr<Launch> launch(static_cast<Launch*>(argument));
  const ThreadOptions& options = launch->options;
  if (!options.name.empty()) {
    pthread_setname_np(pthread_self(), options.name.substr(0, max_name_size).c_str());
  }
  // On Linux niceness belongs to a thread. Counting from the main thread's keeps it from adding up.
  if (options.background) {
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, getpid()) + background_niceness);
  }
  launch->body();
  return nullptr;
}

}  // namespace

unsigned usable_cores() {
  static const unsigned cores = std::max(1U, std::min(affinity_cores(), cgroup_cores()));
  return cores;
}

Result<void> Thread::start(ThreadOptions options, Callback<> body) {
  GYRE_CHECK(!joinable_);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes,
                            std::max<std::size_t>(options.stack_size, PTHREAD_STACK_MIN));

  // The mask is inherited, which leaves no moment at which a signal could land on the new thread.
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int kept : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGSYS, SIGPROF}) {
    sigdelset(&blocked, kept);
  }
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  auto* launch = new Launch{std::move(options), body};
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, thread_main, launch);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);

  if (error != 0) {
    delete launch;
    return std::unexpected(Error::from_errno(error, "pthread_create"));
  }
  id_ = thread;
  joinable_ = true;
  return {};
}

void Thread::join() {
  if (std::exchange(joinable_, false)) pthread_join(id_, nullptr);
}

void Thread::detach() {
  if (std::exchange(joinable_, false)) pthread_detach(id_);
}

}  // namespace gyre
