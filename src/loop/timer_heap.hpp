// Started timers, earliest first. Four children to a node make the heap shallow, and entries carry
// their own keys so that comparing them follows no pointer.
#pragma once

#include <vector>

#include "gyre/loop.hpp"
#include "loop/deadline.hpp"

namespace gyre {

class TimerHeap {
 public:
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  // `never` if it is empty.
  [[nodiscard]] Instant earliest() const { return empty() ? never : entries_.front().deadline; }
  // How long poll may sleep without running out any timer's slack.
  [[nodiscard]] Instant wake_time() const;

  // Adds the timer, or moves it to its new deadline and behind its equals.
  void place(Timer& timer);
  // Does nothing if it is not here.
  void remove(Timer& timer);
  void take_due(Instant now, List<Handle>& due);

 private:
  struct Entry {
    Instant deadline;
    std::uint64_t sequence;
    Timer* timer;

    bool operator<(const Entry& other) const {
      return deadline != other.deadline ? deadline < other.deadline : sequence < other.sequence;
    }
  };

  void settle(std::size_t hole, Entry entry);
  void put(std::size_t index, const Entry& entry);
  void lower_wake_time(std::size_t index, Instant& wake, unsigned& budget) const;

  std::vector<Entry> entries_;
  std::uint64_t sequence_ = 0;
};

}  // namespace gyre
