// What the conformance suite runs on: each real back end, and the simulator, both with virtual time
// alone and under many schedules.
#pragma once

#include <gtest/gtest.h>

#include "gyre/simulation.hpp"

namespace gyre {

struct Target {
  std::string label;
  BackendKind backend = BackendKind::automatic;
  bool simulated = false;
  std::optional<std::uint32_t> seed;

  friend void PrintTo(const Target& target, std::ostream* out) { *out << target.label; }
};

const std::vector<Target>& targets();

// For the test that is running.
Result<std::unique_ptr<Simulation>> simulate(const Target& target);

}  // namespace gyre
