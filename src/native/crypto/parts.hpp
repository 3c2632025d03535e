// The parts of gyre:native/crypto. Each file enters its own functions.
#pragma once

#include "engine/module.hpp"

namespace gyre::crypto {

inline constexpr StandardLane lane = StandardLane::crypto;

void add_digests(js::Module& module);

}  // namespace gyre::crypto
