// A worker's thread, which makes, runs and destroys a loop and a runtime, and what its parent may
// do to it meanwhile.
#pragma once

#include <condition_variable>
#include <mutex>

#include "engine/native.hpp"
#include "gyre/loop.hpp"
#include "native/process/environment.hpp"

namespace gyre {

struct WorkerPlan {
  js::Engine& engine;
  Launch launch;
  int id;
  std::string name;
  LoopOptions loop;
  v8::ResourceConstraints heap;
  std::size_t stack_size;
  js::Replica control_port;       // Its first message says what to run.
  Environment::OwnSet variables;  // The parent's, which it shares unless told otherwise.
};

// The thread holds it too, and may outlast its parent's interest: see settle().
class WorkerThread : public std::enable_shared_from_this<WorkerThread> {
 public:
  // Runs on the worker's thread, between callbacks or in the middle of one, and runs no JavaScript.
  // Its result is made into a value on the parent's.
  using Errand = std::function<js::Replica(js::Runtime&)>;
  using Answer = std::pair<int, js::Replica>;

  struct Ending {
    int status = 1;
    std::optional<js::Failure> failure;
  };

  // `parent` is sent to when there are answers, and at the end.
  WorkerThread(WorkerPlan plan, Wakeup& parent) : plan_(std::move(plan)), parent_(&parent) {}

  // The plan of the thread that calls it. Null outside a worker.
  static WorkerPlan* own_plan() { return own_plan_; }

  // The rest is for the parent's thread.
  Result<void> start();
  void terminate();
  void ask(int id, Errand errand);
  // The answers so far and, once nothing of the worker runs any more, how it ended.
  std::pair<std::vector<Answer>, std::optional<Ending>> take_news();
  // How long its loop has slept and how long it has existed. Zero unless it is running.
  std::pair<Duration, Duration> activity();
  // Terminates it and waits for the end. `parent` is not used afterwards.
  void abandon();

 private:
  void run();
  void run_runtime(Loop& loop, js::Runtime& runtime);
  void settle(Loop& loop);
  void announce_end();
  void on_attention();
  void run_errands();
  static std::size_t on_heap_limit(void* self, std::size_t limit, std::size_t initial_limit);

  static inline thread_local constinit WorkerPlan* own_plan_ = nullptr;

  WorkerPlan plan_;
  std::shared_ptr<WorkerThread> keeper_;  // From start() until the thread takes it.

  std::mutex mutex_;  // Guards what follows.
  std::condition_variable has_ended_;
  Wakeup* parent_;
  js::Runtime* runtime_ = nullptr;  // Set, like attention_, while JavaScript may run.
  Wakeup* attention_ = nullptr;
  Instant began_;
  std::vector<std::pair<int, Errand>> errands_;
  std::vector<Answer> answers_;
  Ending ending_;
  bool unwanted_ = false;
  bool ended_ = false;
};

}  // namespace gyre
