// Who fills each lane. A stack costs more than many a job, so one is taken only when a lane's count
// of jobs has doubled, or the watchdog has found a backlog, and stands for the jobs since the last.
#pragma once

#include <map>
#include <mutex>

#include "engine/runtime.hpp"
#include "gyre/watchdog.hpp"

namespace gyre::doctor {

using StackTally = std::map<Stack, std::size_t>;

// Ignores an empty stack, and new ones once it holds many.
void add_to_tally(StackTally& tally, Stack stack, std::size_t weight);
Stack commonest(const StackTally& tally);

class Queuers final : private LoopObserver {
 public:
  explicit Queuers(js::Runtime& runtime);
  Queuers(const Queuers&) = delete;
  Queuers& operator=(const Queuers&) = delete;
  ~Queuers() override;

  // From any thread. It also asks for the stack of the next job.
  Stack main_queuer(const std::string& lane);

 private:
  struct Burst {
    std::size_t jobs = 0;
    std::size_t unsampled = 0;
    std::size_t next_sample = 2;
    Instant began;
  };

  [[nodiscard]] bool wants_phases() const override { return false; }
  void on_submit(const JobRecord& job) override;
  void on_complete(const JobRecord& job) override;

  js::Runtime& runtime_;
  std::map<const Lane*, Burst> bursts_;
  std::atomic<bool> asked_ = false;
  std::mutex mutex_;  // Guards the tallies.
  std::map<std::string, StackTally> tallies_;
};

}  // namespace gyre::doctor
