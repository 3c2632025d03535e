// Which schedules to try, and how to cut one that fails down to what matters.
#pragma once

#include <random>
#include <set>

#include "gyre/simulation.hpp"

namespace gyre::sim {

// Most races need just one thing to be late. So every other schedule belongs to a sweep, which
// holds back each job and each delivery in turn for as long as it may. The rest are drawn at
// random, with few departures for a short program and more for a long one.
class Search {
 public:
  Search(std::uint32_t seed, std::chrono::seconds start) : random_(seed), start_(start) {}

  // The first is the usual order.
  Schedule next();
  // Each schedule's result, before the next is asked for.
  void record(const Tally& tally);
  [[nodiscard]] std::size_t orders() const { return orders_.size(); }

  // The most that a schedule's delays add up to, and the lengths of the program's own time-outs,
  // which delays are aimed at.
  void set_delays(Duration budget, std::vector<Duration> timeouts);
  // With `count` departures, at any of the places.
  Schedule draw(std::size_t count, const Tally& reach);

 private:
  // The distributions of <random> differ between libraries, and a seed must not.
  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }
  std::uint64_t of_any_magnitude(std::uint64_t least, std::uint64_t most);
  std::optional<Variation> pick_variation(const Tally& reach);
  std::uint32_t pick_amount(Variation what, std::uint64_t budget);
  std::size_t pick_count();
  void plan_sweep();

  std::mt19937_64 random_;
  std::chrono::seconds start_;
  std::uint64_t budget_ = 0;  // In microseconds, like the next.
  std::vector<std::uint64_t> timeouts_;
  std::optional<Tally> usual_;
  Tally widest_;
  std::vector<Departure> sweep_;  // What is left of it, without amounts.
  std::uint64_t drawn_ = 0;
  std::set<std::uint64_t> orders_;
};

[[nodiscard]] bool is_a_delay(Variation what);
// "250 ms", from an amount.
std::string delay_in_words(std::uint32_t microseconds);

// Takes departures away, and makes delays short and round, for as long as it `fails` the same way.
Schedule shrink(Schedule failing, const std::function<bool(const Schedule&)>& fails);

}  // namespace gyre::sim
