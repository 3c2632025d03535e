// vfork, or fork where that is unfit, and exec. posix_spawn cannot change the user, or search the
// child's own PATH.
//
// Between the two the child runs in the parent's memory, beside the parent's other threads. So all
// that it needs is prepared beforehand, and it makes nothing but system calls.
#include "os/posix/spawn.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "os/posix/host.hpp"
#include "os/posix/posix.hpp"

namespace gyre {
namespace {

constexpr const char* shell = "/bin/sh";
constexpr std::string_view default_path = "/usr/bin:/bin";

struct Plan {
  const SpawnOptions& options;
  std::vector<Descriptor> descriptors;
  std::vector<const char*> arguments;  // With a spare slot in front, for running a shell.
  std::vector<const char*> environment;
  std::vector<std::string> candidates;  // Where the program may be.
  Descriptor report = no_descriptor;    // Gets errno if the program cannot be started.
};

bool has_nul(const SpawnOptions& options) {
  const auto in = [](const std::string& text) { return text.contains('\0'); };
  return in(options.file) || in(options.directory) || std::ranges::any_of(options.arguments, in) ||
         (options.environment && std::ranges::any_of(*options.environment, in));
}

std::vector<std::string> find_candidates(const std::string& file,
                                         std::span<const char* const> environment) {
  if (file.empty() || file.contains('/')) return {file};
  constexpr std::string_view name = "PATH=";
  const auto found = std::ranges::find_if(
      environment, [&](std::string_view variable) { return variable.starts_with(name); });
  std::string_view path = found != environment.end() ? *found + name.size() : default_path;

  std::vector<std::string> candidates;
  for (;;) {
    const std::string_view directory = path.substr(0, path.find(':'));
    candidates.push_back(directory.empty() ? file : std::string(directory) + '/' + file);
    if (directory.size() == path.size()) return candidates;
    path.remove_prefix(directory.size() + 1);
  }
}

Plan make_plan(const SpawnOptions& options, std::span<const Descriptor> descriptors) {
  Plan plan{options, {descriptors.begin(), descriptors.end()}, {shell}};
  for (const std::string& argument : options.arguments) plan.arguments.push_back(argument.c_str());
  if (options.arguments.empty()) plan.arguments.push_back(options.file.c_str());
  plan.arguments.push_back(nullptr);

  if (options.environment) {
    for (const std::string& each : *options.environment) plan.environment.push_back(each.c_str());
  } else {
    for (char** each = os::environment(); each != nullptr && *each != nullptr; ++each) {
      plan.environment.push_back(*each);
    }
  }
  plan.candidates = find_candidates(options.file, plan.environment);
  plan.environment.push_back(nullptr);
  return plan;
}

// Each step of the child's returns false with errno set.
bool place_descriptors(Plan& plan) {
  const int count = static_cast<int>(plan.descriptors.size());
  // Out of the way first, or placing one could overwrite another that is still needed.
  const auto lift = [count](Descriptor& descriptor) {
    if (descriptor == no_descriptor || descriptor >= count) return true;
    const Descriptor lifted = fcntl(descriptor, F_DUPFD_CLOEXEC, count);
    if (lifted != no_descriptor) descriptor = lifted;
    return lifted != no_descriptor;
  };
  if (!lift(plan.report) || !std::ranges::all_of(plan.descriptors, lift)) return false;

  for (Descriptor target = 0; target < count; ++target) {
    const Descriptor source = plan.descriptors[target];
    if (source == no_descriptor) {
      close(target);
      continue;
    }
    if (dup2(source, target) == -1) return false;
    // Few programs are ready for EAGAIN on their standard streams.
    if (target <= STDERR_FILENO) fcntl(target, F_SETFL, fcntl(target, F_GETFL) & ~O_NONBLOCK);
  }
  return true;
}

// Ignored signals and the mask survive exec, and the parent's handlers must not run here.
void reset_signals() {
  struct sigaction standard{};
  standard.sa_handler = SIG_DFL;
  for (int number = 1; number < NSIG; ++number) sigaction(number, &standard, nullptr);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

void execute(Plan& plan) {
  const auto* arguments = const_cast<char* const*>(plan.arguments.data());
  const auto* environment = const_cast<char* const*>(plan.environment.data());
  bool denied = false;
  for (const std::string& candidate : plan.candidates) {
    execve(candidate.c_str(), arguments + 1, environment);
    if (errno == ENOEXEC) {  // A script with no #! line.
      plan.arguments[1] = candidate.c_str();
      execve(shell, arguments, environment);
      return;
    }
    denied = denied || errno == EACCES;
    if (errno != EACCES && errno != ENOENT && errno != ENOTDIR) return;
  }
  if (denied) errno = EACCES;
}

[[noreturn]] void become_program(void* prepared) {
  Plan& plan = *static_cast<Plan*>(prepared);
  const SpawnOptions& options = plan.options;
  if (options.detached) setsid();
  if (place_descriptors(plan) &&
      (options.directory.empty() || chdir(options.directory.c_str()) == 0) &&
      os::change_user(options)) {
    reset_signals();
    execute(plan);
  }
  const int error = errno;
  uninterrupted([&] { return write(plan.report, &error, sizeof error); });
  _exit(127);
}

}  // namespace

Result<int> spawn_program(const SpawnOptions& options, std::span<const Descriptor> descriptors) {
  if (has_nul(options)) return fail(Errc::einval, "spawn");
  Plan plan = make_plan(options, descriptors);
  // A pipe rather than shared memory, because emulators and sanitizers turn vfork into fork.
  os::DescriptorPair ends{};
  if (!os::open_pipe(ends)) return fail_errno("spawn");
  const OwnedDescriptor from_child(ends[0]);
  plan.report = ends[1];

  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int pid = os::start_child(become_program, &plan);
  int error = pid == -1 ? errno : 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  close(ends[1]);

  if (pid != -1) {
    if (uninterrupted([&] { return read(from_child.get(), &error, sizeof error); }) <= 0)
      return pid;
    uninterrupted([pid] { return waitpid(pid, nullptr, 0); });
  }
  return std::unexpected(Error::from_errno(error, "spawn"));
}

}  // namespace gyre
