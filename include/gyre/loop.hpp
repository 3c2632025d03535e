// The event loop, and the handles that need no descriptor. One iteration is
//
//     pending, idle, prepare, poll, pending again (8 rounds at most), check, close, timers
//
// Poll calls back ready descriptors, then finished jobs, then wake-ups, then signals and child
// exits. Everything here belongs to the thread that created the loop unless it says otherwise.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "gyre/error.hpp"
#include "gyre/handle.hpp"
#include "gyre/time.hpp"

namespace gyre {

class Backend;
class Job;
class Lane;
class Pool;

enum class BackendKind : std::uint8_t { automatic, epoll, io_uring, kqueue, iocp };

const char* backend_name(BackendKind kind);
// Those that this build has, from the one that `automatic` means.
std::vector<BackendKind> built_backends();

struct LoopOptions {
  BackendKind backend = BackendKind::automatic;
};

// `none` is outside run() and run_once().
enum class Phase : std::uint8_t { none, timers, pending, idle, prepare, poll, check, close };

const char* phase_name(Phase phase);

// What an observer learns of a job.
struct JobRecord {
  std::uint64_t id;  // Counts the loop's jobs from 1.
  Lane& lane;
  // The rest is known on completion, and only of a job that one of the pool's threads ran.
  unsigned thread = 0;  // Counts the process's pool threads from 1.
  Duration waited{};
  Duration ran{};
};

// Watches a loop, on the loop's thread. It must not start or stop anything.
class LoopObserver {
 public:
  virtual ~LoopObserver() = default;
  // Asked once. An observer that says no costs an iteration nothing unless it sleeps.
  [[nodiscard]] virtual bool wants_phases() const { return true; }
  // Every phase is announced, with or without work, except for empty repeats of `pending`.
  virtual void on_phase(Phase /*phase*/) {}
  // Poll is about to block for this long at most, which may be `forever`.
  virtual void before_sleep(Duration /*limit*/) {}
  virtual void after_sleep(Duration /*slept*/) {}
  // run() or run_once() has begun, or is about to return.
  virtual void on_run(bool /*running*/) {}
  // A handle has begun to hold the loop, where none did.
  virtual void on_hold() {}
  virtual void on_submit(const JobRecord& /*job*/) {}
  // Just before the job's own complete().
  virtual void on_complete(const JobRecord& /*job*/) {}
};

class Loop {
 public:
  // Fails if the back end asked for is forbidden, or with ENOTSUP if the build lacks it.
  // SIGPIPE is ignored from here on, unless it has a handler, so that writes fail with EPIPE.
  static Result<std::unique_ptr<Loop>> create(LoopOptions options = {});
  // The same, but a failure stops the process with a message.
  explicit Loop(LoopOptions options = {});
  explicit Loop(std::unique_ptr<Backend> backend);
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  // Every handle must be gone. Calls settle_jobs().
  ~Loop();

  // Runs due timers once, then iterates while the loop is alive and until stop(). A callback may
  // not run its own loop, but it may run another.
  void run();
  // Runs until the Task has finished, and gives its value. <gyre/task.hpp> has the details.
  template <class Awaitable>
  auto run(Awaitable task);
  // One iteration, which sleeps no longer than `patience`, and not at all unless the loop is alive.
  // Returns alive().
  bool run_once(Duration patience = forever);
  // Makes run() return after this iteration, which will not sleep. Outside it, the next run()
  // returns at once.
  void stop();
  // Whether a handle holds the loop, or a job or a pending callback is outstanding.
  [[nodiscard]] bool alive() const;

  // Where tasks do their file calls and lookups: the loop's own pool, unless use_pool() has named
  // one to share. That one must outlive the loop.
  [[nodiscard]] Pool& pool();
  void use_pool(Pool& pool) { pool_ = &pool; }

  // Runs the job on the lane's threads, then its complete() in this loop's poll phase. The caller
  // keeps it alive until then.
  void submit(Lane& lane, Job& job);
  // For a job too small to be worth a thread: runs it now, and completes it in the next poll phase.
  void run_inline(Lane& lane, Job& job);
  // True if the job was still queued: it will not run, and complete(true) follows in the poll
  // phase. Otherwise nothing changes.
  bool cancel(Job& job);
  // For a loop that is ending: cancels its queued jobs, waits for the running ones and completes
  // them all, with no other callback. False if one outlasts `patience`; the loop must outlive it.
  bool settle_jobs(Duration patience = forever);

  // The caller keeps it alive until it is removed. Neither may be called by an observer.
  void add_observer(LoopObserver& observer);
  void remove_observer(LoopObserver& observer);

  // Tells a simulated loop of something beyond its control, named by a literal such as "a worker".
  // Its clock keeps real time from +1 until -1; 0 is for what takes no time. Other loops ignore it.
  void count_outside(const char* what, int change);

  // Any thread may call these. Each clock call is a fresh reading.
  [[nodiscard]] Instant now() const;
  [[nodiscard]] WallTime wall_clock() const;
  // now() for an observer, which must not disturb a simulated loop: that counts its readings.
  [[nodiscard]] Instant glance() const;
  [[nodiscard]] const char* backend_name() const;
  // True if its time is not real. What happens at no fixed point would then spoil a replay.
  [[nodiscard]] bool simulated() const;
  [[nodiscard]] Phase phase() const;
  // How many iterations have begun. A loop that is awake while this stands still is stalled.
  [[nodiscard]] std::uint64_t iteration() const;
  // How many times the loop has turned to a handle or a job.
  [[nodiscard]] std::uint64_t callbacks() const;
  // Whether a job has finished since poll last looked.
  [[nodiscard]] bool has_finished_jobs() const;
  // When poll last woke, or the loop was created. Empty while it sleeps.
  [[nodiscard]] std::optional<Instant> busy_since() const;
  // The time slept in poll, a sleep in progress included.
  [[nodiscard]] Duration idle_time() const;

  // For libgyre's own handles.
  [[nodiscard]] LoopCore& core() const { return *core_; }

 private:
  std::unique_ptr<LoopCore> core_;
  std::unique_ptr<Pool> own_pool_;
  Pool* pool_ = nullptr;
};

// Calls back once, in the timers phase, and never early. Timers run in order of deadline, and of
// starting among equals. One that is started during a pass waits for the next.
class Timer final : public Handle {
 public:
  Timer(Loop& loop, Callback<> callback) : Handle(loop), callback_(callback) {}
  ~Timer() override { stop(); }

  // Each replaces an earlier deadline.
  void start(Duration delay);
  // Poll may sleep up to `slack` past the deadline, so that timers close together share a wake-up.
  // Any timers pass still runs the timer once it is due.
  void start_at(Instant deadline, Duration slack = {});
  void stop();
  // As last set.
  [[nodiscard]] Instant deadline() const { return deadline_; }

 private:
  friend class TimerHeap;

  void on_turn() override;
  void on_close() override { stop(); }

  Timer** link_ = nullptr;  // What points to it in the loop's heap, if it is there.
  Timer* sibling_ = nullptr;
  Timer* child_ = nullptr;
  std::uint64_t sequence_ = 0;
  Instant deadline_;
  Duration slack_{};
  Callback<> callback_;
};

// Calls back once in every iteration from start() to stop(), in the order started. One that is
// started during its own phase waits for the next iteration.
class PhaseHandle : public Handle {
 public:
  void start();
  void stop();

 protected:
  PhaseHandle(Loop& loop, Phase phase, Callback<> callback)
      : Handle(loop), phase_(phase), callback_(callback) {}

 private:
  void on_turn() override { callback_(); }

  Phase phase_;
  Callback<> callback_;
};

// While one is started, referenced or not, poll does not sleep.
struct Idle final : PhaseHandle {
  Idle(Loop& loop, Callback<> callback) : PhaseHandle(loop, Phase::idle, callback) {}
};

// Runs before poll.
struct Prepare final : PhaseHandle {
  Prepare(Loop& loop, Callback<> callback) : PhaseHandle(loop, Phase::prepare, callback) {}
};

// Runs after poll.
struct Check final : PhaseHandle {
  Check(Loop& loop, Callback<> callback) : PhaseHandle(loop, Phase::check, callback) {}
};

// Reports a result that was known inside the call that asked for it: calls back once, in the next
// pending phase, and keeps the loop alive until then.
class Pending final : public Handle {
 public:
  Pending(Loop& loop, Callback<> callback) : Handle(loop), callback_(callback) {}

  // Does nothing if it is scheduled already.
  void schedule() { defer(); }

 private:
  void on_turn() override { callback_(); }

  Callback<> callback_;
};

// Lets another thread ask for a callback in the poll phase. It is active from construction.
class Wakeup final : public Handle {
 public:
  Wakeup(Loop& loop, Callback<> callback);

  // From any thread or a signal handler; no call may begin once the destructor has. Sends coalesce,
  // and the callback sees what was written before them. It costs a system call only if the loop is
  // asleep.
  void send() noexcept;

 private:
  void on_turn() override;

  std::atomic<bool> sent_ = false;
  Callback<> callback_;
};

}  // namespace gyre
