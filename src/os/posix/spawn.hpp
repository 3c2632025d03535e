// Starting a program. On Linux that copies none of the parent's page tables.
#pragma once

#include <span>

#include "gyre/process.hpp"

namespace gyre {

// Returns the child's pid. Its descriptor n is a copy of `descriptors[n]`, or closed where that is
// `no_descriptor`. The options' own `stdio` is not looked at.
Result<int> spawn_program(const SpawnOptions& options, std::span<const Descriptor> descriptors);

}  // namespace gyre
