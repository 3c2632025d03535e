// Drawing schedules.
#include "sim/search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace gyre::sim {
namespace {

// All times here are in microseconds.
constexpr std::uint64_t shortest_delay = 50;
constexpr std::uint64_t longest_blind_delay = 1'000'000;  // Longer ones need a time-out to aim at.
constexpr std::uint64_t near_miss = 500;
constexpr std::uint64_t most_frames_missed = 12;
constexpr std::size_t most_departures = 200;
// With more places than this, runs are better spent on many at once.
constexpr std::size_t longest_sweep = 150;

// By Variation. Delays have the widest choice of amounts, and so need the most tries.
constexpr std::array<std::uint64_t, variation_count> weights{3, 4, 3, 1, 3, 2, 1, 2, 4, 3, 3};

std::uint64_t in_microseconds(Duration span) {
  const auto count = std::chrono::duration_cast<std::chrono::microseconds>(span).count();
  return static_cast<std::uint64_t>(std::clamp<std::int64_t>(count, 0, UINT32_MAX));
}

}  // namespace

bool is_a_delay(Variation what) {
  using enum Variation;
  return what == pause || what == slow_job || what == slow_return || what == slow_delivery;
}

std::string delay_in_words(std::uint32_t microseconds) {
  const bool long_one = microseconds >= 1'000'000;
  std::string text = std::to_string(microseconds / (long_one ? 1e6 : 1e3));
  text.resize(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text + (long_one ? " s" : " ms");
}

void Search::set_delays(Duration budget, std::vector<Duration> timeouts) {
  budget_ = in_microseconds(budget);
  timeouts_.clear();
  for (const Duration timeout : timeouts) {
    if (timeout < budget) timeouts_.push_back(in_microseconds(timeout));
  }
}

void Search::record(const Tally& tally) {
  if (!usual_) {
    usual_ = tally;
    plan_sweep();
  }
  orders_.insert(tally.order);
  for (std::size_t kind = 0; kind < variation_count; ++kind) {
    widest_.places[kind] = std::max(widest_.places[kind], tally.places[kind]);
  }
}

Schedule Search::next() {
  if (!usual_) return {.start = start_};
  if (++drawn_ % 2 == 1 && !sweep_.empty()) {
    Schedule schedule = draw(0, *usual_);
    Departure departure = sweep_.back();
    sweep_.pop_back();
    departure.amount = is_a_delay(departure.what) ? budget_ : pick_amount(departure.what, 0);
    schedule.departures = {departure};
    return schedule;
  }
  // Some places exist only once something else has gone otherwise.
  return draw(pick_count(), below(3) == 0 ? widest_ : *usual_);
}

void Search::plan_sweep() {
  using enum Variation;
  for (const Variation what : {slow_job, slow_return, slow_delivery, split, early_frame}) {
    const std::uint32_t places = usual_->places[static_cast<std::size_t>(what)];
    for (std::uint32_t place = 0; place < places; ++place) {
      if (sweep_.size() == longest_sweep) return sweep_.clear();
      sweep_.push_back({what, place, 0});
      std::swap(sweep_.back(), sweep_[below(sweep_.size())]);
    }
  }
}

Schedule Search::draw(std::size_t count, const Tally& reach) {
  Schedule schedule{.seed = static_cast<std::uint32_t>(1 + below(1U << 20U)), .start = start_};
  // Among many, the first few must not always use up the budget.
  const std::uint64_t share = budget_ / of_any_magnitude(1, std::max<std::size_t>(count / 2, 1));
  std::uint64_t left = budget_;
  while (schedule.departures.size() < count) {
    const auto what = pick_variation(reach);
    if (!what) break;
    const auto place = below(reach.places[static_cast<std::size_t>(*what)]);
    const std::uint32_t amount = pick_amount(*what, std::min(share, left));
    if (is_a_delay(*what)) left -= amount;
    schedule.departures.push_back({*what, static_cast<std::uint32_t>(place), amount});
  }
  return schedule;
}

// A long program has more places than there are runs, so some runs must try many at once.
std::size_t Search::pick_count() {
  const std::uint64_t places = std::accumulate(usual_->places.begin(), usual_->places.end(), 0ULL);
  const std::uint64_t dice = below(100);
  if (dice < std::clamp<std::uint64_t>(places / 5, 15, 85)) {
    return of_any_magnitude(4, std::clamp<std::uint64_t>(places / 4, 6, most_departures));
  }
  return 1 + below(3);
}

std::optional<Variation> Search::pick_variation(const Tally& reach) {
  std::array<std::uint64_t, variation_count> shares{};
  for (std::size_t kind = 0; kind < variation_count; ++kind) {
    shares[kind] = weights[kind] * static_cast<std::uint64_t>(4 * std::sqrt(reach.places[kind]));
  }
  // Each reading of a clock is a place to pause, and few of them matter.
  const std::uint64_t others = std::accumulate(shares.begin() + 1, shares.end(), 0ULL);
  if (others > 0) shares.front() = std::min(shares.front(), others / 3);
  std::partial_sum(shares.begin(), shares.end(), shares.begin());
  if (shares.back() == 0) return std::nullopt;
  return static_cast<Variation>(std::ranges::upper_bound(shares, below(shares.back())) -
                                shares.begin());
}

std::uint32_t Search::pick_amount(Variation what, std::uint64_t budget) {
  if (what == Variation::frame_phase) return below(1000);
  if (what == Variation::late_frame) return of_any_magnitude(1, most_frames_missed);
  if (what == Variation::split) return of_any_magnitude(1, 1U << 16U) - 1;
  if (what == Variation::reorder) return below(64);
  if (!is_a_delay(what)) return 0;

  std::uint64_t delay = of_any_magnitude(shortest_delay, longest_blind_delay);
  const std::uint64_t dice = below(10);
  if (dice < 5 && !timeouts_.empty()) {
    // Well past the time-out, or so near it that what follows each of the two is interleaved.
    const std::uint64_t timeout = std::max(timeouts_[below(timeouts_.size())], near_miss);
    delay =
        dice < 3 ? timeout + 1000 + below(timeout / 2) : timeout - near_miss + below(2 * near_miss);
  } else if (dice == 9) {
    delay = budget;
  }
  if (delay > budget) delay = of_any_magnitude(std::min(shortest_delay, budget), budget);
  return delay;
}

// Each power of two is as likely as any other.
std::uint64_t Search::of_any_magnitude(std::uint64_t least, std::uint64_t most) {
  if (least >= most) return most;
  const std::uint64_t floor = least << below(std::bit_width(most / least));
  return floor + below(std::min(floor, most - floor + 1));
}

}  // namespace gyre::sim

namespace gyre {

Schedule Schedule::random(std::uint32_t seed, Duration max_delay) {
  constexpr std::uint32_t early = 12;
  Tally reach;
  reach.places.fill(early);
  sim::Search search(seed, std::chrono::seconds(seed));
  search.set_delays(max_delay, {});
  return search.draw(3 * early, reach);
}

}  // namespace gyre
