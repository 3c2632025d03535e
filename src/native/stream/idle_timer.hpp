// Reports a stretch of time without activity. Noting activity costs one reading of the clock, and
// so does changing the limit: the loop's timer is moved only when it would otherwise be late.
#pragma once

#include <utility>

#include "gyre/loop.hpp"

namespace gyre {

class IdleTimer {
 public:
  IdleTimer(Loop& loop, Callback<> on_idle)
      : timer_(loop, bind<&IdleTimer::expire>(this)), on_idle_(on_idle) {
    timer_.unref();
  }

  // Counts from now. Zero turns it off.
  void set_limit(Duration limit) {
    limit_ = limit;
    touch();
  }

  // After a report, this also starts the next stretch.
  void touch() {
    if (limit_ == Duration::zero()) return;
    deadline_ = timer_.loop().now() + limit_;
    polled_again_ = false;
    if (!timer_.active() || deadline_ < timer_.deadline()) timer_.start_at(deadline_);
  }

 private:
  void expire() {
    if (limit_ == Duration::zero()) return;
    const Loop& loop = timer_.loop();
    // If the loop was held up past the deadline, data may be waiting that came in good time.
    const bool polled = loop.busy_since() >= deadline_;
    if (loop.now() < deadline_) {
      timer_.start_at(deadline_);
    } else if (polled || std::exchange(polled_again_, true)) {
      on_idle_();
    } else {
      timer_.start(Duration::zero());
    }
  }

  Timer timer_;
  Callback<> on_idle_;
  Duration limit_{};
  Instant deadline_;
  bool polled_again_ = false;
};

}  // namespace gyre
