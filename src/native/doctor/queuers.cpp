#include "native/doctor/queuers.hpp"

#include <algorithm>

#include "gyre/pool.hpp"
#include "loop/deadline.hpp"
#include "native/doctor/frames.hpp"

namespace gyre::doctor {

void add_to_tally(StackTally& tally, Stack stack, std::size_t weight) {
  constexpr std::size_t most_stacks = 64;
  if (stack.empty() || (tally.size() >= most_stacks && !tally.contains(stack))) return;
  tally[std::move(stack)] += weight;
}

Stack commonest(const StackTally& tally) {
  const auto most = std::ranges::max_element(tally, {}, &StackTally::value_type::second);
  return most != tally.end() ? most->first : Stack();
}

Queuers::Queuers(js::Runtime& runtime) : runtime_(runtime) { runtime.loop().add_observer(*this); }

Queuers::~Queuers() { runtime_.loop().remove_observer(*this); }

Stack Queuers::main_queuer(const std::string& lane) {
  asked_ = true;
  const std::scoped_lock lock(mutex_);
  return commonest(tallies_[lane]);
}

void Queuers::on_submit(const JobRecord& job) {
  constexpr std::chrono::milliseconds shortest_burst(50);
  Burst& burst = bursts_[&job.lane];
  ++burst.unsampled;
  if (++burst.jobs == 2 && real_now() - burst.began > shortest_burst) {
    burst = {.jobs = 2, .unsampled = 2, .began = real_now()};
    const std::scoped_lock lock(mutex_);
    tallies_[job.lane.name()].clear();
  }
  if (burst.jobs < burst.next_sample && !asked_.load(std::memory_order_relaxed)) return;
  asked_ = false;
  burst.next_sample = std::max(burst.next_sample, 2 * burst.jobs);
  if (runtime_.stopping()) return;
  Stack stack = program_stack(runtime_.isolate());
  const std::scoped_lock lock(mutex_);
  add_to_tally(tallies_[job.lane.name()], std::move(stack), std::exchange(burst.unsampled, 0));
}

void Queuers::on_complete(const JobRecord& job) {
  Burst& burst = bursts_[&job.lane];
  if (burst.jobs > 0) --burst.jobs;
}

}  // namespace gyre::doctor
