// One JavaScript thread: an isolate, its context, and the loop that drives them.
#pragma once

#include <v8-message.h>

#include <array>
#include <memory>
#include <vector>

#include "engine/launch.hpp"
#include "engine/values.hpp"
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
class TaskRunner;

// What every runtime of the process shares.
struct Engine {
  Platform& platform;
  Pool& pool;
  const Library& library;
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
  Runtime(Engine& engine, Loop& loop, Launch launch);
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
  // The zero of performance.now().
  [[nodiscard]] Instant time_origin() const { return time_origin_; }
  // True while the snapshot is being made, when native code may keep nothing.
  [[nodiscard]] bool snapshotting() const { return snapshotting_; }

  // True once JavaScript may run no more.
  [[nodiscard]] bool stopping() const { return stopping_; }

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
  // Ends the process at once, after a bounded wait for file writes.
  [[noreturn]] void exit(int status);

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
  void restore();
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
  bool stopping_ = false;
  std::shared_ptr<TaskRunner> tasks_;
  v8::Global<v8::Context> context_;
  std::array<v8::Global<v8::Function>, static_cast<std::size_t>(Hook::count)> hooks_;
  std::vector<std::unique_ptr<State>> states_;
  List<Native> natives_;
  List<PoolCallLink> pool_calls_;
};

}  // namespace gyre::js
