// Contexts, and scripts that run in them within limits.
#include <v8-microtask-queue.h>
#include <v8-statistics.h>

#include "native/modules/compile.hpp"
#include "native/vm/guard.hpp"
#include "native/vm/sandbox.hpp"

namespace gyre::code {
namespace {

// Slots of a context's embedder data, clear of those that V8 and the engine use.
constexpr int queue_slot = 8;
constexpr int wasm_slot = 9;

// A context's own microtask queue, which V8 leaves to its maker to keep alive.
class OwnQueue final : public js::Native {
 public:
  static constexpr js::NativeType type{"OwnQueue"};
  explicit OwnQueue(js::Runtime& runtime)
      : Native(runtime, type),
        queue_(v8::MicrotaskQueue::New(runtime.isolate(), v8::MicrotasksPolicy::kExplicit)) {}
  [[nodiscard]] v8::MicrotaskQueue* get() const { return queue_.get(); }

 private:
  std::unique_ptr<v8::MicrotaskQueue> queue_;
};

bool allows_wasm(v8::Local<v8::Context> context, v8::Local<v8::String>) {
  return context->GetNumberOfEmbedderDataFields() <= wasm_slot ||
         !context->GetEmbedderDataV2(wasm_slot).As<v8::Value>()->IsFalse();
}

// Without a sandbox, the global object is an ordinary one.
ContextHandle make_context(js::Runtime& runtime, std::optional<v8::Local<v8::Object>> sandbox,
                           bool allow_strings, bool allow_wasm, bool own_queue) {
  v8::Isolate* isolate = runtime.isolate();
  auto queue = own_queue ? std::make_unique<OwnQueue>(runtime) : nullptr;
  v8::Local<v8::ObjectTemplate> shape;
  if (sandbox) shape = global_template(isolate, *sandbox);
  const auto context =
      v8::Context::New(isolate, nullptr, shape, {}, {},
                       queue ? queue->get() : runtime.context()->GetMicrotaskQueue());
  if (context.IsEmpty()) {
    js::raise(isolate, {nullptr, "Maximum call stack size exceeded", js::Failure::Kind::range});
    return {};
  }
  context->SetSecurityToken(runtime.context()->GetSecurityToken());
  context->AllowCodeGenerationFromStrings(allow_strings);
  if (queue) context->SetEmbedderDataV2(queue_slot, js::to_js(runtime, std::move(queue)));
  if (!allow_wasm) {
    context->SetEmbedderDataV2(wasm_slot, v8::False(isolate));
    isolate->SetAllowWasmCodeGenerationCallback(allows_wasm);
  }
  return {make_handle(runtime, Kind::context, token_of(context))};
}

v8::Local<v8::Object> global_of(js::Runtime& runtime, ContextHandle handle) {
  return context_of(runtime, handle)->Global();
}

v8::MaybeLocal<v8::Promise> measure_memory(js::Runtime& runtime, bool detailed, bool eager) {
  v8::Local<v8::Promise::Resolver> resolver;
  if (!v8::Promise::Resolver::New(runtime.context()).ToLocal(&resolver)) return {};
  const auto mode = detailed ? v8::MeasureMemoryMode::kDetailed : v8::MeasureMemoryMode::kSummary;
  runtime.isolate()->MeasureMemory(
      v8::MeasureMemoryDelegate::Default(runtime.isolate(), runtime.context(), resolver, mode),
      eager ? v8::MeasureMemoryExecution::kEager : v8::MeasureMemoryExecution::kDefault);
  return resolver->GetPromise();
}

v8::Local<v8::UnboundScript> script_of(ScriptHandle handle) {
  return handle.get(Slot::content).As<v8::UnboundScript>();
}

Compiled<ScriptHandle> compile_script(js::Runtime& runtime, const Text& text,
                                      std::optional<ContextHandle> realm) {
  const v8::Context::Scope entered(context_of(runtime, realm));
  Input input(runtime.isolate(), text, false);
  v8::TryCatch caught(runtime.isolate());
  v8::Local<v8::UnboundScript> script;
  if (!v8::ScriptCompiler::CompileUnboundScript(runtime.isolate(), input.source(), input.options())
           .ToLocal(&script)) {
    rethrow_with_source(runtime, caught);
    return {};
  }
  return {{make_handle(runtime, Kind::script, script)}, input.cache_rejected()};
}

js::Typed<"ArrayBuffer"> script_cache(js::Runtime& runtime, ScriptHandle handle) {
  return {cache_to_js(runtime, v8::ScriptCompiler::CreateCodeCache(script_of(handle)))};
}

js::Typed<"string | undefined"> source_map_url(ScriptHandle handle) {
  return {script_of(handle)->GetSourceMappingURL()};
}

struct Limits {
  std::optional<std::uint32_t> timeout;
  bool break_on_sigint = false;
  bool display_errors = false;

  static constexpr auto fields() {
    return std::tuple{js::Field{"timeout", &Limits::timeout},
                      js::Field{"breakOnSigint", &Limits::break_on_sigint},
                      js::Field{"displayErrors", &Limits::display_errors}};
  }
};

js::Failure failure_for(Guard::Verdict verdict, const Limits& limits) {
  if (verdict == Guard::Verdict::interrupted) {
    return {"ERR_SCRIPT_EXECUTION_INTERRUPTED", "Script execution was interrupted by `SIGINT`"};
  }
  return {"ERR_SCRIPT_EXECUTION_TIMEOUT",
          "Script execution timed out after " + std::to_string(*limits.timeout) + "ms"};
}

// The limits also cover the microtasks of a context that has its own.
js::Value run_within(js::Runtime& runtime, v8::Local<v8::Context> context, const Limits& limits,
                     auto body) {
  v8::Isolate* isolate = runtime.isolate();
  auto terminate = [isolate] { isolate->TerminateExecution(); };
  std::optional<Guard> guard;
  if (limits.timeout || limits.break_on_sigint) {
    guard.emplace(limits.timeout, limits.break_on_sigint, terminate);
    if (auto started = guard->start(); !started) {
      isolate->ThrowException(js::make_error(isolate, started.error()));
      return {};
    }
  }
  auto verdict = Guard::Verdict::none;
  {
    v8::TryCatch caught(isolate);
    js::Value result;
    {
      const v8::Context::Scope entered(context);
      v8::MicrotaskQueue* queue = context->GetMicrotaskQueue();
      if (body().ToLocal(&result) && queue != runtime.context()->GetMicrotaskQueue()) {
        queue->PerformCheckpoint(isolate);
      }
    }
    if (guard) verdict = guard->finish();
    if (verdict == Guard::Verdict::none) {
      if (!caught.HasCaught()) return result;
      // A termination that is not this guard's belongs to an outer one, or to a worker's end.
      if (caught.HasTerminated()) return {};
      if (limits.display_errors) {
        rethrow_with_source(runtime, caught);
      } else {
        caught.ReThrow();
      }
      return {};
    }
    isolate->CancelTerminateExecution();
    if (runtime.stopping()) isolate->TerminateExecution();  // The worker has been ended too.
  }
  return js::raise(isolate, failure_for(verdict, limits));
}

js::Value run_script(js::Runtime& runtime, ScriptHandle handle, std::optional<ContextHandle> realm,
                     const Limits& limits) {
  const auto context = context_of(runtime, realm);
  return run_within(runtime, context, limits,
                    [&] { return script_of(handle)->BindToCurrentContext()->Run(context); });
}

js::Value run_function(js::Runtime& runtime, v8::Local<v8::Function> function,
                       std::optional<ContextHandle> realm, const Limits& limits) {
  const auto context = context_of(runtime, realm);
  return run_within(runtime, context, limits, [&] {
    return function->Call(runtime.isolate(), context, v8::Undefined(runtime.isolate()), 0, nullptr);
  });
}

}  // namespace
}  // namespace gyre::code

namespace gyre {

void define_vm(js::Module& module) {
  module.function<&code::make_context>("makeContext");
  module.function<&code::global_of>("globalOf");
  module.function<&code::measure_memory>("measureMemory");
  module.function<&code::compile_script>("compileScript");
  module.function<&code::script_cache>("scriptCache");
  module.function<&code::source_map_url>("sourceMapURL");
  module.function<&code::run_script>("runScript");
  module.function<&code::run_function>("runFunction");
}

}  // namespace gyre
