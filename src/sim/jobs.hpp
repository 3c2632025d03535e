// The pool under a schedule. Jobs start in order as their lane has threads free, and each is then
// given a time to take effect and a time to complete. They really run one at a time, at the first.
#pragma once

#include <condition_variable>
#include <deque>
#include <list>

#include "gyre/pool.hpp"
#include "sim/course.hpp"

namespace gyre {
class Crew;
}

namespace gyre::sim {

class Jobs {
 public:
  explicit Jobs(Course& course) : course_(course) {}

  void submit(Job& job);
  // False unless it was still waiting for a thread.
  bool withdraw(Job& job);

  // When catch_up() next has something to do.
  [[nodiscard]] Instant next_event() const;
  void catch_up(Instant until);
  // A digest of the order in which they have completed.
  [[nodiscard]] std::uint64_t order() const { return order_; }
  // Whether the caller is inside a job's run().
  [[nodiscard]] bool running() const { return running_; }
  // Whether one that blocked for too long has been left to finish in its own time.
  [[nodiscard]] bool any_stuck() const;

 private:
  class Errand;
  struct Queue;

  struct Entry {
    Job* job;
    std::uint64_t number;
    Queue* queue;
    bool blocks;
    bool rationed;
    Duration to_effect;
    Duration to_return;
    Instant due{};
    bool took_effect = false;
  };

  // One for each set of threads: a lane's own, or those that all lanes share.
  struct Queue {
    const Crew* crew;
    unsigned size = 0;
    unsigned started = 0;
    unsigned rationed = 0;
    std::deque<Entry> waiting;
  };

  Queue& queue_for(const Crew& crew);
  void start_waiting(Queue& queue, Instant now);
  void plan(Entry entry, Instant due);
  bool run(const Entry& entry);

  Course& course_;
  std::list<Queue> queues_;
  std::deque<Entry> started_;  // By `due`.
  std::uint64_t submitted_ = 0;
  std::uint64_t order_ = 0;
  bool running_ = false;

  mutable std::mutex mutex_;  // For the next three.
  std::condition_variable errand_ended_;
  const Errand* awaited_ = nullptr;
  unsigned stuck_ = 0;

  Lane* errands_ = nullptr;
  Pool pool_;  // Last, so that its threads end first.
};

}  // namespace gyre::sim
