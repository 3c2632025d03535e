#include "engine/task_runner.hpp"

#include <algorithm>
#include <utility>

#include "engine/runtime.hpp"

namespace gyre::js {

TaskRunner::TaskRunner(Runtime& runtime) : runtime_(runtime) {
  timer_.emplace(runtime.loop(), bind<&TaskRunner::run_due>(this)).unref();
  wakeup_.emplace(runtime.loop(), bind<&TaskRunner::take_posted>(this)).unref();
}

void TaskRunner::expect_task() { wakeup_->ref(); }

void TaskRunner::close() {
  timer_.reset();
  delayed_.clear();
  decltype(posted_) dropped;  // A task's destructor may post, so it runs outside the lock.
  const std::scoped_lock lock(mutex_);
  wakeup_.reset();
  dropped.swap(posted_);
}

void TaskRunner::post(Task task, double delay_seconds) {
  constexpr double century = 100.0 * 365 * 24 * 3600;  // Atomics.waitAsync takes any time-out.
  const std::chrono::duration<double> delay(std::min(delay_seconds, century));
  const std::scoped_lock lock(mutex_);
  if (!wakeup_) return;
  posted_.emplace_back(std::move(task), std::chrono::ceil<Duration>(delay));
  wakeup_->send();
}

void TaskRunner::take_posted() {
  decltype(posted_) posted;
  {
    const std::scoped_lock lock(mutex_);
    posted.swap(posted_);
  }
  wakeup_->unref();
  for (auto& [task, delay] : posted) {
    if (delay > Duration::zero()) {
      delayed_.emplace(runtime_.loop().glance() + delay, std::move(task));
      timer_->start_at(delayed_.begin()->first);
    } else {
      run(*task);
    }
  }
}

void TaskRunner::run_due() {
  const Instant now = runtime_.loop().glance();
  while (!delayed_.empty() && delayed_.begin()->first <= now) {
    run(*delayed_.extract(delayed_.begin()).mapped());
  }
  if (!delayed_.empty()) timer_->start_at(delayed_.begin()->first);
}

void TaskRunner::run(v8::Task& task) {
  if (runtime_.stopping()) return;
  const v8::HandleScope scope(runtime_.isolate());
  task.Run();
  runtime_.drain();
}

}  // namespace gyre::js
