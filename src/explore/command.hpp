// `gyre explore`, --replay and --virtual-time.
#pragma once

#include <expected>

#include "explore/session.hpp"

namespace gyre::explorer {

// Runs the program as its command line asks, which may be plainly. Gives the status to exit with,
// or what is wrong with the command line.
std::expected<int, std::string> run(Launch launch, Start start);

}  // namespace gyre::explorer
