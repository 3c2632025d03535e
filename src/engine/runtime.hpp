// One JavaScript thread: an isolate, its context, and the loop that drives them.
#pragma once

#include <v8-message.h>

#include <array>
#include <atomic>
#include <memory>
#include <vector>

#include "engine/launch.hpp"
#include "engine/values.hpp"
#include "gyre/callback.hpp"
#include "gyre/list.hpp"
#include "gyre/time.hpp"

namespace gyre {
class Loop;
class Pool;
}  // namespace gyre

namespace gyre::js {

class Library;
class Native;
class Platform;
struct PoolCallLink;
class Runtime;
class TaskRunner;

// What every runtime of the process shares.
struct Engine {
  Platform& platform;
  Pool& pool;
  const Library& library;
  // The cgroup's limit in bytes, which heaps are sized by. 0 for none.
  std::uint64_t memory_limit = 0;
  // Runs on each runtime's thread, with its isolate entered, before any JavaScript.
  Callback<Runtime&> on_start;

  [[nodiscard]] v8::ResourceConstraints default_constraints() const;
};

// What a native module keeps for one runtime. It is made from a Runtime& on first use.
class State {
 public:
  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  virtual ~State() = default;

  // The runtime is about to end. No JavaScript runs after this, and on the main thread no
  // destructor either.
  virtual void before_exit() {}
};

// The functions of lib/internal/bootstrap.ts that the engine calls.
enum class Hook : std::uint8_t {
  start,
  dispatch,
  drain,
  settle,
  uncaught,
  rejection,
  format_stack,
  before_exit,
  exit,
  count
};

class Runtime {
 public:
  // Its isolate is allocated, and is initialised by run() or by the snapshot's maker.
  Runtime(Engine& engine, Loop& loop, Launch launch, int thread_id = 0);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  static Runtime& current() { return *current_; }

  [[nodiscard]] v8::Isolate* isolate() const { return isolate_; }
  [[nodiscard]] v8::Local<v8::Context> context() const { return context_.Get(isolate_); }
  [[nodiscard]] Loop& loop() const { return loop_; }
  [[nodiscard]] Pool& pool() const { return engine_.pool; }
  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] const Launch& launch() const { return launch_; }
  // worker_threads.threadId: 0 for the main thread.
  [[nodiscard]] int thread_id() const { return thread_id_; }
  // The zero of performance.now().
  [[nodiscard]] Instant time_origin() const { return time_origin_; }
  // True while the snapshot is being made, when native code may keep nothing.
  [[nodiscard]] bool snapshotting() const { return snapshotting_; }

  // True once JavaScript may run no more.
  [[nodiscard]] bool stopping() const { return stopping_.load(std::memory_order_relaxed); }

  List<Native>& natives() { return natives_; }
  List<PoolCallLink>& pool_calls() { return pool_calls_; }

  template <class T>
  T& state() {
    static const std::size_t slot = claim_slot();
    if (slot >= states_.size() || !states_[slot]) [[unlikely]] {
      adopt_state(slot, std::make_unique<T>(*this));
    }
    return static_cast<T&>(*states_[slot]);
  }

  // Initialises the isolate from the snapshot, runs the program and its loop, and ends the process.
  [[noreturn]] void run();
  // On the main thread, ends the process at once, after a bounded wait for file writes. In a worker
  // it returns, and JavaScript unwinds at its next call or loop.
  void exit(int status);

  // A worker's thread takes the steps of run() one by one, and then destroys the runtime.
  void restore(const v8::ResourceConstraints& constraints);
  // Returns once the states and native objects have been told of the end.
  void run_program();
  [[nodiscard]] int exit_status() const { return status_; }
  // From any thread, after restore(): unwinds JavaScript and lets no more run. The first status
  // stands. Stopping the loop is left to the caller.
  void terminate(int status);

  // The loop's way into JavaScript: calls `callback` on `resource` through the dispatch point.
  // The caller holds a HandleScope.
  static constexpr std::size_t max_dispatch_arguments = 5;
  void dispatch(Value resource, v8::Local<v8::Function> callback, std::span<const Value> arguments);

  // Calls a function that does its own dispatching, such as a batch of timers. Returns false if it
  // threw, once the exception has been reported as uncaught.
  bool enter(v8::Local<v8::Function> function, std::span<Value> arguments = {});

  // Drains ticks and microtasks after JavaScript that V8 ran by itself.
  void drain();

  [[nodiscard]] v8::Local<v8::Function> hook(Hook which) const;
  void report_uncaught(Value error, v8::Local<v8::Message> message);

  // For the snapshot's maker, which initialises the isolate and builds the context itself.
  void begin_snapshot(v8::Local<v8::Context> context);
  void end_snapshot();

 private:
  static std::size_t claim_slot();
  void adopt_state(std::size_t slot, std::unique_ptr<State> state);
  void announce_exit();
  void run_loop();
  bool enter(Hook which);
  void install_callbacks();

  static inline thread_local constinit Runtime* current_ = nullptr;

  v8::Isolate* isolate_;
  Loop& loop_;
  Engine& engine_;
  Launch launch_;
  Instant time_origin_;
  bool snapshotting_ = false;
  int thread_id_;
  std::atomic<bool> stopping_ = false;
  std::atomic<int> status_ = 0;
  std::shared_ptr<TaskRunner> tasks_;
  v8::Global<v8::Context> context_;
  std::array<v8::Global<v8::Function>, static_cast<std::size_t>(Hook::count)> hooks_;
  std::vector<std::unique_ptr<State>> states_;
  List<Native> natives_;
  List<PoolCallLink> pool_calls_;
};

}  // namespace gyre::js
