// A queue of jobs and the threads that serve it. A lane has its own, or shares one with the others.
//
// A thread is running a job, searching (awake, and about to look at the queue), the lookout, or
// asleep. Nobody is woken while a thread searches: that one wakes the next if it leaves work
// behind. So a burst of jobs costs its submitter one system call at most.
#pragma once

#include <atomic>
#include <mutex>

#include "gyre/pool.hpp"
#include "pool/condition.hpp"
#include "pool/spinner.hpp"

namespace gyre {

// UV_THREADPOOL_SIZE as it was at the first job.
class SizeSetting {
 public:
  // 0 if it is not set.
  unsigned fix();
  // The same, but leaves it open to change if no job has come yet.
  [[nodiscard]] unsigned peek() const;

 private:
  static constexpr int unread = -1;
  std::atomic<int> size_ = unread;
};

// What a crew keeps for each lane that it serves, under its lock.
struct LaneAccount {
  LaneStatistics statistics;
  bool rationed = false;  // Its jobs may take only half of the threads.
  unsigned admitted = 0;  // In the crew's queue or running.
  List<Job> held;         // Beyond its ration.
};

class Crew {
 public:
  enum class Growth : bool { none, by_kind };

  Crew(LaneOptions options, SizeSetting& setting, Growth growth = Growth::by_kind);
  // Waits for the jobs that are running. None may be queued.
  ~Crew();

  // Every job calls for it, even one that runs inline. 0 if no setting applies.
  unsigned fix_setting();
  void enqueue(Job& job);
  // False unless the job was still waiting.
  bool withdraw(Job& job);
  // Cancels what is queued, what the lane holds back, and whatever comes later.
  void close(LaneAccount& account);

  [[nodiscard]] LaneStatistics statistics(const LaneAccount& account);
  void resize(unsigned threads);
  bool wait_until_quiet(const LaneAccount& account, Duration patience);

 private:
  using Lock = std::unique_lock<std::mutex>;
  struct Worker;

  [[nodiscard]] unsigned size_given(unsigned setting) const;
  void admit(LaneAccount& account);
  void remove(Job& job);
  [[nodiscard]] Instant when_fewer_than(unsigned count, Duration age) const;
  [[nodiscard]] Instant next_vacancy() const;
  [[nodiscard]] bool has_vacancy() const;
  void summon();
  void wake(Worker& worker);
  void start_thread();
  void announce_quiet();

  void work(Worker& self);
  void run_next(Worker& self, Lock& lock);
  bool rest(Worker& self, Lock& lock);

  const LaneOptions options_;
  SizeSetting& setting_;
  const bool paced_;

  std::mutex mutex_;
  Duration usual_run_;  // A moving average.
  List<Job> queue_;
  std::atomic<std::size_t> queued_ = 0;  // Written under the lock, and watched by the spinner.
  unsigned size_ = 0;                    // 0 until it is first needed.
  bool elastic_;
  bool closed_ = false;

  unsigned threads_ = 0;
  unsigned searching_ = 0;
  unsigned running_ = 0;
  List<Worker> runners_;   // The latest to start first.
  List<Worker> sleepers_;  // The latest to fall asleep first, so that the others can retire.
  Worker* lookout_ = nullptr;
  Instant lookout_due_;
  std::unique_ptr<Worker> retired_;  // Joined by the next to retire.
  bool spinning_ = false;
  Spinner spinner_;

  unsigned awaiting_quiet_ = 0;
  Condition quiet_;
};

}  // namespace gyre
