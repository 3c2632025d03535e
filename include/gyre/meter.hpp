// Measures where a loop's time goes, by the machine's own clock.
#pragma once

#include <array>
#include <mutex>

#include "gyre/watchdog.hpp"

namespace gyre {

// The lag at a moment is how long an event that arrived then would wait for the loop to poll. Every
// moment counts alike, so a stall weighs as much as the time it took, and not as one sample.
class LagHistogram {
 public:
  // A stretch between two polls, over which lag falls from its length to nothing.
  void add_busy(Duration length);
  void add_idle(Duration length) { total_ += length; }

  [[nodiscard]] Duration total() const { return total_; }
  [[nodiscard]] Duration max() const { return max_; }
  [[nodiscard]] Duration mean() const;
  // For how long lag exceeded the bound. Exact at 1, 2.5 and 5 times a power of ten, from 10 µs.
  [[nodiscard]] Duration time_above(Duration bound) const;
  // The lag that this share of the time, from 0 to 100, stayed within.
  [[nodiscard]] Duration percentile(double percent) const;

  static constexpr std::size_t bucket_count = 81;

 private:
  struct Bucket {
    std::int64_t count = 0;
    Duration sum{};
  };

  std::array<Bucket, bucket_count> buckets_{};
  Duration total_{};
  Duration max_{};
  double squares_ = 0;
};

// The worst lag in each step of a run. The steps double in length whenever the run outgrows them.
struct LagHistory {
  void add_busy(Duration from, Duration to);

  Duration step = std::chrono::milliseconds(1);
  std::array<Duration, 512> worst{};
};

inline constexpr std::size_t phase_count = static_cast<std::size_t>(Phase::close) + 1;

struct LoopFigures {
  Instant began;
  Duration elapsed{};
  Duration asleep{};
  Duration held{};  // Since the loop last polled; nothing while it sleeps.
  std::uint64_t iterations = 0;
  std::array<Duration, phase_count> phases{};            // By Phase. Sleep is not in `poll`.
  std::array<std::uint64_t, stall_kind_count> stalls{};  // By StallKind.
  LagHistogram lag;
  LagHistory history;

  // The share of the time not spent asleep, from 0 to 1.
  [[nodiscard]] double utilization() const;
};

// Made and destroyed on the loop's thread. It reads the clock about three times an iteration.
class Meter final : private LoopObserver {
 public:
  explicit Meter(Loop& loop);
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  ~Meter() override;

  // Any thread may call these. The figures include a callback or a sleep that is in progress.
  [[nodiscard]] LoopFigures figures() const;
  void count_stall(StallKind kind);

 private:
  void on_phase(Phase phase) override;
  void before_sleep(Duration limit) override;
  void after_sleep(Duration slept) override;

  Loop& loop_;
  const std::uint64_t first_iteration_;
  std::uint64_t callbacks_ = 0;  // The loop's count when the phase began.
  std::atomic<Phase> phase_;

  mutable std::mutex mutex_;  // Guards what follows.
  LoopFigures figures_;
  Instant accounted_;  // Up to here, time is in a phase or in `asleep`.
  Instant polled_;     // Up to here, it is in the lag.
  bool sleeping_ = false;
};

}  // namespace gyre
