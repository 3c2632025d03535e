// gyre:native/worker: a worker as its parent holds it, and what the worker asks about itself.
#include "engine/module.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <set>

#include "cli/parse.hpp"
#include "native/messaging/port.hpp"
#include "native/v8/probes.hpp"
#include "native/worker/worker_thread.hpp"

namespace gyre {
namespace {

constexpr double megabyte = 1 << 20U;

// In megabytes.
struct WorkerLimits {
  std::optional<double> young;
  std::optional<double> old;
  std::optional<double> code;
  std::optional<double> stack;

  static constexpr auto fields() {
    using L = WorkerLimits;
    return std::tuple{js::Field{"maxYoungGenerationSizeMb", &L::young},
                      js::Field{"maxOldGenerationSizeMb", &L::old},
                      js::Field{"codeRangeSizeMb", &L::code}, js::Field{"stackSizeMb", &L::stack}};
  }
};

// What the worker will have. With less than the least, V8 would end the process as it starts one.
WorkerLimits settle_limits(js::Runtime& runtime, const WorkerLimits& wanted) {
  const v8::ResourceConstraints usual = runtime.engine().default_constraints();
  auto settle = [](std::optional<double> given, std::size_t otherwise, double least, double most) {
    return given && *given > 0 ? std::clamp(*given, least, most)
                               : static_cast<double>(otherwise) / megabyte;
  };
  return {settle(wanted.young, usual.max_young_generation_size_in_bytes(), 1, 1 << 12),
          settle(wanted.old, usual.max_old_generation_size_in_bytes(), 4, 1 << 20),
          settle(wanted.code, usual.code_range_size_in_bytes(), 16, 512),
          settle(wanted.stack, std::size_t{4} << 20U, 0.25, 1 << 10)};
}

// Those that say what a process runs, and so mean nothing to a worker.
bool chooses_program(std::string_view flag) {
  constexpr std::string_view flags[] = {"--eval", "--print", "--check", "--interactive", "--test"};
  return std::ranges::contains(flags, flag);
}

// Flags that a worker has in place of its parent's.
struct OwnFlags {
  std::vector<std::string> exec_argv;
  std::string node_options;

  static constexpr auto fields() {
    return std::tuple{js::Field{"execArgv", &OwnFlags::exec_argv},
                      js::Field{"nodeOptions", &OwnFlags::node_options}};
  }
};

js::Outcome<Launch> launch_for(const Launch& parent, std::optional<OwnFlags> own) {
  auto refuse = [](const std::string& problem, const char* source = "execArgv flags") {
    return std::unexpected(
        js::Failure{"ERR_WORKER_INVALID_EXEC_ARGV",
                    std::string("Initiated Worker with invalid ") + source + ": " + problem});
  };
  Launch launch = parent;
  if (own) {
    own->exec_argv.insert(own->exec_argv.begin(), parent.argv0);
    auto parsed = cli::parse_launch(own->exec_argv, nullptr);
    if (!parsed) return refuse(parsed.error());
    for (const std::string& flag : parsed->v8_flags) {
      // V8's flags are the whole process's. Those in NODE_OPTIONS are passed over.
      if (!std::ranges::contains(parent.v8_flags, flag)) return refuse(flag);
    }
    if (parsed->flag("--title") != parent.flag("--title") && parsed->flag("--title")) {
      return refuse("--title");
    }
    parsed = cli::parse_launch(own->exec_argv, own->node_options.c_str());
    if (!parsed) return refuse(parsed.error(), "NODE_OPTIONS env variable");
    launch.exec_argv = std::move(parsed->exec_argv);
    launch.flags = std::move(parsed->flags);
  }
  launch.arguments.clear();
  std::erase_if(launch.flags, [](const auto& flag) { return chooses_program(flag.first); });
  return launch;
}

struct WorkerOptions {
  std::string name;
  WorkerLimits limits;
  std::optional<OwnFlags> flags;
  js::Function<int, js::Value, js::Value> on_answer;  // The errand, an error or null, its result.
  js::Function<int, std::optional<js::Failure>> on_exit;

  static constexpr auto fields() {
    using O = WorkerOptions;
    return std::tuple{js::Field{"name", &O::name}, js::Field{"limits", &O::limits},
                      js::Field{"flags", &O::flags}, js::Field{"onAnswer", &O::on_answer},
                      js::Field{"onExit", &O::on_exit}};
  }
};

std::pair<double, double> thread_cpu_usage(js::Runtime& /*runtime*/) {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  auto microseconds = [](timeval time) {
    return static_cast<double>((time.tv_sec * 1'000'000) + time.tv_usec);
  };
  return {microseconds(usage.ru_utime), microseconds(usage.ru_stime)};
}

class Worker final : public js::Native {
 public:
  static constexpr js::NativeType type{"Worker"};

  Worker(js::Runtime& runtime, WorkerOptions options, Launch launch)
      : Native(runtime, type), options_(std::move(options)), launch_(std::move(launch)) {
    news_.emplace(runtime.loop(), bind<&Worker::on_news>(this)).unref();
  }

  ~Worker() override {
    if (thread_) thread_->abandon();
  }

  [[nodiscard]] int id() const { return id_; }

  js::Outcome<void> start(messaging::Port& control) {
    const WorkerLimits limits = settle_limits(runtime(), options_.limits);
    auto bytes = [](std::optional<double> size) {
      return static_cast<std::size_t>(size.value_or(0) * megabyte);
    };
    v8::ResourceConstraints heap;
    heap.set_max_young_generation_size_in_bytes(bytes(limits.young));
    heap.set_max_old_generation_size_in_bytes(bytes(limits.old));
    heap.set_code_range_size_in_bytes(bytes(limits.code));
    LoopOptions loop;
    if (runtime().loop().backend_name() == std::string_view("epoll"))
      loop.backend = BackendKind::epoll;

    auto thread = std::make_shared<WorkerThread>(
        WorkerPlan{runtime().engine(), std::move(launch_), id_, options_.name, loop, heap,
                   bytes(limits.stack), control.replica(),
                   runtime().state<Environment>().own_set()},
        *news_);
    if (auto started = thread->start(); !started) {
      return std::unexpected(
          js::Failure{"ERR_WORKER_INIT_FAILED",
                      std::string("Worker initialization failure: ") + started.error().name()});
    }
    thread_ = std::move(thread);
    runtime().loop().count_outside("a worker", +1);
    news_->ref();
    pin();
    return {};
  }

  void terminate() {
    if (thread_) thread_->terminate();
  }

  void reference(bool referenced) {
    if (thread_) referenced ? news_->ref() : news_->unref();
  }

  // Milliseconds asleep, and in all.
  std::pair<double, double> activity() {
    using Milliseconds = std::chrono::duration<double, std::milli>;
    const auto [idle, all] = thread_ ? thread_->activity() : std::pair<Duration, Duration>();
    return {Milliseconds(idle).count(), Milliseconds(all).count()};
  }

  // Runs `probe` on the worker's thread.
  template <auto probe, class... Args>
  void ask(int errand, Args... args) {
    if (!thread_) return;
    thread_->ask(errand, [args...](js::Runtime& inside) -> js::Replica {
      auto result = [&] {
        if constexpr (std::is_member_function_pointer_v<decltype(probe)>) {
          return (inside.state<probes::Profilers>().*probe)(args...);
        } else {
          return probe(inside, args...);
        }
      }();
      return [held = std::make_shared<decltype(result)>(std::move(result))](js::Runtime& outside) {
        return js::to_js(outside, std::move(*held));
      };
    });
  }

  void shut_down() override { terminate(); }
  [[nodiscard]] const char* holds_loop_as() const override {
    return news_ && news_->holds_loop() ? "Worker" : nullptr;
  }

 private:
  static int next_id() {
    static std::atomic<int> last;
    return ++last;
  }

  void on_news() {
    auto [answers, ending] = thread_->take_news();
    for (const auto& [errand, result] : answers) answer(errand, result);
    if (!ending) return;
    thread_.reset();
    news_.reset();
    runtime().loop().count_outside("a worker", -1);
    options_.on_exit.dispatch(*this, ending->status, std::move(ending->failure));
    unpin();
  }

  void answer(int errand, const js::Replica& result) {
    v8::Isolate* isolate = runtime().isolate();
    const v8::HandleScope scope(isolate);
    js::Value error = v8::Null(isolate);
    js::Value value;
    {
      const v8::TryCatch attempt(isolate);
      value = result(runtime());
      if (attempt.HasTerminated()) return;
      if (attempt.HasCaught()) error = value = attempt.Exception();
    }
    options_.on_answer.dispatch(*this, errand, error, value);
  }

  const int id_ = next_id();
  WorkerOptions options_;
  Launch launch_;
  std::optional<Wakeup> news_;
  std::shared_ptr<WorkerThread> thread_;  // From start() until its end is known here.
};

js::Outcome<std::unique_ptr<Worker>> make_worker(js::Runtime& runtime, js::Value owner,
                                                 WorkerOptions options) {
  return launch_for(runtime.launch(), options.flags).transform([&](Launch launch) {
    auto worker = std::make_unique<Worker>(runtime, std::move(options), std::move(launch));
    worker->set_owner(owner);
    return worker;
  });
}

js::Value control_port(js::Runtime& runtime) {
  return std::exchange(WorkerThread::own_plan()->control_port, {})(runtime);
}

// The files that a worker's program has open, which are closed when it ends.
class OpenFiles final : public js::State {
 public:
  explicit OpenFiles(js::Runtime& /*runtime*/) {}
  ~OpenFiles() override {
    for (const int descriptor : descriptors_) ::close(descriptor);
  }

  // Both are false if they change nothing.
  bool remember(int descriptor) { return descriptors_.insert(descriptor).second; }
  bool forget(int descriptor) { return descriptors_.erase(descriptor) > 0; }

 private:
  std::set<int> descriptors_;
};

}  // namespace

void define_worker(js::Module& module) {
  using probes::Profilers;
  using Count = std::uint32_t;

  module.function<&settle_limits>("settleLimits");
  module.function<&make_worker>("makeWorker");
  module.function<&Worker::id>("threadId");
  module.function<&Worker::start>("start");
  module.function<&Worker::terminate>("terminate");
  module.function<&Worker::reference>("reference");
  module.function<&Worker::activity>("activity");
  module.function<&Worker::ask<&thread_cpu_usage>>("askCpuUsage");
  module.function<&Worker::ask<&probes::heap_statistics>>("askHeapStatistics");
  module.function<&Worker::ask<&probes::snapshot_pieces, bool, bool>>("askHeapSnapshot");
  module.function<&Worker::ask<&Profilers::start_cpu, int, Count>>("askStartCpuProfile");
  module.function<&Worker::ask<&Profilers::stop_cpu, Count>>("askStopCpuProfile");
  module.function<&Worker::ask<&Profilers::start_heap, Count, int, int>>("askStartHeapProfile");
  module.function<&Worker::ask<&Profilers::stop_heap>>("askStopHeapProfile");

  module.function<&control_port>("controlPort");
  module.function<&OpenFiles::remember>("rememberFile");
  module.function<&OpenFiles::forget>("forgetFile");
}

}  // namespace gyre
