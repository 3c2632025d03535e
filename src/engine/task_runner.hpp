// Runs the tasks that V8 posts to an isolate's own thread, as callbacks of that thread's loop:
// finalizers, WebAssembly's results, Atomics.waitAsync and steps of the garbage collector.
#pragma once

#include <v8-platform.h>

#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "gyre/loop.hpp"

namespace gyre::js {

class Runtime;

// Any thread may post. No task keeps the loop alive.
class TaskRunner final : public v8::TaskRunner {
 public:
  explicit TaskRunner(Runtime& runtime);

  // Keeps the loop alive until the next task has run.
  void expect_task();
  // V8 may hold on to a runner for longer than its loop lasts. Tasks are dropped from here on.
  void close();

  bool IdleTasksEnabled() override { return false; }
  [[nodiscard]] bool NonNestableTasksEnabled() const override { return true; }
  [[nodiscard]] bool NonNestableDelayedTasksEnabled() const override { return true; }

 private:
  using Task = std::unique_ptr<v8::Task>;
  using Place = const v8::SourceLocation&;

  void PostTaskImpl(Task task, Place) override { post(std::move(task), 0); }
  void PostNonNestableTaskImpl(Task task, Place) override { post(std::move(task), 0); }
  void PostDelayedTaskImpl(Task task, double seconds, Place) override {
    post(std::move(task), seconds);
  }
  void PostNonNestableDelayedTaskImpl(Task task, double seconds, Place) override {
    post(std::move(task), seconds);
  }

  void post(Task task, double delay_seconds);
  void take_posted();
  void run_due();
  void run(v8::Task& task);

  Runtime& runtime_;
  std::optional<Timer> timer_;
  std::multimap<Instant, Task> delayed_;

  std::mutex mutex_;  // Guards what follows.
  std::optional<Wakeup> wakeup_;
  std::vector<std::pair<Task, Duration>> posted_;
};

}  // namespace gyre::js
