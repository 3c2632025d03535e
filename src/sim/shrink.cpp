// Cutting a failing schedule down.
#include <algorithm>

#include "sim/search.hpp"

namespace gyre::sim {
namespace {

using Fails = std::function<bool(const Schedule&)>;

constexpr std::size_t most_to_merge = 6;  // Every pair is tried.

bool adopt(Schedule& best, Schedule candidate, const Fails& fails) {
  if (!fails(candidate)) return false;
  best = std::move(candidate);
  return true;
}

// Halves first and single departures last, until none can go.
void drop_departures(Schedule& best, const Fails& fails) {
  for (auto width = std::ssize(best.departures); width > 0;) {
    bool dropped = false;
    for (std::ptrdiff_t at = 0; at < std::ssize(best.departures);) {
      Schedule candidate = best;
      const auto first = candidate.departures.begin() + at;
      candidate.departures.erase(first, first + std::min(width, std::ssize(best.departures) - at));
      if (adopt(best, std::move(candidate), fails)) {
        dropped = true;
      } else {
        at += width;
      }
    }
    if (width > 1 || !dropped) width /= 2;
  }
}

// A job that is late in either way does what several delays around it did together.
std::vector<Departure> stand_ins_for(const Departure& delay, std::uint32_t amount) {
  using enum Variation;
  if (delay.what != slow_job && delay.what != slow_return)
    return {{delay.what, delay.place, amount}};
  return {{slow_return, delay.place, amount}, {slow_job, delay.place, amount}};
}

// Two delays may each be needed only because neither is long enough alone. True if it found such.
bool merge_delays(Schedule& best, const Fails& fails) {
  const std::vector<Departure> all = best.departures;
  for (std::size_t kept = 0; kept < all.size(); ++kept) {
    for (std::size_t gone = 0; gone < all.size(); ++gone) {
      if (kept == gone || !is_a_delay(all[kept].what) || !is_a_delay(all[gone].what)) continue;
      const std::uint32_t amount = all[kept].amount + all[gone].amount;
      for (const Departure& stand_in : stand_ins_for(all[kept], amount)) {
        Schedule candidate = best;
        candidate.departures[kept] = stand_in;
        candidate.departures.erase(candidate.departures.begin() +
                                   static_cast<std::ptrdiff_t>(gone));
        if (adopt(best, std::move(candidate), fails)) return true;
      }
    }
  }
  return false;
}

// A split adds a delivery, so a later delay may need it only to keep its place. True if one did.
bool drop_placeholder(Schedule& best, const Fails& fails) {
  const std::vector<Departure> all = best.departures;
  for (std::size_t gone = 0; gone < all.size(); ++gone) {
    if (all[gone].what != Variation::split) continue;
    for (std::size_t moved = 0; moved < all.size(); ++moved) {
      if (all[moved].what != Variation::slow_delivery || all[moved].place == 0) continue;
      Schedule candidate = best;
      --candidate.departures[moved].place;
      candidate.departures.erase(candidate.departures.begin() + static_cast<std::ptrdiff_t>(gone));
      if (adopt(best, std::move(candidate), fails)) return true;
    }
  }
  return false;
}

// 1, 2, 5, 10 and so on from 0.1 ms, up to the first that is no less than `amount`.
std::vector<std::uint32_t> round_delays(std::uint32_t amount) {
  std::vector<std::uint32_t> delays;
  for (std::uint32_t unit = 100; unit <= UINT32_MAX / 10; unit *= 10) {
    for (const std::uint32_t factor : {1U, 2U, 5U}) {
      delays.push_back(unit * factor);
      if (delays.back() >= amount) return delays;
    }
  }
  return delays;
}

void round_delay(Schedule& best, std::size_t index, const Fails& fails) {
  const std::vector<std::uint32_t> delays = round_delays(best.departures[index].amount);
  for (std::size_t low = 0, high = delays.size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    Schedule candidate = best;
    candidate.departures[index].amount = delays[middle];
    if (adopt(best, std::move(candidate), fails)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
}

// One cut is easier to understand than many.
void simplify_shred(Schedule& best, std::size_t index, const Fails& fails) {
  Schedule candidate = best;
  candidate.departures[index].what = Variation::split;
  adopt(best, std::move(candidate), fails);
}

}  // namespace

Schedule shrink(Schedule failing, const Fails& fails) {
  if (failing.seed != Schedule().seed) {
    adopt(failing, {.departures = failing.departures, .start = failing.start}, fails);
  }
  drop_departures(failing, fails);
  while (failing.departures.size() <= most_to_merge && merge_delays(failing, fails)) {
    drop_departures(failing, fails);
  }
  for (std::size_t index = 0; index < failing.departures.size(); ++index) {
    const Variation what = failing.departures[index].what;
    if (is_a_delay(what)) round_delay(failing, index, fails);
    if (what == Variation::shred) simplify_shred(failing, index, fails);
  }
  if (failing.departures.size() > 1) drop_departures(failing, fails);
  while (failing.departures.size() <= most_to_merge && drop_placeholder(failing, fails)) {
  }
  return failing;
}

}  // namespace gyre::sim
