// The heap of timers.
#include "loop/timer_heap.hpp"

#include <algorithm>

namespace gyre {
namespace {

constexpr std::size_t arity = 4;
// The most timers whose slack is looked at before one sleep. The others are taken to have none.
constexpr unsigned slack_search_budget = 32;

constexpr std::size_t parent(std::size_t index) { return (index - 1) / arity; }
constexpr std::size_t first_child(std::size_t index) { return index * arity + 1; }

}  // namespace

Instant TimerHeap::wake_time() const {
  Instant wake = never;
  unsigned budget = slack_search_budget;
  lower_wake_time(0, wake, budget);
  return wake;
}

void TimerHeap::lower_wake_time(std::size_t index, Instant& wake, unsigned& budget) const {
  if (index >= entries_.size() || entries_[index].deadline >= wake) return;
  const Entry& entry = entries_[index];
  if (budget == 0) {
    wake = entry.deadline;
    return;
  }
  --budget;
  wake = std::min(wake, after(entry.deadline, entry.timer->slack_));
  for (std::size_t child = 0; child < arity; ++child) {
    lower_wake_time(first_child(index) + child, wake, budget);
  }
}

void TimerHeap::place(Timer& timer) {
  const Entry entry{timer.deadline_, sequence_++, &timer};
  if (timer.position_ == 0) entries_.emplace_back();
  settle((timer.position_ != 0 ? timer.position_ : entries_.size()) - 1, entry);
}

void TimerHeap::remove(Timer& timer) {
  if (timer.position_ == 0) return;
  const std::size_t hole = timer.position_ - 1;
  timer.position_ = 0;
  const Entry last = entries_.back();
  entries_.pop_back();
  if (hole < entries_.size()) settle(hole, last);
}

void TimerHeap::take_due(Instant now, List<Handle>& due) {
  while (earliest() <= now) {
    Timer& timer = *entries_.front().timer;
    remove(timer);
    due.push_back(timer);
  }
}

// Moves the hole up or down to where the entry belongs, and fills it.
void TimerHeap::settle(std::size_t hole, Entry entry) {
  while (hole > 0 && entry < entries_[parent(hole)]) {
    put(hole, entries_[parent(hole)]);
    hole = parent(hole);
  }
  while (first_child(hole) < entries_.size()) {
    std::size_t least = first_child(hole);
    const std::size_t end = std::min(least + arity, entries_.size());
    for (std::size_t child = least + 1; child < end; ++child) {
      if (entries_[child] < entries_[least]) least = child;
    }
    if (entry < entries_[least]) break;
    put(hole, entries_[least]);
    hole = least;
  }
  put(hole, entry);
}

void TimerHeap::put(std::size_t index, const Entry& entry) {
  entries_[index] = entry;
  entry.timer->position_ = static_cast<std::uint32_t>(index + 1);
}

}  // namespace gyre
