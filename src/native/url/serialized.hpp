// Most URLs that a program parses are already as the parser would write them, and one look shows
// it.
#pragma once

#include <optional>

#include "native/url/url.hpp"

namespace gyre::url {

// The offsets, if the text is sure to parse to itself. Nothing if in doubt.
std::optional<Offsets> offsets_if_serialized(std::string_view text);

}  // namespace gyre::url
