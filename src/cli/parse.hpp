// Reads the command line, after NODE_OPTIONS and GYRE_OPTIONS.
#pragma once

#include <expected>
#include <span>

#include "engine/launch.hpp"

namespace gyre::cli {

// `words` begins with the program's name. The error is a message for the user.
std::expected<Launch, std::string> parse_launch(std::span<const std::string> words);

}  // namespace gyre::cli
