// Child processes. On Linux, spawning copies none of the parent's memory, so its cost is constant.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gyre/signal.hpp"
#include "gyre/stream.hpp"

namespace gyre {

// One of the child's descriptors. With neither field set, it is /dev/null for 0 to 2, and closed
// above them.
struct Stdio {
  Descriptor inherit = no_descriptor;  // The child gets a copy of it.
  // A stream with no descriptor, to be joined to the child by a Unix socket. If the program cannot
  // be started, it is joined all the same and reads as ended, unless descriptors ran out.
  Stream* pipe = nullptr;
  StreamOptions pipe_options;
};

struct SpawnOptions {
  std::string file;  // Without a slash, it is sought on the PATH of the child's environment.
  std::vector<std::string> arguments;  // From argv[0], which is `file` if there are none.
  std::optional<std::vector<std::string>> environment;  // "NAME=value". Unset: the parent's.
  std::string directory;                                // Empty: the parent's.
  std::vector<Stdio> stdio;                             // By the child's descriptor.
  std::optional<std::uint32_t> uid;
  std::optional<std::uint32_t> gid;
  bool detached = false;  // It leads a new session.
};

struct ExitStatus {
  int code = 0;
  int signal = 0;  // That ended it, or 0.
};

// Active from spawn() until the exit, which is reported at the end of a poll phase, perhaps before
// all the output is read. Closing it leaves the child running, and nothing to collect its status.
// To wait for a child in place, spawn it on a second Loop and run that.
class Process final : public Handle {
 public:
  Process(Loop& loop, Callback<ExitStatus> on_exit);
  ~Process() override { Process::on_close(); }

  // The child starts with default signal actions and no signal blocked. If the program cannot be
  // started (ENOENT, EACCES, or EINVAL for a NUL in a string), no exit is reported.
  Result<void> spawn(const SpawnOptions& options);
  // ESRCH once the exit has been reported, so a reused pid is never hit.
  Result<void> kill(int signal);
  // 0 before spawn().
  [[nodiscard]] int pid() const { return pid_; }

 private:
  void on_close() override;
  void collect(int signal);

  int pid_ = 0;
  Signal child_signal_;
  Callback<ExitStatus> on_exit_;
};

}  // namespace gyre
