// A child process: joining its standard streams to ours, and collecting its exit.
#include "gyre/process.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "gyre/loop.hpp"
#include "os/posix/host.hpp"
#include "os/posix/posix.hpp"
#include "os/posix/spawn.hpp"

namespace gyre {
namespace {

constexpr const char* another_process = "another process";

// The descriptors that a child is to get, and our ends of those that are pipes.
struct Plumbing {
  struct Pipe {
    const Stdio& stdio;
    OwnedDescriptor ours;
    OwnedDescriptor theirs;
  };

  Result<void> add(const Stdio& stdio) {
    if (stdio.pipe != nullptr) {
      os::DescriptorPair ends{};
      if (!os::open_socket_pair(ends)) return fail_errno("spawn");
      fcntl(ends[0], F_SETFL, O_NONBLOCK);
      pipes.push_back({stdio, OwnedDescriptor(ends[0]), OwnedDescriptor(ends[1])});
      descriptors.push_back(ends[1]);
    } else if (stdio.inherit != no_descriptor || descriptors.size() > STDERR_FILENO) {
      descriptors.push_back(stdio.inherit);
    } else {
      if (!null) null = OwnedDescriptor(open("/dev/null", O_RDWR | O_CLOEXEC));
      if (!null) return fail_errno("spawn");
      descriptors.push_back(null.get());
    }
    return {};
  }

  std::vector<Descriptor> descriptors;
  std::vector<Pipe> pipes;
  OwnedDescriptor null;
};

}  // namespace

Process::Process(Loop& loop, Callback<ExitStatus> on_exit)
    : Handle(loop), child_signal_(loop, bind<&Process::collect>(this)), on_exit_(on_exit) {
  child_signal_.unref();
}

Result<void> Process::spawn(const SpawnOptions& options) {
  if (closed() || active()) return fail(Errc::einval, "spawn");
  Plumbing plumbing;
  const Stdio ignored;
  for (std::size_t index = 0; index < std::max<std::size_t>(options.stdio.size(), 3); ++index) {
    const auto added = plumbing.add(index < options.stdio.size() ? options.stdio[index] : ignored);
    if (!added) return added;
  }

  // Before there is a child, which could end at once.
  if (auto watching = child_signal_.start(SIGCHLD); !watching) return watching;
  const auto pid = spawn_program(options, plumbing.descriptors);
  const bool exhausted = !pid && (pid.error() == Errc::emfile || pid.error() == Errc::enfile);
  if (!exhausted) {
    for (auto& pipe : plumbing.pipes) {
      pipe.stdio.pipe->adopt({pipe.ours.release(), DescriptorKind::local}, pipe.stdio.pipe_options);
    }
  }
  if (!pid) {
    child_signal_.stop();
    return std::unexpected(pid.error());
  }
  pid_ = *pid;
  set_active(true);
  loop().count_outside(another_process, 1);
  return {};
}

void Process::on_close() {
  if (child_signal_.active()) loop().count_outside(another_process, -1);
  child_signal_.stop();
}

Result<void> Process::kill(int signal) {
  if (!active()) return fail(Errc::esrch, "kill");
  return checked(::kill(pid_, signal), "kill");
}

// One SIGCHLD may stand for many children, so each process looks for its own, and for no other.
void Process::collect(int /*signal*/) {
  int status = 0;
  const int found = uninterrupted([&] { return waitpid(pid_, &status, WNOHANG); });
  // ECHILD means that foreign code has taken the status. The child has ended all the same.
  if (found == 0) return;
  on_close();
  set_active(false);
  const auto on_exit = on_exit_;
  on_exit({.code = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
           .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0});
}

}  // namespace gyre
