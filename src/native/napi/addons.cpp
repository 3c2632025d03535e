// The add-ons of one runtime: their way into the loop, their finalizers, and their end.
#include "native/napi/env.hpp"

bool napi_env__::rethrow() {
  if (exception.IsEmpty()) return false;
  if (!addons.runtime.stopping()) isolate->ThrowException(exception.Get(isolate));
  exception.Reset();
  return true;
}

namespace gyre::napi {
namespace {

// In the order of Hook.
constexpr std::array<std::string_view, std::to_underlying(Hook::count)> hook_names{
    "makeResource", "endResource",     "enterScope",   "leaveScope",
    "pinMemory",    "warnOfException", "endedByItself"};

// How long the end of a runtime waits for asynchronous cleanup hooks.
constexpr std::chrono::seconds cleanup_patience(10);

}  // namespace

Addons::Addons(js::Runtime& own)
    : runtime(own),
      wrap_key(own.isolate(), v8::Private::New(own.isolate())),
      tag_key(own.isolate(), v8::Private::New(own.isolate())),
      finalizers_due_(own.loop(), bind<&Addons::run_finalizers>(this)) {
  freed_memory->wakeup.emplace(own.loop(), bind<&Addons::take_freed_memory>(this)).unref();
}

// Only a worker comes here, once its jobs have completed and so use none of what is freed.
Addons::~Addons() {
  run_cleanups();
  finalize_all();
  adjust_memory(-memory_);
}

void Addons::connect(Object hooks, Object prototype) {
  v8::Isolate* isolate = runtime.isolate();
  for (std::size_t i = 0; i < hooks_.size(); i++) {
    const Value hook =
        hooks->Get(runtime.context(), js::intern(isolate, hook_names[i])).ToLocalChecked();
    hooks_[i].Reset(isolate, hook.As<v8::Function>());
  }
  buffer_prototype.Reset(isolate, prototype);
  plain_resource_.Reset(isolate, v8::Object::New(isolate));
  errand_runner_.Reset(isolate, v8::Function::New(runtime.context(), run_errand).ToLocalChecked());
}

Env& Addons::add_env(int version, std::string url) {
  return envs_.emplace_front(*this, runtime.isolate(), version, std::move(url));
}

Value Addons::call(Hook hook, std::initializer_list<Value> arguments) {
  v8::Isolate* isolate = runtime.isolate();
  if (runtime.stopping() && hook != Hook::ended_by_itself) return {};
  const v8::TryCatch attempt(isolate);
  return hooks_[std::to_underlying(hook)]
      .Get(isolate)
      ->Call(runtime.context(), v8::Undefined(isolate), static_cast<int>(arguments.size()),
             const_cast<Value*>(arguments.begin()))
      .FromMaybe(Value());
}

v8::Global<v8::Value> Addons::make_resource(Value type) {
  const Value made = call(Hook::make_resource, {type});
  return {runtime.isolate(), made.IsEmpty() ? plain_resource_.Get(runtime.isolate()) : made};
}

void Addons::end_resource(v8::Global<v8::Value>& resource) {
  const v8::HandleScope scope(runtime.isolate());
  call(Hook::end_resource, {resource.Get(runtime.isolate())});
  resource.Reset();
}

void Addons::run_errand(const v8::FunctionCallbackInfo<v8::Value>& /*info*/) {
  const Errand* errand = std::exchange(js::Runtime::current().state<Addons>().errand_, nullptr);
  if (errand == nullptr) return;  // An observer has kept the function, and called it.
  errand->run(errand->steps);
  errand->env.rethrow();
}

void Addons::dispatch(const Errand& errand, const v8::Global<v8::Value>& resource) {
  v8::Isolate* isolate = runtime.isolate();
  const v8::HandleScope scope(isolate);
  errand_ = &errand;
  runtime.dispatch(resource.Get(isolate), errand_runner_.Get(isolate), {});
  if (std::exchange(errand_, nullptr) == nullptr) return;
  errand.run(errand.steps);
  errand.env.exception.Reset();
}

void Addons::queue_finalizer(Reference& reference) {
  collected_.push_back(reference);
  finalizers_due_.schedule();
}

void Addons::run_finalizers() {
  // One that makes garbage for the next must not keep the loop here.
  List<Reference> due;
  due.take_all(collected_);
  while (!due.empty()) {
    Reference& first = due.front();
    dispatch(first.env(), plain_resource_, [&first] { first.finalize(); });
  }
}

void Addons::take_freed_memory() {
  const std::scoped_lock lock(freed_memory->mutex);
  for (Reference* reference : std::exchange(freed_memory->finalizers, {})) reference->collect();
}

std::int64_t Addons::adjust_memory(std::int64_t change) {
  // V8 ends the process for a total below zero, or for a step past its limit.
  constexpr std::int64_t largest = std::int64_t{16} << 30U;
  const std::int64_t step = std::clamp(change, -std::min(memory_, largest), largest);
  memory_ += step;
  runtime.isolate()->AdjustAmountOfExternalAllocatedMemory(step);
  return memory_;
}

// As in Node, process.exit() on the main thread runs none of this.
void Addons::before_exit() {
  const v8::HandleScope scope(runtime.isolate());
  const bool is_worker = runtime.thread_id() != 0;
  if (!is_worker) {
    const Value by_itself = call(Hook::ended_by_itself);
    if (by_itself.IsEmpty() || !by_itself->IsTrue()) return;
  }
  run_cleanups();
  Loop& loop = runtime.loop();
  const Instant deadline = loop.now() + cleanup_patience;
  while (unfinished_cleanups > 0 && loop.alive() && loop.now() < deadline) {
    loop.run_once(deadline - loop.now());
  }
  if (!is_worker) finalize_all();
}

void Addons::run_cleanups() {
  while (Cleanup* cleanup = cleanups.pop_front()) {
    const v8::HandleScope scope(runtime.isolate());
    cleanup->clean_up();
  }
}

void Addons::finalize_all() {
  {
    const std::scoped_lock lock(freed_memory->mutex);
    freed_memory->wakeup.reset();
    freed_memory->finalizers.clear();
  }
  const auto finalize_references = [this] {
    while (!collected_.empty() || !references.empty()) {
      const v8::HandleScope scope(runtime.isolate());
      (collected_.empty() ? references : collected_).front().finalize();
    }
  };
  finalize_references();
  // Last, since the other finalizers may use it.
  for (Env& env : envs_) {
    const v8::HandleScope scope(runtime.isolate());
    const auto [function, data, hint] = env.instance_data;
    if (function != nullptr) function(&env, data, hint);
  }
  finalize_references();
}

}  // namespace gyre::napi
