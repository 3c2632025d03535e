// Reads the command line, after NODE_OPTIONS and GYRE_OPTIONS.
#pragma once

#include <expected>
#include <span>

#include "engine/launch.hpp"

namespace gyre::cli {

// `words` begins with the program's name. `node_options` may be null. The error is a message for
// the user.
std::expected<Launch, std::string> parse_launch(std::span<const std::string> words,
                                                const char* node_options);

}  // namespace gyre::cli
