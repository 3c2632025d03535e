// Runs a child to its end, on a loop of its own so that the program's stands still meanwhile.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "gyre/process.hpp"

namespace gyre {

// One of the child's descriptors that is joined to us.
struct RunPipe {
  std::size_t position = 0;
  Bytes input;
  std::vector<std::byte> output;
};

struct RunLimits {
  Duration time = forever;
  double output_size = 0;  // Over all pipes.
  int signal = 0;          // For a child that passes either.
};

struct RunOutcome {
  int pid = 0;
  std::optional<ExitStatus> exit;  // Unless it could not start.
  std::optional<Error> error;      // ETIMEDOUT and ENOBUFS stand for the limits.
};

RunOutcome run_child(SpawnOptions options, std::span<RunPipe> pipes, RunLimits limits);

}  // namespace gyre
