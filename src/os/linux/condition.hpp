// Condition for Linux. Builds of libstdc++ for older systems, conda-forge's among them, time
// std::condition_variable by the calendar clock, which may jump.
#pragma once

#include <pthread.h>

#include <mutex>

#include "loop/deadline.hpp"

namespace gyre {

class Condition {
 public:
  Condition() {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&condition_, &attributes);
    pthread_condattr_destroy(&attributes);
  }
  Condition(const Condition&) = delete;
  Condition& operator=(const Condition&) = delete;
  ~Condition() { pthread_cond_destroy(&condition_); }

  void notify() { pthread_cond_broadcast(&condition_); }

  // False if the deadline, which may be `never`, came first.
  template <class Predicate>
  bool wait_until(std::unique_lock<std::mutex>& lock, Instant deadline, Predicate holds) {
    using namespace std::chrono_literals;
    const Duration reading = deadline.time_since_epoch();
    const timespec until{.tv_sec = reading / 1s, .tv_nsec = (reading % 1s).count()};
    while (!holds()) {
      if (pthread_cond_timedwait(&condition_, lock.mutex()->native_handle(), &until) != 0) {
        return holds();
      }
    }
    return true;
  }

 private:
  pthread_cond_t condition_{};
};

}  // namespace gyre
