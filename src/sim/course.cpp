// How a run follows its schedule, and how long the things that it does take.
#include "sim/course.hpp"

#include <algorithm>
#include <bit>

namespace gyre::sim {
namespace {

using namespace std::chrono_literals;

constexpr Instant scheduled_start{1000s};
constexpr Duration century = 24h * 36525;

// An act takes a microsecond. That doubles for each million without a sleep, so that a busy wait
// for an hour ends too.
constexpr Duration act_time(std::uint64_t acts_awake) {
  return Duration(1us) * (1 << std::min<std::uint64_t>(acts_awake >> 20U, 16));
}

// A busy wait reads the clock thousands of times, and it matters little after which it is paused.
constexpr bool may_pause(std::uint64_t acts_in_step) {
  return acts_in_step <= 16 || std::has_single_bit(acts_in_step);
}

}  // namespace

Course::Course(SimulationOptions options, Callback<> after_advance)
    : options_(std::move(options)),
      after_advance_(after_advance),
      start_(schedule() ? scheduled_start : real_now()),
      wall_start_(schedule() ? WallTime(schedule()->start)
                             : WallTime(std::chrono::system_clock::now())),
      clock_(start_) {
  if (options_.observer == nullptr) options_.observer = &nobody_;
  if (options_.schedule) std::ranges::sort(options_.schedule->departures);
}

WallTime Course::to_wall_time(Instant instant) const { return wall_start_ + (instant - start_); }

Instant Course::horizon() const { return start_ + century; }

std::optional<std::uint32_t> Course::vary(Variation what) {
  if (!schedule()) return std::nullopt;
  const auto kind = static_cast<std::size_t>(what);
  const Departure chance{what, tally_.places[kind]++, 0};
  const std::vector<Departure>& departures = schedule()->departures;
  std::size_t& next = next_departure_[kind];
  while (next < departures.size() && departures[next] < chance) ++next;
  if (next == departures.size()) return std::nullopt;

  const Departure& departure = departures[next];
  if (departure.what != what || departure.place != chance.place) return std::nullopt;
  observer().on_departure(departure);
  return departure.amount;
}

void Course::act() {
  const Duration pause = may_pause(++acts_in_step_) ? delay(Variation::pause) : Duration::zero();
  advance(act_time(++acts_awake_) + pause);
}

void Course::step(std::uint64_t identity) {
  note(identity);
  if (++tally_.steps > options_.max_steps && schedule()) observer().on_hang(Hang::steps);
  acts_in_step_ = 0;
  act();
}

void Course::advance(Duration span) {
  clock_.advance(span);
  after_advance_();
}

void Course::sleep_until(Instant instant) {
  acts_awake_ = 0;
  advance(time_left(now(), instant));
}

}  // namespace gyre::sim
