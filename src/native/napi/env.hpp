// Node-API: what an add-on's `napi_env` is, and the frame that every function of the API shares.
#pragma once

#define NAPI_EXPERIMENTAL
#define NODE_API_EXPERIMENTAL_NO_WARNING
#define NODE_API_EXPERIMENTAL_BASIC_ENV_OPT_OUT
#include <node_api.h>
#include <v8-exception.h>
#include <v8-external.h>

#include <bit>
#include <list>
#include <mutex>

#include "engine/runtime.hpp"
#include "gyre/loop.hpp"

namespace gyre::napi {

using Env = napi_env__;
using js::Value;
using Object = v8::Local<v8::Object>;

constexpr int usual_version = 8;  // Of an add-on that does not say.
constexpr int newest_version = 10;
constexpr auto pointer_tag = v8::kExternalPointerTypeTagDefault;

// A napi_value is a local handle, bit for bit, and lasts as long as its handle scope.
inline Value to_local(napi_value value) { return std::bit_cast<Value>(value); }
inline napi_value to_napi(Value value) { return std::bit_cast<napi_value>(value); }
inline Value* to_locals(const napi_value* values) {
  return reinterpret_cast<Value*>(const_cast<napi_value*>(values));
}

struct Finalizer {
  napi_finalize function = nullptr;
  void* data = nullptr;
  void* hint = nullptr;
};

// A napi_ref, or with no owner but the runtime, a finalizer that waits for its value to go.
class Reference final : public ListNode {
 public:
  enum class Owner : std::uint8_t { addon, runtime };

  // Without a value it is finalized by collect(), or when the runtime ends.
  Reference(Env& env, Value value, std::uint32_t count, Owner owner, Finalizer finalizer = {});

  [[nodiscard]] Env& env() const { return env_; }
  [[nodiscard]] Value value() const;
  [[nodiscard]] void* data() const { return finalizer_.data; }
  [[nodiscard]] std::uint32_t count() const { return count_; }
  void set_count(std::uint32_t count);
  // Lets napi_unwrap find it from its object, and no longer.
  void enter_object();
  void leave_object();
  // The finalizer will not be called.
  void disarm();
  // Lets go of the value, and has the loop call the finalizer. The collector may be running.
  void collect();
  // The reference may be gone afterwards.
  void finalize();

 private:
  Env& env_;
  v8::Global<v8::Value> value_;
  Finalizer finalizer_;
  std::uint32_t count_ = 0;
  Owner owner_;
  bool collectable_;
  bool in_object_ = false;
};

// Something to undo when the runtime ends. The newest goes first.
class Cleanup : public ListNode {
 public:
  virtual ~Cleanup() = default;
  // It has left the list, and may delete itself.
  virtual void clean_up() = 0;
  [[nodiscard]] virtual bool is_hook(napi_cleanup_hook /*hook*/, void* /*argument*/) const {
    return false;
  }
};

// V8 frees a buffer's memory on any thread, and may do so after its runtime has ended.
struct FreedMemory {
  std::mutex mutex;
  std::optional<Wakeup> wakeup;  // Empty once the runtime has ended.
  std::vector<Reference*> finalizers;
};

// The members of `hooks` in lib/internal/addons/hooks.ts.
enum class Hook : std::uint8_t {
  make_resource,
  end_resource,
  enter_scope,
  leave_scope,
  pin_memory,
  warn_of_exception,
  ended_by_itself,
  count
};

// What the add-ons of one runtime share.
class Addons final : public js::State {
 public:
  explicit Addons(js::Runtime& runtime);
  ~Addons() override;

  void connect(Object hooks, Object buffer_prototype);
  Env& add_env(int version, std::string url);

  // Empty if it failed, as it does when the stack is full or the runtime is ending.
  Value call(Hook hook, std::initializer_list<Value> arguments = {});
  // A Resource of lib/internal/context, which holds the current async context.
  v8::Global<v8::Value> make_resource(Value type);
  void end_resource(v8::Global<v8::Value>& resource);

  // From a loop callback: runs an add-on's code through the dispatch point. An exception that it
  // leaves is uncaught. Once the runtime is ending it still runs, to free what it holds.
  template <class Steps>
  void dispatch(Env& env, const v8::Global<v8::Value>& resource, Steps steps) {
    const Errand errand{env, &steps, [](void* own) { (*static_cast<Steps*>(own))(); }};
    dispatch(errand, resource);
  }

  void queue_finalizer(Reference& reference);
  std::int64_t adjust_memory(std::int64_t change);

  js::Runtime& runtime;
  v8::Global<v8::Object> buffer_prototype;
  v8::Global<v8::Private> wrap_key;
  v8::Global<v8::Private> tag_key;
  List<Reference> references;  // Those not yet collected, newest first.
  List<Cleanup> cleanups;
  unsigned unfinished_cleanups = 0;
  std::shared_ptr<FreedMemory> freed_memory = std::make_shared<FreedMemory>();

 private:
  struct Errand {
    Env& env;
    void* steps;
    void (*run)(void*);
  };

  void dispatch(const Errand& errand, const v8::Global<v8::Value>& resource);
  static void run_errand(const v8::FunctionCallbackInfo<v8::Value>& info);
  void run_finalizers();
  void take_freed_memory();
  void before_exit() override;
  void run_cleanups();
  void finalize_all();

  std::list<Env> envs_;
  std::array<v8::Global<v8::Function>, std::to_underlying(Hook::count)> hooks_;
  v8::Global<v8::Function> errand_runner_;
  v8::Global<v8::Value> plain_resource_;
  const Errand* errand_ = nullptr;
  List<Reference> collected_;
  Pending finalizers_due_;
  std::int64_t memory_ = 0;
};

}  // namespace gyre::napi

// One add-on, in one runtime.
struct napi_env__ {
  [[nodiscard]] v8::Local<v8::Context> context() const { return addons.runtime.context(); }
  napi_status record(napi_status status) { return last_error.error_code = status; }
  // On the way back to JavaScript: throws what the add-on left pending. True if there was any.
  bool rethrow();

  gyre::napi::Addons& addons;
  v8::Isolate* isolate;
  int version;
  std::string url;
  // It is kept out of V8 until the add-on returns, since the add-on may look at it and clear it.
  v8::Global<v8::Value> exception;
  napi_extended_error_info last_error{};
  gyre::napi::Finalizer instance_data;
  unsigned handle_scopes = 0;
  unsigned callback_scopes = 0;
};

namespace gyre::napi {

template <class... Pointers>
bool given(Pointers... pointers) {
  return ((pointers != nullptr) && ...);
}

// The frame of a function that runs no JavaScript. `body` returns a status, or nothing for napi_ok.
template <class Body>
napi_status plain(napi_env env, bool valid, Body body) {
  if (env == nullptr) return napi_invalid_arg;
  if (!valid) return env->record(napi_invalid_arg);
  if constexpr (std::is_void_v<decltype(body())>) {
    body();
    return env->record(napi_ok);
  } else {
    return env->record(body());
  }
}

// The frame of one that may run JavaScript or throw, and so is refused while an exception is
// pending.
template <class Body>
napi_status scripted(napi_env env, bool valid, Body body) {
  if (env == nullptr) return napi_invalid_arg;
  if (!env->exception.IsEmpty()) return env->record(napi_pending_exception);
  if (env->addons.runtime.stopping()) {
    return env->record(env->version >= newest_version ? napi_cannot_run_js
                                                      : napi_pending_exception);
  }
  const v8::TryCatch attempt(env->isolate);
  const napi_status status = plain(env, valid, body);
  if (attempt.HasCaught() && !attempt.HasTerminated()) {
    env->exception.Reset(env->isolate, attempt.Exception());
  }
  return status;
}

// Hands a value over, to a result that the add-on may have left out.
template <class T>
napi_status give(v8::MaybeLocal<T> maybe, napi_value* result,
                 napi_status failure = napi_pending_exception) {
  v8::Local<T> value;
  if (!maybe.ToLocal(&value)) return failure;
  if (result != nullptr) *result = to_napi(value);
  return napi_ok;
}

template <class T>
napi_status give(v8::Local<T> value, napi_value* result) {
  return give(v8::MaybeLocal<T>(value), result);
}

inline napi_status give(v8::Maybe<bool> maybe, bool* result = nullptr) {
  if (maybe.IsNothing()) return napi_pending_exception;
  if (result != nullptr) *result = maybe.FromJust();
  return napi_ok;
}

inline napi_status test(napi_env env, napi_value value, bool* result,
                        bool (v8::Value::*is)() const) {
  return plain(env, given(value, result), [&] { *result = (*to_local(value)->*is)(); });
}

// `length` may be NAPI_AUTO_LENGTH. Empty past V8's limit.
v8::MaybeLocal<v8::String> make_text(Env& env, const char* utf8,
                                     std::size_t length = NAPI_AUTO_LENGTH,
                                     v8::NewStringType type = v8::NewStringType::kInternalized);

}  // namespace gyre::napi
