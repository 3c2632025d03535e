// The inside of a Loop: its queues, and the iteration that serves them in order.
#pragma once

#include "gyre/stream.hpp"
#include "loop/inbox.hpp"
#include "loop/signal_log.hpp"
#include "loop/timer_heap.hpp"
#include "pool/spinner.hpp"

namespace gyre {

class LoopCore {
 public:
  explicit LoopCore(std::unique_ptr<Backend> backend);
  ~LoopCore();

  void run();
  void run_once(Duration patience);
  void stop() { stopping_ = true; }
  [[nodiscard]] bool alive() const { return holds_ > 0 || !jobs_.empty() || !pending_.empty(); }
  void add_observer(LoopObserver& observer);
  void remove_observer(LoopObserver& observer);

  // Jobs.
  void enrol(Lane& lane, Job& job);
  [[nodiscard]] bool has_jobs() const { return !jobs_.empty(); }
  bool cancel(Job& job);
  bool settle_jobs(Duration patience);

  // For any thread.
  [[nodiscard]] Backend& backend() const { return *backend_; }
  [[nodiscard]] Inbox& inbox() { return inbox_; }
  [[nodiscard]] Phase phase() const { return phase_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::uint64_t iteration() const {
    return iteration_.load(std::memory_order_relaxed);
  }
  [[nodiscard]] std::uint64_t callbacks() const {
    return callbacks_.load(std::memory_order_relaxed);
  }
  [[nodiscard]] std::optional<Instant> busy_since() const;
  [[nodiscard]] Duration idle_time() const;

  // For handles.
  void count_hold(bool held) {
    if (!held) {
      --holds_;
    } else if (holds_++ == 0) {
      for (LoopObserver* observer : observers_) observer->on_hold();
    }
  }
  void forget(const Handle& handle) {
    if (serving_ == &handle) serving_ = nullptr;
  }
  [[nodiscard]] bool survived() const { return serving_ != nullptr; }
  [[nodiscard]] TimerHeap& timers() { return timers_; }
  [[nodiscard]] List<Handle>& queue(Phase phase);
  [[nodiscard]] List<Handle>& wakeups() { return wakeups_; }
  [[nodiscard]] List<Handle>& signals() { return signals_; }
  [[nodiscard]] SignalReader& signal_reader() { return signal_reader_; }
  // What every read goes into, which is why an idle socket needs no buffer.
  [[nodiscard]] std::span<std::byte> read_buffer() { return read_buffer_; }

 private:
  void iterate(Duration patience);
  void enter(Phase phase);
  void announce_run(bool running);
  void count_callback() { callbacks_.store(callbacks() + 1, std::memory_order_relaxed); }
  void serve(Handle& handle);
  void serve_once(List<Handle>& queue);
  void serve_each(List<Handle>& started);
  void run_timers();
  void run_closes();

  void run_poll(Duration patience);
  [[nodiscard]] bool may_sleep() const;
  void wait(Duration patience);
  void sleep(Instant start, Instant deadline);
  Spinner* choose_spinner();
  void serve_channels();
  void complete_jobs();

  std::unique_ptr<Backend> backend_;
  std::vector<LoopObserver*> observers_;
  std::vector<LoopObserver*> phase_observers_;  // Those of them that want phases.
  Handle* serving_ = nullptr;  // Whose callback is running, unless that destroyed it.
  std::size_t holds_ = 0;
  bool stopping_ = false;

  TimerHeap timers_;
  List<Handle> pending_;
  List<Handle> idle_;
  List<Handle> prepare_;
  List<Handle> check_;
  List<Handle> closing_;
  List<Handle> wakeups_;
  List<Handle> signals_;
  List<Channel> ready_;
  List<detail::JobTicket> jobs_;  // All that have yet to complete.
  std::uint64_t last_job_id_ = 0;
  List<Job> finished_jobs_;
  Spinner job_spinner_;
  Spinner wakeup_spinner_;
  bool just_woken_ = false;  // By a Wakeup, in the last poll.

  std::atomic<Phase> phase_ = Phase::none;
  std::atomic<std::uint64_t> iteration_ = 0;
  std::atomic<std::uint64_t> callbacks_ = 0;
  std::atomic<Instant> busy_since_;  // `never` during a sleep.
  // One word, so that another thread reads it whole. Awake, it is the time slept. Asleep, it is
  // that less the clock's reading when the sleep began, which makes it negative.
  std::atomic<Duration> idle_time_{};

  Inbox inbox_;
  SignalReader signal_reader_{inbox_};
  std::array<std::byte, Stream::max_read> read_buffer_;
};

}  // namespace gyre
