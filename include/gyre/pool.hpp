// The thread pool. Work in one lane never queues behind another's. Threads start on demand and
// retire when idle. Loops on any number of threads may share a pool: all here is thread-safe.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "gyre/list.hpp"
#include "gyre/thread.hpp"
#include "gyre/time.hpp"

namespace gyre {

class Job;
class Lane;
class LoopCore;

namespace detail {

// Where a job is, between being handed over and completing.
struct JobTicket : ListNode {  // Listed by its loop, while the job itself is listed by its lane.
  explicit JobTicket(Job& owner) : job(owner) {}
  Job& job;
  Lane* lane = nullptr;
  LoopCore* loop = nullptr;
  Job* next_finished = nullptr;
  std::uint64_t id = 0;
  Instant queued_at;
  Duration waited{};
  Duration ran{};
  unsigned thread = 0;
  enum class Place : std::uint8_t { elsewhere, held, queued } place = Place::elsewhere;
  bool canceled = false;
};

}  // namespace detail

// Work for another thread. Its owner keeps it alive from Loop::submit() or Lane::post() until
// complete(), which runs exactly once and may destroy the job or submit it again.
class Job : public ListNode {
 public:
  Job() = default;
  virtual ~Job() { GYRE_CHECK(!ticket_.linked()); }

  virtual void run() noexcept = 0;
  // If `canceled`, run() was never called.
  virtual void complete(bool canceled) noexcept = 0;

  // For libgyre's own use.
  detail::JobTicket& ticket() { return ticket_; }

 private:
  detail::JobTicket ticket_{*this};
};

enum class LaneKind : std::uint8_t {
  cpu,       // Jobs compute. By default the lane has the larger of 4 and usable_cores() threads.
  blocking,  // Jobs wait. It has 4 by default, and one more for each that is stuck, up to 256.
};

struct LaneOptions {
  std::string name;
  LaneKind kind = LaneKind::cpu;
  unsigned threads = 0;     // A fixed size. With 0, UV_THREADPOOL_SIZE or else `kind` decides.
  bool background = false;  // Its threads yield to the loop's.
  bool isolated = false;  // Keeps its own threads in PoolMode::shared; ignores UV_THREADPOOL_SIZE.
};

// In PoolMode::shared the counts of jobs are still the lane's own, and the threads are everyone's.
struct LaneStatistics {
  std::size_t queued = 0;
  unsigned running = 0;
  unsigned threads = 0;         // That exist.
  unsigned size = 0;            // How many jobs may run at once, stuck ones aside.
  std::uint64_t completed = 0;  // Jobs that a thread has run. The times are theirs.
  std::uint64_t inlined = 0;    // Jobs given to Loop::run_inline().
  Duration wait_time{};
  Duration run_time{};
  Duration longest_wait{};
  Duration oldest_queued{};  // How long the next job has waited so far.
};

// Jobs start in the order they were handed over.
class Lane {
 public:
  static constexpr unsigned max_threads = 1024;

  [[nodiscard]] virtual const std::string& name() const = 0;

  // For work that belongs to no loop: complete() follows run() on the pool's thread.
  virtual void post(Job& job) = 0;

  [[nodiscard]] virtual LaneStatistics statistics() const = 0;
  // Fixes the size, from 1 to max_threads. Running jobs are not disturbed.
  virtual void resize(unsigned threads) = 0;
  // Blocks until no job is queued or running. False if `patience` ran out first.
  virtual bool wait_until_quiet(Duration patience) = 0;

 protected:
  ~Lane() = default;  // Its pool owns it.
};

enum class PoolMode : std::uint8_t {
  lanes,
  shared,  // One queue and 4 threads for all, of which `dns` may hold half: Node's arrangement.
};

struct PoolOptions {
  PoolMode mode = PoolMode::lanes;
};

enum class StandardLane : std::uint8_t { fs, dns, crypto, compress };

// UV_THREADPOOL_SIZE is read once, by the first job outside an isolated lane.
class Pool {
 public:
  explicit Pool(PoolOptions options = {});
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  // Cancels queued jobs and waits for running ones, however long. A process that must not hang on
  // a stuck job exits without destroying its pool.
  ~Pool();

  [[nodiscard]] PoolMode mode() const;
  [[nodiscard]] Lane& lane(StandardLane which) const;
  Lane& add_lane(LaneOptions options);
  // The standard lanes, then the added ones.
  [[nodiscard]] std::vector<Lane*> lanes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gyre
