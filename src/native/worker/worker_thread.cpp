#include "native/worker/worker_thread.hpp"

#include "gyre/thread.hpp"

namespace gyre {
namespace {

// For native code that runs when JavaScript has used all of its share of the stack.
constexpr std::size_t stack_reserve = std::size_t{1} << 20U;

// How long the parent's 'exit' waits for jobs that were running when the worker ended.
constexpr std::chrono::milliseconds job_patience(250);

constexpr int terminated_status = 1;

}  // namespace

Result<void> WorkerThread::start() {
  keeper_ = shared_from_this();
  Thread thread;
  auto started = thread.start({.name = plan_.name, .stack_size = plan_.stack_size + stack_reserve},
                              bind<&WorkerThread::run>(this));
  if (started) {
    thread.detach();
  } else {
    keeper_.reset();
  }
  return started;
}

void WorkerThread::run() {
  const std::shared_ptr<WorkerThread> keeper = std::move(keeper_);
  own_plan_ = &plan_;
  if (auto loop = Loop::create(plan_.loop)) {
    js::Runtime runtime(plan_.engine, **loop, std::move(plan_.launch), plan_.id);
    run_runtime(**loop, runtime);
    settle(**loop);
  } else {
    const std::scoped_lock lock(mutex_);
    ending_.failure = {"ERR_WORKER_INIT_FAILED",
                       std::string("Worker initialization failure: ") + loop.error().name()};
  }
  announce_end();
}

void WorkerThread::run_runtime(Loop& loop, js::Runtime& runtime) {
  runtime.restore(plan_.heap);
  runtime.isolate()->SetStackLimit(reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) -
                                   plan_.stack_size);
  runtime.state<Environment>().share(std::move(plan_.variables));
  runtime.isolate()->AddNearHeapLimitCallback(on_heap_limit, this);
  Wakeup attention(loop, bind<&WorkerThread::on_attention>(this));
  attention.unref();
  {
    const std::scoped_lock lock(mutex_);
    runtime_ = &runtime;
    attention_ = &attention;
    began_ = loop.now();
    if (unwanted_) runtime.terminate(terminated_status);
  }
  run_errands();
  runtime.run_program();
  const std::scoped_lock lock(mutex_);
  runtime_ = nullptr;
  attention_ = nullptr;
  ending_.status = runtime.exit_status();
}

// A running job uses the runtime's memory, and may be stuck for ever, on a pipe for one. The parent
// then hears of the end early, and this thread stays behind to clear up.
void WorkerThread::settle(Loop& loop) {
  if (loop.settle_jobs(job_patience)) return;
  announce_end();
  loop.settle_jobs();
}

void WorkerThread::announce_end() {
  plan_.control_port = {};
  const std::scoped_lock lock(mutex_);
  if (std::exchange(ended_, true)) return;
  if (parent_ != nullptr) parent_->send();
  has_ended_.notify_all();
}

// Whatever is being allocated must succeed, or V8 ends the process. JavaScript unwinds right after.
std::size_t WorkerThread::on_heap_limit(void* self, std::size_t limit, std::size_t /*initial*/) {
  constexpr std::size_t largest_allocation = std::size_t{2} << 30U;
  auto& thread = *static_cast<WorkerThread*>(self);
  {
    const std::scoped_lock lock(thread.mutex_);
    if (thread.runtime_ != nullptr && !thread.runtime_->stopping()) {
      thread.ending_.failure = {
          "ERR_WORKER_OUT_OF_MEMORY",
          "Worker terminated due to reaching memory limit: JS heap out of memory"};
    }
  }
  thread.terminate();
  return limit + largest_allocation;
}

void WorkerThread::on_attention() {
  js::Runtime& runtime = js::Runtime::current();
  if (runtime.stopping()) runtime.loop().stop();
  run_errands();
}

void WorkerThread::run_errands() {
  js::Runtime& runtime = js::Runtime::current();
  std::unique_lock lock(mutex_);
  while (!errands_.empty() && !runtime.stopping()) {
    const auto [id, errand] = std::move(errands_.front());
    errands_.erase(errands_.begin());
    lock.unlock();
    const v8::HandleScope scope(runtime.isolate());
    js::Replica result = errand(runtime);
    lock.lock();
    answers_.emplace_back(id, std::move(result));
    if (parent_ != nullptr) parent_->send();
  }
}

void WorkerThread::terminate() {
  const std::scoped_lock lock(mutex_);
  unwanted_ = true;
  if (runtime_ == nullptr) return;
  runtime_->terminate(terminated_status);
  attention_->send();
}

void WorkerThread::ask(int id, Errand errand) {
  const std::scoped_lock lock(mutex_);
  errands_.emplace_back(id, std::move(errand));
  if (runtime_ == nullptr) return;
  runtime_->isolate()->RequestInterrupt(
      [](v8::Isolate*, void* self) { static_cast<WorkerThread*>(self)->run_errands(); }, this);
  attention_->send();
}

std::pair<std::vector<WorkerThread::Answer>, std::optional<WorkerThread::Ending>>
WorkerThread::take_news() {
  const std::scoped_lock lock(mutex_);
  return {std::exchange(answers_, {}), ended_ ? std::optional(ending_) : std::nullopt};
}

std::pair<Duration, Duration> WorkerThread::activity() {
  const std::scoped_lock lock(mutex_);
  if (runtime_ == nullptr) return {};
  const Loop& loop = runtime_->loop();
  return {loop.idle_time(), loop.now() - began_};
}

void WorkerThread::abandon() {
  terminate();
  std::unique_lock lock(mutex_);
  parent_ = nullptr;
  has_ended_.wait(lock, [this] { return ended_; });
}

}  // namespace gyre
