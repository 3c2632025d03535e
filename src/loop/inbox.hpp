// The one part of a loop that other threads and signal handlers touch. They leave notices and
// finished jobs here without a lock, and make a system call only to end a sleep.
#pragma once

#include <atomic>

#include "backend/backend.hpp"
#include "gyre/pool.hpp"

namespace gyre {

class alignas(64) Inbox {
 public:
  enum Notice : unsigned { jobs = 1, wakeups = 2, signals = 4 };

  // What a visitor leaves may be the last thing that the loop was waiting for, so the loop could be
  // destroyed before the visitor is out of it. It waits for every Visit to end.
  class Visit {
   public:
    explicit Visit(Inbox& inbox) : inbox_(inbox) { ++inbox_.visitors_; }
    Visit(const Visit&) = delete;
    ~Visit() { --inbox_.visitors_; }

   private:
    Inbox& inbox_;
  };

  explicit Inbox(Backend& backend) : backend_(backend) {}
  ~Inbox();

  // From anywhere.
  void notify(Notice notice) noexcept {
    if (state_.fetch_or(notice) == asleep) backend_.wake();
  }
  void deliver(Job& job) noexcept;
  [[nodiscard]] bool has_notice(Notice notice) const {
    return (state_.load(std::memory_order_relaxed) & notice) != 0;
  }

  // The rest is for the loop's thread. It takes the notices before it looks at what they announce,
  // or one left in between would be lost.
  [[nodiscard]] bool has_notices() const {
    return (state_.load(std::memory_order_relaxed) & ~asleep) != 0;
  }
  unsigned take_notices() { return has_notices() ? state_.exchange(0) : 0; }
  // Appends them in the order they finished.
  void take_jobs(List<Job>& finished);

  // False if there is a notice, and so no time to sleep.
  bool fall_asleep() {
    unsigned quiet = 0;
    return state_.compare_exchange_strong(quiet, asleep);
  }
  void wake_up() { state_.fetch_and(~asleep); }

 private:
  static constexpr unsigned asleep = 8;

  Backend& backend_;
  std::atomic<unsigned> state_ = 0;
  std::atomic<unsigned> visitors_ = 0;
  std::atomic<Job*> newest_job_ = nullptr;
};

}  // namespace gyre
