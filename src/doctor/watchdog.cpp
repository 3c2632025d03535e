// The watchdog's thread. It looks at the loop's counters now and then, and a loop that is awake
// while they stand still is stalled.
#include "gyre/watchdog.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <map>
#include <utility>

#include "doctor/machine_stack.hpp"
#include "doctor/text.hpp"
#include "gyre/pool.hpp"
#include "pool/condition.hpp"

namespace gyre {
namespace {

using namespace std::chrono_literals;

// A look may be this late on a busy machine. Any later, and the process may have been suspended.
constexpr Duration usual_lateness = 50ms;

Duration process_cpu_time() {
  using Ticks = std::chrono::duration<std::clock_t, std::ratio<1, CLOCKS_PER_SEC>>;
  return Ticks(std::clock());
}

// Where the loop is. Two that are equal have no end of a callback between them.
struct Position {
  Instant awake_since = never;
  std::uint64_t iteration = 0;
  std::uint64_t callbacks = 0;
  std::uint64_t beat = 0;
  Phase phase = Phase::none;

  bool operator==(const Position&) const = default;
};

// What may turn out to be a stall.
struct Suspect {
  Stall stall;
  bool examined = false;
  bool reported = false;
};

// How many jobs one loop has in each lane. That loop's thread writes, and any may read.
class OwnJobs {
 public:
  void count(const Lane& lane, int change) {
    for (Entry& entry : entries_) {
      if (entry.lane == nullptr) entry.lane = &lane;
      if (entry.lane != &lane) continue;
      // One may have been submitted before the watchdog was made.
      const int jobs = std::max(0, entry.jobs.load(std::memory_order_relaxed) + change);
      entry.jobs.store(jobs, std::memory_order_relaxed);
      return;
    }
  }

  [[nodiscard]] bool any_in(const Lane& lane) const {
    for (const Entry& entry : entries_) {
      if (entry.lane == &lane) return entry.jobs > 0;
      if (entry.lane == nullptr) return false;
    }
    return true;  // There was no room to count them.
  }

 private:
  struct Entry {
    std::atomic<const Lane*> lane = nullptr;
    std::atomic<int> jobs = 0;
  };
  std::array<Entry, 16> entries_;
};

// The frames above the loop's own.
Stack callback_stack(const Addresses& addresses) {
  Stack stack;
  for (const std::uintptr_t address : addresses) {
    StackFrame frame = name_address(address);
    if (frame.function.starts_with("gyre::LoopCore::")) break;
    stack.push_back(std::move(frame));
  }
  return stack;
}

}  // namespace

class Watchdog::Sentry final : public LoopObserver {
 public:
  Sentry(Loop& loop, WatchdogOptions options)
      : loop_(loop),
        options_(options),
        period_(std::clamp<Duration>(options.threshold / 20, 1ms, 25ms)) {
    on_run(loop.phase() != Phase::none);
    loop.add_observer(*this);
  }
  ~Sentry() override {
    stop();
    thread_.join();
    loop_.remove_observer(*this);
  }

  void start() {
    if (started_) return;
    started_ = true;
    // A process that has no thread to spare runs unwatched.
    std::ignore = thread_.start({.name = "gyre-watchdog"}, bind<&Sentry::watch>(this));
  }

  void stop() {
    const std::lock_guard lock(mutex_);
    if (std::exchange(stopped_, true)) return;
    bell_.notify();
    const Instant now = real_now();
    if (position_.awake_since != never) {
      const Instant end = position() == position_ ? now : looked_at_ + (now - looked_at_) / 2;
      suspect_.stall.length = end - suspect_.stall.began - excused_;
      dismiss(suspect_);
    }
    for (auto& [lane, backlog] : backlogs_) dismiss(backlog);
  }

 private:
  // On the loop's thread.

  [[nodiscard]] bool wants_phases() const override { return false; }
  void before_sleep(Duration /*limit*/) override { rest(); }
  void after_sleep(Duration /*slept*/) override { wake(); }
  void on_run(bool running) override {
    running || options_.witness != nullptr ? wake() : rest();
    if (running && loop_.alive()) start();
  }
  void on_hold() override { start(); }
  void on_submit(const JobRecord& job) override {
    jobs_.count(job.lane, 1);
    start();
  }
  void on_complete(const JobRecord& job) override { jobs_.count(job.lane, -1); }

  void rest() { awake_since_.store(never, std::memory_order_release); }

  // Each thread writes its own flag and then reads the other's, so one of them notices.
  void wake() {
    awake_since_ = real_now();
    if (!parked_) return;
    const std::lock_guard lock(mutex_);
    parked_ = false;
    bell_.notify();
  }

  // On the watchdog's thread, with the lock held.

  void watch() {
    std::unique_lock lock(mutex_);
    while (!stopped_) {
      const Duration cpu_before = process_cpu_time();
      const Instant due = real_now() + period_;
      if (bell_.wait_until(lock, due, [this] { return stopped_; })) return;
      const Instant now = real_now();
      // A thread that is merely waiting leaves this one punctual. If neither ran, nothing did.
      const Duration lost = now - due - (process_cpu_time() - cpu_before);
      const Duration suspended = lost > usual_lateness ? lost : Duration::zero();
      look_at_loop(now, suspended);
      if (!look_at_lanes(now, suspended) && position_.awake_since == never) park(lock);
    }
  }

  void park(std::unique_lock<std::mutex>& lock) {
    parked_ = true;
    // The loop may have woken since the look, queued jobs and gone back to sleep.
    if (awake_since_.load() != never || position() != position_) parked_ = false;
    bell_.wait_until(lock, never, [this] { return !parked_ || stopped_; });
  }

  [[nodiscard]] Position position() const {
    return {awake_since_, loop_.iteration(), loop_.callbacks(),
            options_.witness != nullptr ? options_.witness->beat() : 0, loop_.phase()};
  }

  void look_at_loop(Instant now, Duration suspended) {
    const Position before = std::exchange(position_, position());
    const Instant earlier = std::exchange(looked_at_, now);
    const Instant between = earlier + (now - suspended - earlier) / 2;
    Stall& stall = suspect_.stall;
    if (position_ != before) {
      if (before.awake_since != never) {
        stall.length = between - stall.began - excused_;
        dismiss(suspect_);
      }
      suspect_ = {};
      excused_ = {};
      stall.phase = position_.phase;
      stall.began = position_.awake_since != before.awake_since ? position_.awake_since : between;
    }
    if (position_.awake_since == never) return;

    excused_ += std::min(suspended, time_left(stall.began, now));
    stall.length = now - stall.began - excused_;
    // One look cannot tell how much of the time since the last was this callback's.
    if (position_ != before || stall.length < options_.threshold / 2) return;
    examine(suspect_);
  }

  // True while there is a queue to keep an eye on.
  bool look_at_lanes(Instant now, Duration suspended) {
    if (suspended > Duration::zero()) suspension_ = {now, suspended};
    if (options_.pool == nullptr) return false;
    bool queues = false;
    for (const Lane* lane : options_.pool->lanes()) {
      const LaneStatistics statistics = jobs_.any_in(*lane) ? lane->statistics() : LaneStatistics();
      queues = queues || statistics.queued > 0;
      Duration waited = statistics.oldest_queued;
      if (now - waited < suspension_.first) waited -= suspension_.second;

      if (waited >= options_.threshold / 2) {
        note_backlog(*lane, statistics, now, waited);
      } else if (auto cleared = backlogs_.extract(lane)) {
        dismiss(cleared.mapped());
      }
    }
    return queues;
  }

  void note_backlog(const Lane& lane, const LaneStatistics& statistics, Instant now,
                    Duration waited) {
    Suspect& backlog = backlogs_[&lane];
    Stall& stall = backlog.stall;
    stall.length = std::max(stall.length, waited);
    if (!backlog.reported) {
      stall.kind = StallKind::pool;
      stall.began = now - waited;
      stall.lane = lane.name();
      stall.waiting = {count_of(statistics.queued, "job") + ", behind " +
                       std::to_string(statistics.running) + " running"};
      stall.remedy = "Queue fewer at once, or give the lane more threads with Lane::resize().";
    }
    examine(backlog);
  }

  void examine(Suspect& suspect) {
    const bool first = !std::exchange(suspect.examined, true);
    if (options_.witness != nullptr) options_.witness->examine(suspect.stall, first);
    accuse(suspect, true);
  }

  void accuse(Suspect& suspect, bool ongoing) {
    if (suspect.reported || suspect.stall.length < options_.threshold) return;
    suspect.reported = true;
    if (options_.witness == nullptr) describe_callback(suspect.stall, ongoing);
    report(suspect.stall);
  }

  void dismiss(Suspect& suspect) {
    // It may have passed the threshold since the last look.
    if (suspect.examined) accuse(suspect, false);
    if (!suspect.reported) return;
    suspect.stall.ended = true;
    report(suspect.stall);
  }

  void describe_callback(Stall& stall, bool ongoing) const {
    if (stall.kind == StallKind::pool) return;
    if (ongoing) stall.stack = callback_stack(loop_thread_.sample());
    if (loop_.has_finished_jobs()) stall.waiting = {"finished pool jobs"};
    stall.remedy = "Run the work on a lane of the pool, or in pieces.";
  }

  void report(Stall& stall) const {
    if (options_.witness != nullptr) options_.witness->describe(stall);
    if (options_.on_stall) {
      options_.on_stall(stall);
    } else {
      std::fputs(stall_report(stall).c_str(), stderr);
    }
  }

  Loop& loop_;
  const WatchdogOptions options_;
  const Duration period_;
  const ThreadSampler loop_thread_;
  bool started_ = false;
  std::atomic<Instant> awake_since_ = never;
  OwnJobs jobs_;
  std::atomic<bool> parked_ = false;

  std::mutex mutex_;  // Guards what follows.
  Condition bell_;
  bool stopped_ = false;
  Position position_;
  Instant looked_at_;
  Suspect suspect_;
  Duration excused_{};                       // How much of its time was suspension.
  std::pair<Instant, Duration> suspension_;  // The end and the length of the latest.
  std::map<const Lane*, Suspect> backlogs_;
  Thread thread_;
};

Watchdog::Watchdog(Loop& loop, WatchdogOptions options)
    : sentry_(std::make_unique<Sentry>(loop, options)) {}

Watchdog::~Watchdog() = default;

void Watchdog::start() { sentry_->start(); }

void Watchdog::stop() { sentry_->stop(); }

}  // namespace gyre
