#include "explore/trial.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "loop/deadline.hpp"

namespace gyre::explorer {
namespace {

using namespace std::chrono_literals;

constexpr off_t most_output = off_t{256} << 20U;
constexpr timespec between_looks{.tv_nsec = Duration(50ms).count()};

[[noreturn]] void give_up(const char* call) {
  std::fprintf(stderr, "gyre: cannot start a run: %s: %s\n", call,
               Error::from_errno(errno).message());
  std::_Exit(2);
}

// A file in memory that stands in for one of the run's outputs.
class Capture {
 public:
  Capture() : file_(memfd_create("gyre-output", MFD_CLOEXEC)) {
    if (file_ < 0) give_up("memfd_create");
    fcntl(file_, F_SETFL, O_APPEND);
  }
  Capture(const Capture&) = delete;
  ~Capture() { close(file_); }

  void replace(int descriptor) const { dup2(file_, descriptor); }
  [[nodiscard]] off_t size() const { return lseek(file_, 0, SEEK_END); }
  [[nodiscard]] std::string text() const {
    std::string text(size(), '\0');
    text.resize(std::max<ssize_t>(pread(file_, text.data(), text.size(), 0), 0));
    return text;
  }

 private:
  int file_;
};

struct Unmap {
  void operator()(Logbook* logbook) const { munmap(logbook, sizeof *logbook); }
};

std::unique_ptr<Logbook, Unmap> shared_logbook() {
  void* memory = mmap(nullptr, sizeof(Logbook), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) give_up("mmap");
  return std::unique_ptr<Logbook, Unmap>(new (memory) Logbook);
}

sigset_t awaited_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGINT, SIGTERM}) sigaddset(&signals, number);
  return signals;
}

// It is left unreaped, so that its number still names its process group.
std::optional<std::uint32_t> ending_of(pid_t child) {
  siginfo_t news{};
  waitid(P_PID, child, &news, WEXITED | WNOHANG | WNOWAIT);
  if (news.si_pid == 0) return std::nullopt;
  return news.si_status + (news.si_code == CLD_EXITED ? passed : by_signal);
}

// Ends whatever the run has started, too.
std::uint32_t await(pid_t child, Instant deadline, const Capture& output, const Capture& errors) {
  const sigset_t signals = awaited_signals();
  std::optional<std::uint32_t> ending;
  while (!ending) {
    const int caught = sigtimedwait(&signals, nullptr, &between_looks);
    if (caught == SIGINT || caught == SIGTERM) {
      raise(caught);  // It is blocked until the run has been cleared away.
      ending = by_signal + caught;
      break;
    }
    ending = ending_of(child);
    if (!ending && real_now() >= deadline) ending = out_of_time;
    if (!ending && output.size() + errors.size() > most_output) ending = flooded;
  }
  kill(-child, SIGKILL);
  waitpid(child, nullptr, 0);
  return *ending;
}

}  // namespace

sim::Token Trial::token(std::uint32_t part) const {
  const auto seconds =
      static_cast<std::uint32_t>(std::chrono::ceil<std::chrono::seconds>(limits.time).count());
  return {.schedule = schedule,
          .order = sim::Token::short_order(tally),
          .ending = ending,
          .max_steps = ending == out_of_steps ? limits.steps : 0,
          .patience = ending == out_of_time || ending == flooded ? seconds : 0,
          .part = part};
}

Trial Program::run(const Schedule& schedule, Limits limits, Duty duty) const {
  const auto logbook = shared_logbook();
  const Capture output;
  const Capture errors;
  const sigset_t signals = awaited_signals();
  std::signal(SIGCHLD, SIG_DFL);  // If it was left ignored, there would be no status to collect.
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  std::fflush(nullptr);

  const Instant began = real_now();
  const pid_t child = fork();
  if (child < 0) give_up("fork");
  setpgid(child, 0);  // In both processes, since either may go on first.
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    sigprocmask(SIG_UNBLOCK, &signals, nullptr);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    output.replace(STDOUT_FILENO);
    errors.replace(STDERR_FILENO);
    const Session session({.schedule = schedule, .max_steps = limits.steps}, duty, logbook.get());
    std::_Exit(start(launch));
  }

  std::uint32_t ending = await(child, began + limits.time, output, errors);
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  if (logbook->hang) ending = logbook->hang == Hang::deadlock ? deadlocked : out_of_steps;
  return {.schedule = schedule,
          .limits = limits,
          .ending = ending,
          .tally = logbook->tally,
          .took = real_now() - began,
          .entries = logbook->read(),
          .output = output.text(),
          .errors = errors.text()};
}

}  // namespace gyre::explorer
