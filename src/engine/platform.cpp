#include "engine/platform.hpp"

#include <libplatform/libplatform.h>
#include <v8-initialization.h>

#include <algorithm>

#include "engine/scavenge_help.hpp"
#include "gyre/loop.hpp"
#include "gyre/pool.hpp"

namespace gyre::js {
namespace {

// A code cache is good only under the flags that it was made with, so the packer has these too.
constexpr const char* own_flags =
    "--js-source-phase-imports "     // As in Node.
    "--no-freeze-flags-after-init "  // For v8.setFlagsFromString(), which packages call.
    // With it, V8 14.6 drops the interrupt check of `for (;;) new Array(1000).fill(0)`, and no
    // terminate(), time limit or watchdog gets through.
    "--no-turboshaft-loop-unrolling";

class BackgroundTask final : public Job {
 public:
  explicit BackgroundTask(std::unique_ptr<v8::Task> task) : task_(std::move(task)) {}
  void run() noexcept override { task_->Run(); }
  void complete(bool /*canceled*/) noexcept override { delete this; }

 private:
  std::unique_ptr<v8::Task> task_;
};

// Waits out a background task's delay on the main loop, which saves a thread for timers.
class Handover final : public v8::Task {
 public:
  Handover(Lane& lane, std::unique_ptr<v8::Task> task) : lane_(lane), task_(std::move(task)) {}
  void Run() override { lane_.post(*new BackgroundTask(std::move(task_))); }

 private:
  Lane& lane_;
  std::unique_ptr<v8::Task> task_;
};

}  // namespace

std::vector<std::string> set_v8_flags(std::span<const std::string> flags) {
  v8::V8::SetFlagsFromString(own_flags);
  if (flags.empty()) return {};
  std::vector<std::string> copies{"gyre"};
  copies.append_range(flags);
  std::vector<char*> arguments;
  arguments.reserve(copies.size());
  for (std::string& flag : copies) arguments.push_back(flag.data());
  int count = static_cast<int>(arguments.size());
  v8::V8::SetFlagsFromCommandLine(&count, arguments.data(), true);
  return {arguments.begin() + 1, arguments.begin() + count};
}

Platform::Platform(Loop& main_loop, Pool& pool)
    : main_loop_(main_loop),
      threads_(static_cast<int>(std::clamp(usable_cores() - 1, 1U, 4U))),
      lane_(pool.add_lane(
          {.name = "v8", .threads = static_cast<unsigned>(threads_), .isolated = true})) {
  v8::V8::InitializePlatform(this);
  v8::V8::EnableWebAssemblyTrapHandler(true);
  v8::V8::Initialize();
}

void Platform::add_isolate(v8::Isolate* isolate, std::shared_ptr<v8::TaskRunner> runner) {
  const std::scoped_lock lock(mutex_);
  if (runners_.empty()) main_runner_ = runner;
  runners_[isolate] = std::move(runner);
}

void Platform::remove_isolate(v8::Isolate* isolate) {
  const std::scoped_lock lock(mutex_);
  runners_.erase(isolate);
}

std::shared_ptr<v8::TaskRunner> Platform::GetForegroundTaskRunner(v8::Isolate* isolate,
                                                                  v8::TaskPriority /*priority*/) {
  const std::scoped_lock lock(mutex_);
  return runners_.at(isolate);
}

// Only V8's own heuristics read this, and they need real time whatever the loop's clock does.
double Platform::MonotonicallyIncreasingTime() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double Platform::CurrentClockTimeMillis() {
  const auto since_1970 = main_loop_.wall_clock().time_since_epoch();
  return static_cast<double>(std::chrono::floor<std::chrono::milliseconds>(since_1970).count());
}

std::unique_ptr<v8::JobHandle> Platform::CreateJobImpl(v8::TaskPriority priority,
                                                       std::unique_ptr<v8::JobTask> job, Place) {
  // The thread that such a job blocks takes part in it, and can do all of it.
  const bool alone = priority == v8::TaskPriority::kUserBlocking && ScavengeHelp::is_withheld();
  return v8::platform::NewDefaultJobHandle(this, priority, std::move(job), alone ? 0 : threads_);
}

void Platform::PostTaskOnWorkerThreadImpl(v8::TaskPriority /*priority*/,
                                          std::unique_ptr<v8::Task> task, Place) {
  lane_.post(*new BackgroundTask(std::move(task)));
}

void Platform::PostDelayedTaskOnWorkerThreadImpl(v8::TaskPriority /*priority*/,
                                                 std::unique_ptr<v8::Task> task, double seconds,
                                                 Place) {
  const std::scoped_lock lock(mutex_);
  main_runner_->PostDelayedTask(std::make_unique<Handover>(lane_, std::move(task)), seconds);
}

}  // namespace gyre::js
