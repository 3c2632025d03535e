// Started timers, earliest first, in pairing heaps that are linked through the timers themselves.
// Most timers are time-outs that never fire. Starting one is a comparison with the root and
// stopping it unlinks a leaf, whatever their number: the sorting is left until a root goes.
#pragma once

#include <algorithm>

#include "gyre/loop.hpp"
#include "loop/deadline.hpp"

namespace gyre {

class TimerHeap {
 public:
  [[nodiscard]] bool empty() const { return strict_ == nullptr && lax_ == nullptr; }
  // `never` if it is empty.
  [[nodiscard]] Instant earliest() const { return std::min(due_at(strict_), due_at(lax_)); }
  // How long poll may sleep without running out any timer's slack.
  [[nodiscard]] Instant wake_time() const;

  // Adds the timer, or moves it to its new deadline and behind its equals.
  void place(Timer& timer) {
    remove(timer);
    timer.sequence_ = sequence_++;
    Timer*& root = timer.slack_ > Duration::zero() ? lax_ : strict_;
    Timer& first = root != nullptr ? meld(*root, timer) : timer;
    first.sibling_ = nullptr;
    point(root, &first);
  }

  // Does nothing if it is not here.
  static void remove(Timer& timer) {
    if (timer.link_ == nullptr) return;
    Timer* heir = timer.sibling_;
    if (timer.child_ != nullptr) {
      heir = &meld_children(timer);
      point(heir->sibling_, timer.sibling_);
    }
    point(*timer.link_, heir);
    timer.link_ = nullptr;
  }

  void take_due(Instant now, List<Handle>& due);

 private:
  static Instant due_at(const Timer* timer) { return timer != nullptr ? timer->deadline_ : never; }

  static bool precedes(const Timer& one, const Timer& other) {
    if (one.deadline_ != other.deadline_) return one.deadline_ < other.deadline_;
    return one.sequence_ < other.sequence_;
  }

  static void point(Timer*& link, Timer* timer) {
    link = timer;
    if (timer != nullptr) timer->link_ = &link;
  }

  // Makes the later a child of the earlier, and returns that. Its own links are the caller's to
  // set.
  static Timer& meld(Timer& one, Timer& other) {
    Timer& parent = precedes(other, one) ? other : one;
    Timer& child = &parent == &one ? other : one;
    point(child.sibling_, parent.child_);
    point(parent.child_, &child);
    return parent;
  }

  static Timer& meld_children(Timer& parent);
  static void lower_wake_time(const Timer& timer, Instant& wake, unsigned& budget);

  Timer* strict_ = nullptr;
  Timer* lax_ = nullptr;  // Those with slack are apart, so that no others need be searched for it.
  std::uint64_t sequence_ = 0;
};

}  // namespace gyre
