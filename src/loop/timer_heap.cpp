// The work that the heap of timers puts off: sorting, and the search for slack.
#include "loop/timer_heap.hpp"

#include <utility>

namespace gyre {
namespace {

// The most timers whose slack is looked at before one sleep. The others are taken to have none.
constexpr unsigned slack_search_budget = 64;

}  // namespace

Instant TimerHeap::wake_time() const {
  Instant wake = due_at(strict_);
  unsigned budget = slack_search_budget;
  if (lax_ != nullptr) lower_wake_time(*lax_, wake, budget);
  return wake;
}

void TimerHeap::lower_wake_time(const Timer& timer, Instant& wake, unsigned& budget) {
  wake = std::min(wake, after(timer.deadline_, timer.slack_));
  for (const Timer* child = timer.child_; child != nullptr && timer.deadline_ < wake;
       child = child->sibling_) {
    if (budget == 0) {
      wake = timer.deadline_;
      return;
    }
    --budget;
    lower_wake_time(*child, wake, budget);
  }
}

void TimerHeap::take_due(Instant now, List<Handle>& due) {
  while (earliest() <= now) {
    const bool lax_first = strict_ == nullptr || (lax_ != nullptr && precedes(*lax_, *strict_));
    Timer& timer = lax_first ? *lax_ : *strict_;
    remove(timer);
    due.push_back(timer);
  }
}

// In pairs from the front, then into one from the back: that is what keeps the cost logarithmic.
Timer& TimerHeap::meld_children(Timer& parent) {
  Timer* pairs = nullptr;
  for (Timer* first = std::exchange(parent.child_, nullptr); first != nullptr;) {
    Timer* second = first->sibling_;
    Timer* rest = second != nullptr ? second->sibling_ : nullptr;
    Timer& pair = second != nullptr ? meld(*first, *second) : *first;
    pair.sibling_ = std::exchange(pairs, &pair);
    first = rest;
  }
  Timer* all = pairs;
  for (Timer* pair = pairs->sibling_; pair != nullptr;) {
    Timer* rest = pair->sibling_;
    all = &meld(*all, *pair);
    pair = rest;
  }
  return *all;
}

}  // namespace gyre
