#include "engine/runtime.hpp"

#include <unistd.h>
#include <v8-exception.h>

#include <atomic>
#include <cstdio>

#include "engine/heap_trimmer.hpp"
#include "engine/library.hpp"
#include "engine/platform.hpp"
#include "engine/pool_call.hpp"
#include "engine/scavenge_help.hpp"
#include "engine/site.hpp"
#include "engine/task_runner.hpp"
#include "gyre/tty.hpp"

namespace gyre::js {
namespace {

// In the order of Hook.
constexpr std::array<std::string_view, std::to_underlying(Hook::count)> hook_names{
    "start",          "dispatch",    "drain",      "settleRequest", "uncaught",
    "trackRejection", "formatStack", "beforeExit", "exit"};

// How long an exit waits for file writes that were asked for. A stuck one must not hang it.
constexpr std::chrono::milliseconds exit_patience(250);

// Three semi-spaces of 2 MiB. V8 would start at 1 MiB, where the fixed cost of each scavenge shows.
// It doubles them while a service loads its packages, so any more would be paid for twice.
constexpr std::size_t first_young_generation = std::size_t{3 * 2} << 20U;

// Node's status for an exception thrown while an uncaught one was being handled.
constexpr int failed_handler_status = 7;

// For an exception that V8 caught by itself, such as a finalizer's.
void on_message(v8::Local<v8::Message> message, Value error) {
  Runtime::current().report_uncaught(error, message);
}

void on_rejection(v8::PromiseRejectMessage message) {
  const bool handled = message.GetEvent() == v8::kPromiseHandlerAddedAfterReject;
  if (!handled && message.GetEvent() != v8::kPromiseRejectWithNoHandler) return;
  Runtime& runtime = Runtime::current();
  v8::Isolate* isolate = runtime.isolate();
  if (runtime.stopping()) return;
  std::array<Value, 3> arguments{message.GetPromise(), v8::Boolean::New(isolate, handled),
                                 handled ? Value(v8::Undefined(isolate)) : message.GetValue()};
  // V8 cannot take an exception from here. Only a full stack causes one.
  const v8::TryCatch attempt(isolate);
  std::ignore = runtime.hook(Hook::rejection)
                    ->Call(isolate, runtime.context(), v8::Undefined(isolate), 3, arguments.data());
  if (!attempt.HasCaught() || attempt.HasTerminated()) return;
  std::fputs(
      "Exception in PromiseRejectCallback:\n"
      "RangeError: Maximum call stack size exceeded, so a rejection may go unreported\n",
      stderr);
}

v8::MaybeLocal<v8::Value> format_stack(v8::Local<v8::Context> realm, Value error,
                                       v8::Local<v8::Array> frames) {
  Runtime& runtime = Runtime::current();
  v8::Isolate* isolate = runtime.isolate();
  std::array<Value, 3> arguments{realm->Global(), error, frames};
  v8::TryCatch attempt(isolate);
  auto stack = runtime.hook(Hook::format_stack)
                   ->Call(isolate, runtime.context(), v8::Undefined(isolate), 3, arguments.data());
  if (attempt.HasCaught() && !attempt.HasTerminated()) attempt.ReThrow();
  return stack;
}

[[noreturn]] void on_out_of_memory(const char* place, const v8::OOMDetails& details) {
  std::fprintf(stderr, "FATAL ERROR: %s Allocation failed - %s out of memory\n", place,
               details.is_heap_oom ? "JavaScript heap" : "process");
  std::abort();
}

// The threads of a process share one, so that their readings of performance.now() compare.
Instant origin_for(Loop& loop) {
  if (loop.simulated()) return loop.now();
  static const Instant first = loop.now();
  return first;
}

// With no help from the library, which has just failed to report something.
void print_plainly(Runtime& runtime, Value error) {
  const v8::TryCatch attempt(runtime.isolate());
  Value stack = error->IsObject() ? property_of(runtime, error, "stack") : Value();
  v8::Local<v8::String> text;
  if (!stack.IsEmpty() && stack->IsString()) error = stack;
  if (!error->ToDetailString(runtime.context()).ToLocal(&text)) return;
  std::fprintf(stderr, "%s\n", to_utf8(runtime.isolate(), text).c_str());
}

}  // namespace

v8::ResourceConstraints Engine::default_constraints() const {
  const auto physical = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  v8::ResourceConstraints constraints;
  constraints.ConfigureDefaults(memory_limit > 0 ? std::min(memory_limit, physical) : physical, 0);
  constraints.set_initial_young_generation_size_in_bytes(
      std::min(first_young_generation, constraints.max_young_generation_size_in_bytes()));
  return constraints;
}

Runtime::Runtime(Engine& engine, Loop& loop, Launch launch, int thread_id)
    : isolate_(v8::Isolate::Allocate()),
      loop_(loop),
      engine_(engine),
      launch_(std::move(launch)),
      time_origin_(origin_for(loop)),
      thread_id_(thread_id),
      tasks_(std::make_shared<TaskRunner>(*this)) {
  engine.platform.add_isolate(isolate_, tasks_);
  current_ = this;
}

Runtime::~Runtime() {
  tasks_->close();
  if (!context_.IsEmpty()) {
    {
      const v8::HandleScope scope(isolate_);
      Native::delete_all(*this);
      // By index, since one's destructor may use another.
      for (std::size_t slot = states_.size(); slot-- > 0;) states_[slot].reset();
      states_.clear();
      context()->Exit();
    }
    for (auto& hook : hooks_) hook.Reset();
    context_.Reset();
    isolate_->Exit();
  }
  isolate_->Dispose();
  engine_.platform.remove_isolate(isolate_);
  current_ = nullptr;
}

std::size_t Runtime::claim_slot() {
  static std::atomic<std::size_t> claimed;
  return claimed++;
}

void Runtime::adopt_state(std::size_t slot, std::unique_ptr<State> state) {
  if (slot >= states_.size()) states_.resize(slot + 1);
  states_[slot] = std::move(state);
}

void Runtime::begin_snapshot(v8::Local<v8::Context> context) {
  snapshotting_ = true;
  context_.Reset(isolate_, context);
}

void Runtime::end_snapshot() {
  GYRE_CHECK(natives_.empty());  // A module's top level has made a native object.
  states_.clear();
  context_.Reset();
}

void Runtime::install_callbacks() {
  isolate_->SetMicrotasksPolicy(v8::MicrotasksPolicy::kExplicit);
  isolate_->AddMessageListener(on_message);
  isolate_->SetPromiseRejectCallback(on_rejection);
  isolate_->SetPrepareStackTraceCallback(format_stack);
  isolate_->SetOOMErrorHandler(on_out_of_memory);
}

// The isolate and its context stay entered for as long as the runtime lasts.
void Runtime::restore(const v8::ResourceConstraints& constraints) {
  v8::Isolate::CreateParams parameters = engine_.library.isolate_parameters();
  parameters.constraints = constraints;
  v8::Isolate::Initialize(isolate_, parameters);
  isolate_->Enter();
  install_callbacks();

  const v8::HandleScope scope(isolate_);
  auto context = v8::Context::FromSnapshot(isolate_, 0).ToLocalChecked();
  context->Enter();
  context_.Reset(isolate_, context);
  auto bootstrap = context->GetDataFromSnapshotOnce<v8::Object>(0).ToLocalChecked();
  for (std::size_t i = 0; i < hooks_.size(); i++) {
    hooks_[i].Reset(isolate_, property_of(*this, bootstrap, hook_names[i]).As<v8::Function>());
  }
}

void Runtime::run() {
  restore(engine_.default_constraints());
  run_program();
  std::unreachable();  // It ends in exit().
}

void Runtime::run_program() {
  state<HeapTrimmer>();
  state<ScavengeHelp>();
  engine_.on_start(*this);
  enter(Hook::start);
  do {
    run_loop();
    enter(Hook::before_exit);
  } while (!stopping() && (loop_.alive() || isolate_->HasPendingBackgroundTasks()));
  enter(Hook::exit);
  exit(failed_handler_status);  // Unless the library has called it first.
  announce_exit();
  const v8::HandleScope scope(isolate_);
  List<Native> told;
  while (Native* native = natives_.pop_front()) {
    told.push_back(*native);
    native->shut_down();
  }
  natives_.take_all(told);
}

void Runtime::run_loop() {
  if (!stopping()) loop_.run();
  // WebAssembly is being compiled, and a task will bring the result.
  while (!stopping() && isolate_->HasPendingBackgroundTasks()) {
    tasks_->expect_task();
    loop_.run();
  }
}

void Runtime::terminate(int status) {
  if (!stopping_.exchange(true)) status_ = status;
  isolate_->TerminateExecution();
}

void Runtime::announce_exit() {
  // By index, since one may use a State that does not exist yet.
  for (std::size_t slot = 0; slot < states_.size(); slot++) {
    if (states_[slot]) states_[slot]->before_exit();
  }
}

void Runtime::exit(int status) {
  if (thread_id_ != 0) {
    terminate(status);
    loop_.stop();
    return;
  }
  stopping_ = true;
  announce_exit();
  pool().lane(StandardLane::fs).wait_until_quiet(exit_patience);
  // Static destructors would race the pool's threads, and joining those could hang.
  std::fflush(nullptr);
  restore_stdio();
  std::_Exit(status);
}

v8::Local<v8::Function> Runtime::hook(Hook which) const {
  return hooks_[std::to_underlying(which)].Get(isolate_);
}

void Runtime::dispatch(Value resource, v8::Local<v8::Function> callback,
                       std::span<const Value> arguments) {
  std::array<Value, 2 + max_dispatch_arguments> all{resource, callback};
  std::size_t count = 2;
  for (Value argument : arguments) {
    if (argument.IsEmpty()) return;  // Its conversion threw, and V8 has reported that.
    all[count++] = argument;
  }
  enter(hook(Hook::dispatch), std::span(all).first(count));
}

bool Runtime::enter(v8::Local<v8::Function> function, std::span<Value> arguments) {
  if (stopping()) return true;
  Value error;
  v8::Local<v8::Message> message;
  {
    const v8::TryCatch attempt(isolate_);
    auto result = function->Call(isolate_, context(), v8::Undefined(isolate_),
                                 static_cast<int>(arguments.size()), arguments.data());
    if (!result.IsEmpty() || !attempt.HasCaught() || attempt.HasTerminated()) return true;
    error = attempt.Exception();
    message = attempt.Message();
  }
  report_uncaught(error, message);
  return false;
}

bool Runtime::enter(Hook which) {
  const v8::HandleScope scope(isolate_);
  return enter(hook(which));
}

void Runtime::drain() { enter(Hook::drain); }

void Runtime::report_uncaught(Value error, v8::Local<v8::Message> message) {
  if (stopping()) return;
  const v8::TryCatch attempt(isolate_);
  std::array<Value, 2> arguments{error, to_js(*this, site_of(*this, message))};
  std::ignore =
      hook(Hook::uncaught)->Call(isolate_, context(), v8::Undefined(isolate_), 2, arguments.data());
  if (!attempt.HasCaught() || attempt.HasTerminated()) return;
  if (!attempt.Exception()->StrictEquals(error)) print_plainly(*this, error);
  print_plainly(*this, attempt.Exception());
  exit(failed_handler_status);
}

}  // namespace gyre::js
