// One run of a program, in a copy of this process. Forking saves the loading of V8's library, which
// is half of a start, and leaves nothing of one run to the next but its files.
#pragma once

#include "explore/session.hpp"

namespace gyre::explorer {

struct Limits {
  std::uint64_t steps;
  Duration time;  // Real.
};

struct Trial {
  Schedule schedule;
  Limits limits;
  std::uint32_t ending = passed;
  Tally tally;
  Duration took{};
  std::vector<Entry> entries;
  std::string output;
  std::string errors;

  [[nodiscard]] sim::Token token(std::uint32_t part) const;
};

struct Program {
  Launch launch;
  Start start;

  // Ends this process if the system refuses it another, or if it is interrupted meanwhile.
  [[nodiscard]] Trial run(const Schedule& schedule, Limits limits, Duty duty) const;
};

}  // namespace gyre::explorer
