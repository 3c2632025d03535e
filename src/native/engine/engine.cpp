// What the core of the library needs from V8 and from the runtime itself.
#include <v8-exception.h>

#include "cli/flags.hpp"
#include "engine/library.hpp"
#include "engine/module.hpp"
#include "engine/site.hpp"
#include "gyre/loop.hpp"

namespace gyre {
namespace {

using js::Runtime;

// A library module as a function of `require`, or the exports of a native one.
js::Value fetch_module(Runtime& runtime, std::string_view name) {
  constexpr std::string_view native_prefix = "gyre:native/";
  const js::Library& library = runtime.engine().library;
  if (library.has(name)) return js::to_js(runtime, library.compile(runtime.context(), name));
  for (const auto& [native_name, module] : js::native_modules()) {
    if (name.starts_with(native_prefix) && name.substr(native_prefix.size()) == native_name) {
      return module.instantiate(runtime);
    }
  }
  return js::raise(runtime.isolate(),
                   {"ERR_UNKNOWN_BUILTIN_MODULE", "No such built-in module: " + std::string(name)});
}

std::vector<std::string_view> library_names(Runtime& runtime) {
  return runtime.engine().library.names();
}

js::Typed<
    "{ getContinuationPreservedEmbedderData(): unknown; "
    "setContinuationPreservedEmbedderData(data: unknown): void }">
extras(Runtime& runtime) {
  return {runtime.context()->GetExtrasBindingObject()};
}

void run_microtasks(Runtime& runtime) { runtime.isolate()->PerformMicrotaskCheckpoint(); }

void enqueue_microtask(Runtime& runtime, v8::Local<v8::Function> callback) {
  runtime.isolate()->EnqueueMicrotask(callback);
}

std::optional<js::Site> site_of(Runtime& runtime, js::Value error) {
  if (!error->IsNativeError()) return {};  // V8 would give the place of this call.
  return js::site_of(runtime, v8::Exception::CreateMessage(runtime.isolate(), error));
}

struct LaunchRecord : Launch {
  static constexpr auto fields() {
    using js::Field;
    return std::tuple{Field{"argv0", &Launch::argv0}, Field{"command", &Launch::command},
                      Field{"execArgv", &Launch::exec_argv}, Field{"arguments", &Launch::arguments},
                      Field{"flags", &Launch::flags}};
  }
};

js::Outcome<LaunchRecord> launch(Runtime& runtime) {
  if (!runtime.snapshotting()) return LaunchRecord{runtime.launch()};
  return std::unexpected(js::Failure{nullptr, "A module's top level has read the command line"});
}

int thread_id(Runtime& runtime) { return runtime.thread_id(); }

const char* loop_phase(Runtime& runtime) { return phase_name(runtime.loop().phase()); }

std::uint64_t loop_iteration(Runtime& runtime) { return runtime.loop().iteration(); }

// Those that NODE_OPTIONS may hold, in their long and short forms.
std::vector<std::string_view> environment_flags() {
  std::vector<std::string_view> names;
  for (const cli::Flag& flag : cli::known_flags()) {
    if (flag.command_line_only) continue;
    names.push_back(flag.name);
    if (!flag.alias.empty()) names.push_back(flag.alias);
  }
  return names;
}

}  // namespace

void define_engine(js::Module& module) {
  module.function<&fetch_module>("fetchModule");
  module.function<&library_names>("libraryNames");
  module.function<&extras>("extras");
  module.function<&run_microtasks>("runMicrotasks");
  module.function<&enqueue_microtask>("enqueueMicrotask");
  module.function<&site_of>("siteOf");
  module.function<&launch>("launch");
  module.function<&thread_id>("threadId");
  module.function<&loop_phase>("loopPhase");
  module.function<&loop_iteration>("loopIteration");
  module.function<&environment_flags>("environmentFlags");
}

}  // namespace gyre
