// A condition variable that waits by the monotonic clock: notify(), and wait_until(lock, deadline,
// predicate), which is false if the deadline came first. That may be `never`.
#pragma once

#ifdef __linux__
#include "os/linux/condition.hpp"
#else

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "loop/deadline.hpp"

namespace gyre {

class Condition {
 public:
  void notify() { condition_.notify_all(); }

  template <class Predicate>
  bool wait_until(std::unique_lock<std::mutex>& lock, Instant deadline, Predicate holds) {
    while (!holds()) {
      const Duration left = time_left(real_now(), deadline);
      if (left == Duration::zero()) return false;
      // A library may add this to the calendar clock, which must not overflow.
      condition_.wait_for(lock, std::min<Duration>(left, std::chrono::hours(1)));
    }
    return true;
  }

 private:
  std::condition_variable condition_;
};

}  // namespace gyre

#endif
