// A failure in words. The runs given to these had Duty::describe_callbacks.
#pragma once

#include "explore/trial.hpp"

namespace gyre::explorer {

// In the order in which the run came to them.
std::vector<Departure> departures_as_taken(const Trial& trial);
// What happened at a departure, and what came of it that did not in the run `without` it.
std::string tell_departure(const Departure& departure, const Trial& failing, const Trial& without);
// Where the two runs first part ways. Empty if they never do.
std::string tell_difference(const Trial& failing, const Trial& passing);
// What a run that hung was doing, a line for each thing.
std::vector<std::string> tell_hang(const Trial& failing);

}  // namespace gyre::explorer
