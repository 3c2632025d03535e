// Waits for another thread without sleeping, for as long as that has been paying off. Falling
// asleep and being woken takes many times longer than a short job does.
#pragma once

#include <algorithm>
#include <mutex>

#include "gyre/thread.hpp"
#include "loop/deadline.hpp"

namespace gyre {

// Tells the processor that this is a spin, so that it favours the other thread on its core.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// For a lock that is held for tens of nanoseconds, where sleeping on it would cost thousands.
inline std::unique_lock<std::mutex> acquire_briefly(std::mutex& mutex) {
  constexpr int attempts = 40;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    if (mutex.try_lock()) return {mutex, std::adopt_lock};
    relax();
  }
  return std::unique_lock(mutex);
}

// For one thread at a time.
class Spinner {
 public:
  // Long enough for the other side to wake, or the two would never get in step.
  static constexpr Duration budget = std::chrono::microseconds(60);

  // After a spin that failed, twice as many chances are passed up as after the one before.
  bool worth_trying() {
    if (chances_to_pass_ == 0) return usable_cores() > 1;
    --chances_to_pass_;
    return false;
  }

  template <class Condition>
  void wait_for(Condition condition) {
    const Instant deadline = real_now() + budget;
    // The clock comes first: a thread that was preempted meanwhile has only been in the way.
    while (real_now() < deadline) {
      if (condition()) {
        penalty_ -= (penalty_ + 7) / 8;
        return;
      }
      relax();
    }
    penalty_ = std::min(penalty_ * 2 + 1, max_penalty);
    chances_to_pass_ = penalty_;
  }

 private:
  static constexpr unsigned max_penalty = 255;

  unsigned penalty_ = 0;
  unsigned chances_to_pass_ = 0;
};

}  // namespace gyre
