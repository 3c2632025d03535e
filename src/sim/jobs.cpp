// When each job starts, takes effect and completes.
#include "sim/jobs.hpp"

#include <algorithm>

#include "loop/core.hpp"
#include "pool/lane.hpp"

namespace gyre::sim {
namespace {

using namespace std::chrono_literals;

constexpr Duration usual_way = 40us;  // To the thread, and again back.
// Real time. A job that blocks for longer may be waiting for what the program has yet to do, as the
// reader of a FIFO does.
constexpr Duration blocking_patience = 1s;

void deliver(Job& job) { job.ticket().loop->inbox().deliver(job); }

}  // namespace

// Runs a job that may block on a real thread, so that the loop can give up waiting for it.
class Jobs::Errand final : public Job {
 public:
  Errand(Jobs& owner, Job& job) : owner_(owner), job_(job) {}

  void run() noexcept override { job_.run(); }

  void complete(bool /*canceled*/) noexcept override {
    const std::unique_ptr<Errand> self(this);
    const std::lock_guard lock(owner_.mutex_);
    if (owner_.awaited_ == this) {
      owner_.awaited_ = nullptr;
      owner_.errand_ended_.notify_one();
    } else {
      deliver(job_);
      --owner_.stuck_;
    }
  }

 private:
  Jobs& owner_;
  Job& job_;
};

void Jobs::submit(Job& job) {
  PoolLane& lane = PoolLane::of(job);
  lane.crew().fix_setting();
  Queue& queue = queue_for(lane.crew());
  queue.size = lane.statistics().size;

  const Duration way = course_.vary(Variation::instant_job) ? Duration::zero() : usual_way;
  queue.waiting.push_back({.job = &job,
                           .number = submitted_++,
                           .queue = &queue,
                           .blocks = lane.kind() == LaneKind::blocking,
                           .rationed = lane.account().rationed,
                           .to_effect = way + course_.delay(Variation::slow_job),
                           .to_return = way + course_.delay(Variation::slow_return)});
  start_waiting(queue, course_.now());
  course_.act();
}

bool Jobs::withdraw(Job& job) {
  return std::ranges::any_of(queues_, [&job](Queue& queue) {
    const auto found = std::ranges::find(queue.waiting, &job, &Entry::job);
    if (found == queue.waiting.end()) return false;
    queue.waiting.erase(found);
    return true;
  });
}

Instant Jobs::next_event() const { return started_.empty() ? never : started_.front().due; }

bool Jobs::any_stuck() const {
  const std::lock_guard lock(mutex_);
  return stuck_ > 0;
}

Jobs::Queue& Jobs::queue_for(const Crew& crew) {
  const auto found = std::ranges::find(queues_, &crew, &Queue::crew);
  return found != queues_.end() ? *found : queues_.emplace_back(Queue{.crew = &crew});
}

void Jobs::start_waiting(Queue& queue, Instant now) {
  while (queue.started < queue.size) {
    const bool ration_left = queue.rationed < (queue.size + 1) / 2;
    const auto next = std::ranges::find_if(
        queue.waiting, [&](const Entry& entry) { return ration_left || !entry.rationed; });
    if (next == queue.waiting.end()) return;
    ++queue.started;
    if (next->rationed) ++queue.rationed;
    plan(*next, now + next->to_effect);
    queue.waiting.erase(next);
  }
}

void Jobs::plan(Entry entry, Instant due) {
  entry.due = due;
  started_.insert(std::ranges::upper_bound(started_, due, {}, &Entry::due), entry);
}

void Jobs::catch_up(Instant until) {
  while (!started_.empty() && started_.front().due <= until) {
    Entry entry = started_.front();
    started_.pop_front();
    if (entry.took_effect) {
      order_ = mix(order_, entry.number);
      deliver(*entry.job);
    } else if (run(entry)) {
      entry.took_effect = true;
      plan(entry, entry.due + entry.to_return);
      continue;
    }
    --entry.queue->started;
    if (entry.rationed) --entry.queue->rationed;
    start_waiting(*entry.queue, entry.due);
  }
}

// False if the job is stuck, and will deliver itself.
bool Jobs::run(const Entry& entry) {
  if (!entry.blocks) {
    running_ = true;
    entry.job->run();
    running_ = false;
    return true;
  }

  if (errands_ == nullptr) {
    errands_ = &pool_.add_lane({.name = "sim", .kind = LaneKind::blocking, .isolated = true});
  }
  auto* errand = new Errand(*this, *entry.job);
  std::unique_lock lock(mutex_);
  awaited_ = errand;
  lock.unlock();  // With no thread to be had, the errand ends inside post().
  errands_->post(*errand);
  lock.lock();
  if (errand_ended_.wait_for(lock, blocking_patience, [this] { return awaited_ == nullptr; })) {
    return true;
  }
  awaited_ = nullptr;
  ++stuck_;
  lock.unlock();
  course_.observer().on_outside("a call that blocks");
  return false;
}

}  // namespace gyre::sim
