// What V8 asks of its embedder: threads for its compilers and collector, and clocks.
#pragma once

#include <v8-platform.h>

#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/heap_pages.hpp"

namespace gyre {
class Lane;
class Loop;
class Pool;
}  // namespace gyre

namespace gyre::js {

// Sets gyre's own flags for V8 and then these. Returns those that V8 does not know.
std::vector<std::string> set_v8_flags(std::span<const std::string> flags);

// There is one in a process, and it lasts to the end. Making it initialises V8.
class Platform final : public v8::Platform {
 public:
  Platform(Loop& main_loop, Pool& pool);

  // An isolate needs its runner from before it is initialised until it has been disposed of.
  void add_isolate(v8::Isolate* isolate, std::shared_ptr<v8::TaskRunner> runner);
  void remove_isolate(v8::Isolate* isolate);

  v8::PageAllocator* GetPageAllocator() override { return &pages_; }
  int NumberOfWorkerThreads() override { return threads_; }
  std::shared_ptr<v8::TaskRunner> GetForegroundTaskRunner(v8::Isolate* isolate,
                                                          v8::TaskPriority priority) override;
  double MonotonicallyIncreasingTime() override;
  double CurrentClockTimeMillis() override;
  v8::TracingController* GetTracingController() override { return &tracing_; }

 private:
  using Place = const v8::SourceLocation&;

  std::unique_ptr<v8::JobHandle> CreateJobImpl(v8::TaskPriority priority,
                                               std::unique_ptr<v8::JobTask> job, Place) override;
  void PostTaskOnWorkerThreadImpl(v8::TaskPriority priority, std::unique_ptr<v8::Task> task,
                                  Place) override;
  void PostDelayedTaskOnWorkerThreadImpl(v8::TaskPriority priority, std::unique_ptr<v8::Task> task,
                                         double seconds, Place) override;

  Loop& main_loop_;
  int threads_;
  Lane& lane_;
  v8::TracingController tracing_;
  HeapPages pages_;

  std::mutex mutex_;  // Guards what follows.
  std::unordered_map<v8::Isolate*, std::shared_ptr<v8::TaskRunner>> runners_;
  std::shared_ptr<v8::TaskRunner> main_runner_;
};

}  // namespace gyre::js
