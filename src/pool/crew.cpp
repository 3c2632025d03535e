// How a crew queues jobs, and how its threads come, work and go.
#include "pool/crew.hpp"

#include <cstdlib>
#include <thread>
#include <tuple>
#include <utility>

#include "loop/core.hpp"
#include "pool/lane.hpp"

namespace gyre {
namespace {

using namespace std::chrono_literals;
using Place = detail::JobTicket::Place;

constexpr unsigned default_size = 4;
constexpr unsigned max_elastic_threads = 256;
// In a blocking lane, a job that has run this long no longer counts against the size.
constexpr Duration stuck_after = 10ms;
// A job that has waited this long is part of a backlog.
constexpr Duration backlog_after = 1ms;
constexpr Duration worth_a_yield = 20us;
constexpr Duration retire_after = 10s;
// Jobs that usually take less than this are brisk. One that lasts much longer is given up on.
constexpr Duration brisk_below = 25us;
constexpr Duration brisk_patience = 500us;

constexpr Instant at_once = Instant::min();

LaneAccount& account_of(Job& job) { return PoolLane::of(job).account(); }

void complete_canceled(Job& job) {
  detail::JobTicket& ticket = job.ticket();
  ticket.canceled = true;
  if (ticket.loop != nullptr) {
    ticket.loop->inbox().deliver(job);
  } else {
    job.complete(true);
  }
}

}  // namespace

unsigned SizeSetting::peek() const {
  if (const int size = size_; size != unread) return static_cast<unsigned>(size);
  const char* text = std::getenv("UV_THREADPOOL_SIZE");
  if (text == nullptr) return 0;
  const long size = std::strtol(text, nullptr, 10);
  if (size < 0 || std::cmp_greater(size, Lane::max_threads)) return Lane::max_threads;
  return std::max(1U, static_cast<unsigned>(size));
}

unsigned SizeSetting::fix() {
  int size = size_;
  if (size == unread) size_.compare_exchange_strong(size, static_cast<int>(peek()));
  return peek();
}

struct Crew::Worker : ListNode {
  explicit Worker(Crew& owner) : crew(owner) {}
  void main() { crew.work(*this); }

  static inline std::atomic<unsigned> count = 0;

  Crew& crew;
  const unsigned number = ++count;
  Condition bell;
  Instant started;  // Its current job.
  Thread thread;
};

Crew::Crew(LaneOptions options, SizeSetting& setting, Growth growth)
    : options_(std::move(options)),
      setting_(setting),
      paced_(growth == Growth::by_kind),
      usual_run_(brisk_below),
      elastic_(growth == Growth::by_kind && options_.kind == LaneKind::blocking) {}

Crew::~Crew() {
  Lock lock(mutex_);
  GYRE_CHECK(queue_.empty());
  closed_ = true;
  for (Worker& sleeper : sleepers_) sleeper.bell.notify();
  if (lookout_ != nullptr) wake(*lookout_);
  quiet_.wait_until(lock, never, [this] { return threads_ == 0; });
  lock.unlock();
  retired_.reset();
}

unsigned Crew::size_given(unsigned setting) const {
  if (options_.threads != 0) return std::min(options_.threads, Lane::max_threads);
  if (setting != 0) return setting;
  return options_.kind == LaneKind::cpu ? std::max(default_size, usable_cores()) : default_size;
}

unsigned Crew::fix_setting() { return options_.isolated ? 0 : setting_.fix(); }

void Crew::enqueue(Job& job) {
  job.ticket().queued_at = real_now();
  LaneAccount& account = account_of(job);
  Lock lock = acquire_briefly(mutex_);
  if (closed_) {
    lock.unlock();
    complete_canceled(job);
    return;
  }
  if (size_ == 0) {
    const unsigned setting = fix_setting();
    size_ = size_given(setting);
    elastic_ = elastic_ && options_.threads == 0 && setting == 0;
  }

  job.ticket().place = Place::held;
  account.held.push_back(job);
  ++account.statistics.queued;
  admit(account);
  summon();

  // The system has no thread to give. Late for the loop is better than never for the job.
  while (threads_ == 0 && !queue_.empty()) {
    Worker caller(*this);
    ++searching_;
    run_next(caller, lock);
    --searching_;
  }
}

void Crew::admit(LaneAccount& account) {
  while (!account.held.empty() && (!account.rationed || account.admitted < (size_ + 1) / 2)) {
    Job& job = *account.held.pop_front();
    job.ticket().place = Place::queued;
    queue_.push_back(job);
    queued_.store(queued_ + 1, std::memory_order_relaxed);
    ++account.admitted;
  }
}

void Crew::remove(Job& job) {
  LaneAccount& account = account_of(job);
  job.unlink();
  --account.statistics.queued;
  if (std::exchange(job.ticket().place, Place::elsewhere) == Place::queued) {
    queued_.store(queued_ - 1, std::memory_order_relaxed);
    --account.admitted;
  }
}

bool Crew::withdraw(Job& job) {
  const Lock lock = acquire_briefly(mutex_);
  if (job.ticket().place == Place::elsewhere) return false;
  remove(job);
  admit(account_of(job));
  announce_quiet();
  return true;
}

void Crew::close(LaneAccount& account) {
  List<Job> canceled;
  {
    const Lock lock = acquire_briefly(mutex_);
    closed_ = true;
    for (List<Job>* waiting : {&queue_, &account.held}) {
      while (!waiting->empty()) {
        Job& job = waiting->front();
        remove(job);
        canceled.push_back(job);
      }
    }
  }
  while (Job* job = canceled.pop_front()) complete_canceled(*job);
}

LaneStatistics Crew::statistics(const LaneAccount& account) {
  const Lock lock = acquire_briefly(mutex_);
  LaneStatistics statistics = account.statistics;
  statistics.threads = threads_;
  statistics.size = size_ != 0 ? size_ : size_given(options_.isolated ? 0 : setting_.peek());
  if (statistics.queued == 0) return statistics;

  auto queued = queue_.begin();
  while (queued != queue_.end() && &account_of(*queued) != &account) ++queued;
  Job& oldest = queued != queue_.end() ? *queued : account.held.front();
  statistics.oldest_queued = real_now() - oldest.ticket().queued_at;
  return statistics;
}

void Crew::resize(unsigned threads) {
  const Lock lock = acquire_briefly(mutex_);
  size_ = std::clamp(threads, 1U, Lane::max_threads);
  elastic_ = false;
  summon();
}

bool Crew::wait_until_quiet(const LaneAccount& account, Duration patience) {
  Lock lock(mutex_);
  ++awaiting_quiet_;
  const bool quiet = quiet_.wait_until(lock, after(real_now(), patience), [&account] {
    return account.statistics.queued == 0 && account.statistics.running == 0;
  });
  --awaiting_quiet_;
  return quiet;
}

void Crew::announce_quiet() {
  if (awaiting_quiet_ > 0) quiet_.notify();
}

// When fewer than `count` of the running jobs will be younger than `age`.
Instant Crew::when_fewer_than(unsigned count, Duration age) const {
  if (running_ < count) return at_once;
  auto runner = runners_.begin();
  for (unsigned younger = 1; younger < count; ++younger) ++runner;
  return runner->started + age;
}

// When another job may start, if none ends before.
Instant Crew::next_vacancy() const {
  if (running_ >= size_ && (!elastic_ || running_ >= max_elastic_threads)) return never;
  const Instant by_size = when_fewer_than(size_, stuck_after);
  if (!paced_ || usual_run_ >= brisk_below) return by_size;
  // Brisk jobs come as fast as the loop can queue them, and more threads would only take its core.
  const unsigned spare_cores = std::max(usable_cores(), 2U) - 1;
  return std::max(by_size, when_fewer_than(spare_cores, brisk_patience));
}

bool Crew::has_vacancy() const {
  const Instant vacancy = next_vacancy();
  return vacancy == at_once || vacancy <= real_now();
}

// Sees to it that some thread will look at the queue, if that could do any good.
void Crew::summon() {
  if (queue_.empty() || searching_ > 0) return;
  const Instant vacancy = next_vacancy();
  if (vacancy == never || (vacancy != at_once && lookout_ != nullptr && lookout_due_ <= vacancy)) {
    return;
  }

  if (lookout_ != nullptr) {
    wake(*lookout_);
  } else if (!sleepers_.empty()) {
    wake(sleepers_.front());
  } else {
    start_thread();
  }
}

void Crew::wake(Worker& worker) {
  worker.unlink();
  if (lookout_ == &worker) lookout_ = nullptr;
  ++searching_;
  worker.bell.notify();
}

void Crew::start_thread() {
  auto worker = std::make_unique<Worker>(*this);
  const ThreadOptions options{.name = "gyre-" + options_.name, .background = options_.background};
  if (!worker->thread.start(options, bind<&Worker::main>(worker.get()))) return;
  std::ignore = worker.release();  // The thread owns it until it retires.
  ++threads_;
  ++searching_;
}

void Crew::work(Worker& self) {
  Lock lock = acquire_briefly(mutex_);
  do {
    while (!queue_.empty() && has_vacancy()) run_next(self, lock);
  } while (rest(self, lock));

  const std::unique_ptr<Worker> previous = std::exchange(retired_, std::unique_ptr<Worker>(&self));
  --threads_;
  quiet_.notify();
  lock.unlock();
}

// The thread is searching before and after.
void Crew::run_next(Worker& self, Lock& lock) {
  Job& job = queue_.front();
  LaneAccount& account = account_of(job);
  LaneStatistics& statistics = account.statistics;
  LoopCore* const loop = job.ticket().loop;
  remove(job);
  ++account.admitted;
  ++statistics.running;
  ++running_;
  --searching_;
  self.started = real_now();
  runners_.push_front(self);
  const Duration waited = self.started - job.ticket().queued_at;
  summon();
  lock.unlock();

  job.run();
  const Duration ran = real_now() - self.started;
  job.ticket().waited = waited;
  job.ticket().ran = ran;
  job.ticket().thread = self.number;
  if (loop == nullptr) job.complete(false);

  lock = acquire_briefly(mutex_);
  self.unlink();
  ++searching_;
  --running_;
  --statistics.running;
  ++statistics.completed;
  statistics.run_time += ran;
  // Capped, so that one job which lost its core does not pass for a change in their kind.
  usual_run_ += (std::min(ran, 4 * brisk_below) - usual_run_) / 8;
  statistics.wait_time += waited;
  statistics.longest_wait = std::max(statistics.longest_wait, waited);
  --account.admitted;
  admit(account);
  announce_quiet();
  const bool spin = queue_.empty() && !spinning_ && spinner_.worth_trying();
  spinning_ |= spin;
  const bool caught_up = queue_.empty();
  lock.unlock();

  // Only now, so that the callback sees the job counted, and its next job finds this thread awake.
  if (loop != nullptr) loop->inbox().deliver(job);
  // The kernel would let a backlog of short jobs keep the core from other lanes until its next
  // tick.
  if (!caught_up && waited > backlog_after && ran > worth_a_yield) std::this_thread::yield();
  if (spin) spinner_.wait_for([this] { return queued_.load(std::memory_order_relaxed) > 0; });
  lock = acquire_briefly(mutex_);
  if (spin) spinning_ = false;
}

// Waits until it is worth searching again. False if the thread should retire instead.
bool Crew::rest(Worker& self, Lock& lock) {
  --searching_;
  if (closed_) return false;

  // The lookout wakes by itself when the running jobs turn out to be stuck.
  if (!queue_.empty() && lookout_ == nullptr && next_vacancy() != never) {
    lookout_ = &self;
    lookout_due_ = next_vacancy();
    if (!self.bell.wait_until(lock, lookout_due_, [&] { return lookout_ != &self; })) wake(self);
    return true;
  }

  sleepers_.push_front(self);
  self.bell.wait_until(lock, real_now() + retire_after, [&] { return !self.linked() || closed_; });
  if (!self.linked()) return true;
  self.unlink();
  return false;
}

}  // namespace gyre
