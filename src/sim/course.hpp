// The course of one run: its clock, and the choices that its schedule makes along the way.
//
// Time passes only when the program acts. An iteration in which it does nothing, such as one for a
// garbage collector's task, therefore leaves no mark, and cannot put a replay out of step.
#pragma once

#include "gyre/simulation.hpp"
#include "sim/clock.hpp"

namespace gyre::sim {

constexpr std::uint64_t mix(std::uint64_t digest, std::uint64_t value) {
  const std::uint64_t product = (digest + value + 1) * 0x9e3779b97f4a7c15U;
  return product ^ (product >> 29U);
}

class Course {
 public:
  // `after_advance` is called whenever time has passed.
  Course(SimulationOptions options, Callback<> after_advance);

  [[nodiscard]] const std::optional<Schedule>& schedule() const { return options_.schedule; }
  [[nodiscard]] SimulationObserver& observer() const { return *options_.observer; }
  [[nodiscard]] const Tally& tally() const { return tally_; }
  [[nodiscard]] Clock& clock() { return clock_; }
  [[nodiscard]] Instant now() const { return clock_.now(); }
  [[nodiscard]] WallTime to_wall_time(Instant instant) const;
  // The clock jumps no further, which leaves its range room for any deadline set from there.
  [[nodiscard]] Instant horizon() const;

  std::optional<std::uint32_t> vary(Variation what);
  // For the variations whose amount is a time.
  Duration delay(Variation what) { return std::chrono::microseconds(vary(what).value_or(0)); }

  // The program does something that takes a moment, and perhaps much longer.
  void act();
  void step(std::uint64_t identity);
  void note(std::uint64_t event) { tally_.order = mix(tally_.order, event); }
  void advance(Duration span);
  void sleep_until(Instant instant);
  // How often the program has acted since the loop last slept.
  [[nodiscard]] std::uint64_t busy_for() const { return acts_awake_; }

 private:
  SimulationOptions options_;
  SimulationObserver nobody_;
  Callback<> after_advance_;
  Instant start_;
  WallTime wall_start_;
  Clock clock_;
  Tally tally_;
  std::array<std::size_t, variation_count> next_departure_{};
  std::uint64_t acts_in_step_ = 0;
  std::uint64_t acts_awake_ = 0;
};

}  // namespace gyre::sim
