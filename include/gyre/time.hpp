// Time in nanoseconds. Read it from Loop::now(), so that a simulated loop can own it.
#pragma once

#include <chrono>

namespace gyre {

using Duration = std::chrono::nanoseconds;
// A reading of the monotonic clock.
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;
// A reading of the calendar clock, which may jump. Its epoch is 1970.
using WallTime = std::chrono::time_point<std::chrono::system_clock, Duration>;

inline constexpr Duration forever = Duration::max();

}  // namespace gyre
