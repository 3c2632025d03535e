// Arithmetic on deadlines, where `forever` must not overflow.
#pragma once

#include "gyre/time.hpp"

namespace gyre {

inline constexpr Instant never = Instant::max();

// A negative delay counts as none.
constexpr Instant after(Instant start, Duration delay) {
  if (delay <= Duration::zero()) return start;
  return start > never - delay ? never : start + delay;
}

constexpr Duration time_left(Instant now, Instant deadline) {
  if (deadline == never) return forever;
  return deadline > now ? deadline - now : Duration::zero();
}

// The machine's own clock. It times threads, which no simulated back end can speed up.
inline Instant real_now() { return std::chrono::steady_clock::now(); }

}  // namespace gyre
