// A clock that moves only when it is told to, or for as long as something real holds it.
#pragma once

#include <mutex>

#include "loop/deadline.hpp"

namespace gyre::sim {

// Any thread may read it.
class Clock {
 public:
  explicit Clock(Instant start) : reading_(start) {}

  [[nodiscard]] Instant now() const {
    const std::lock_guard lock(mutex_);
    return holds_ > 0 ? reading_ + (real_now() - held_since_) : reading_;
  }

  void advance(Duration span) {
    const std::lock_guard lock(mutex_);
    reading_ += span;
  }

  // Counted. While it is held it keeps pace with the machine's clock.
  void hold(int change) {
    const std::lock_guard lock(mutex_);
    const Instant real = real_now();
    if (holds_ > 0) reading_ += real - held_since_;
    held_since_ = real;
    holds_ += change;
  }

 private:
  mutable std::mutex mutex_;
  Instant reading_;
  Instant held_since_;
  int holds_ = 0;
};

}  // namespace gyre::sim
