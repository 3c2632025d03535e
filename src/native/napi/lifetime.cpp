// Node-API: handle scopes, references, finalizers, wrapped objects and cleanup hooks.
#include "native/napi/env.hpp"

namespace gyre::napi {

Reference::Reference(Env& env, Value value, std::uint32_t count, Owner owner, Finalizer finalizer)
    : env_(env),
      value_(env.isolate, value),
      finalizer_(finalizer),
      owner_(owner),
      collectable_(!value.IsEmpty() && (value->IsObject() || value->IsSymbol())) {
  env.addons.references.push_front(*this);
  set_count(count);
}

Value Reference::value() const { return value_.Get(env_.isolate); }

void Reference::set_count(std::uint32_t count) {
  count_ = value_.IsEmpty() ? 0 : count;
  if (value_.IsEmpty()) return;
  if (count > 0) {
    value_.ClearWeak();
  } else if (collectable_) {
    const auto gone = [](const v8::WeakCallbackInfo<Reference>& info) {
      info.GetParameter()->collect();
    };
    value_.SetWeak<Reference>(this, gone, v8::WeakCallbackType::kParameter);
  } else {
    value_.Reset();
  }
}

void Reference::enter_object() {
  const Value self = v8::External::New(env_.isolate, this, pointer_tag);
  const auto key = env_.addons.wrap_key.Get(env_.isolate);
  in_object_ = value().As<v8::Object>()->SetPrivate(env_.context(), key, self).FromMaybe(false);
}

// At the runtime's end this is not needed, since nothing can be unwrapped any more.
void Reference::leave_object() {
  if (!std::exchange(in_object_, false) || value_.IsEmpty() || env_.addons.runtime.stopping())
    return;
  const v8::HandleScope scope(env_.isolate);
  const auto key = env_.addons.wrap_key.Get(env_.isolate);
  std::ignore = value().As<v8::Object>()->DeletePrivate(env_.context(), key);
}

void Reference::disarm() {
  finalizer_ = {};
  if (owner_ == Owner::runtime) delete this;
}

void Reference::collect() {
  value_.Reset();
  unlink();
  if (finalizer_.function == nullptr) return disarm();
  env_.addons.queue_finalizer(*this);
}

void Reference::finalize() {
  Env& env = env_;
  const auto [function, data, hint] = finalizer_;
  value_.Reset();
  unlink();
  disarm();
  if (function != nullptr) function(&env, data, hint);
}

namespace {

template <class Scope>
struct HeapScope {
  explicit HeapScope(v8::Isolate* isolate) : scope(isolate) {}
  Scope scope;
  bool escaped = false;
};

template <class Scope, class Handle>
napi_status open_scope(napi_env env, Handle* result) {
  return plain(env, given(result), [&] {
    env->handle_scopes++;
    *result = reinterpret_cast<Handle>(new HeapScope<Scope>(env->isolate));
  });
}

template <class Scope, class Handle>
napi_status close_scope(napi_env env, Handle handle) {
  return plain(env, given(handle), [&] {
    if (env->handle_scopes == 0) return napi_handle_scope_mismatch;
    env->handle_scopes--;
    delete reinterpret_cast<HeapScope<Scope>*>(handle);
    return napi_ok;
  });
}

Reference& reference_of(napi_ref ref) { return *reinterpret_cast<Reference*>(ref); }

// The add-on owns the reference if it asks for it.
Reference& attach(Env& env, Value object, Finalizer finalizer, napi_ref* result) {
  const auto owner = result != nullptr ? Reference::Owner::addon : Reference::Owner::runtime;
  auto* reference = new Reference(env, object, 0, owner, finalizer);
  if (result != nullptr) *result = reinterpret_cast<napi_ref>(reference);
  return *reference;
}

// Null if the object wraps nothing.
Reference* wrapped_by(Env& env, Object object) {
  Value slot;
  if (!object->GetPrivate(env.context(), env.addons.wrap_key.Get(env.isolate)).ToLocal(&slot))
    return nullptr;
  return slot->IsExternal() ? static_cast<Reference*>(slot.As<v8::External>()->Value(pointer_tag))
                            : nullptr;
}

template <class Body>
napi_status on_wrapped(napi_env env, napi_value value, bool valid, Body body) {
  return scripted(env, valid && given(value) && to_local(value)->IsObject(), [&] {
    Reference* reference = wrapped_by(*env, to_local(value).As<v8::Object>());
    if (reference == nullptr) return napi_invalid_arg;
    body(*reference);
    return napi_ok;
  });
}

class CleanupHook final : public Cleanup {
 public:
  CleanupHook(napi_cleanup_hook hook, void* argument) : hook_(hook), argument_(argument) {}

  void clean_up() override {
    hook_(argument_);
    delete this;
  }
  [[nodiscard]] bool is_hook(napi_cleanup_hook hook, void* argument) const override {
    return hook == hook_ && argument == argument_;
  }

 private:
  napi_cleanup_hook hook_;
  void* argument_;
};

// The add-on deletes it, to say that it has finished or is not wanted.
class AsyncCleanupHook final : public Cleanup {
 public:
  AsyncCleanupHook(Addons& addons, napi_async_cleanup_hook hook, void* argument)
      : addons_(addons), hook_(hook), argument_(argument) {}
  ~AsyncCleanupHook() override {
    if (!linked()) addons_.unfinished_cleanups--;
  }

  napi_async_cleanup_hook_handle handle() {
    return reinterpret_cast<napi_async_cleanup_hook_handle>(this);
  }
  void clean_up() override {
    addons_.unfinished_cleanups++;
    hook_(handle(), argument_);
  }

 private:
  Addons& addons_;
  napi_async_cleanup_hook hook_;
  void* argument_;
};

}  // namespace

extern "C" {

napi_status napi_open_handle_scope(napi_env env, napi_handle_scope* result) {
  return open_scope<v8::HandleScope>(env, result);
}

napi_status napi_close_handle_scope(napi_env env, napi_handle_scope scope) {
  return close_scope<v8::HandleScope>(env, scope);
}

napi_status napi_open_escapable_handle_scope(napi_env env, napi_escapable_handle_scope* result) {
  return open_scope<v8::EscapableHandleScope>(env, result);
}

napi_status napi_close_escapable_handle_scope(napi_env env, napi_escapable_handle_scope scope) {
  return close_scope<v8::EscapableHandleScope>(env, scope);
}

napi_status napi_escape_handle(napi_env env, napi_escapable_handle_scope scope, napi_value escapee,
                               napi_value* result) {
  return plain(env, given(scope, escapee, result), [&] {
    auto& open = *reinterpret_cast<HeapScope<v8::EscapableHandleScope>*>(scope);
    if (std::exchange(open.escaped, true)) return napi_escape_called_twice;
    return give(open.scope.Escape(to_local(escapee)), result);
  });
}

napi_status napi_create_reference(napi_env env, napi_value value, std::uint32_t count,
                                  napi_ref* result) {
  return plain(env, given(value, result), [&] {
    const Value held = to_local(value);
    if (env->version < newest_version && !held->IsObject() && !held->IsSymbol())
      return napi_invalid_arg;
    *result = reinterpret_cast<napi_ref>(new Reference(*env, held, count, Reference::Owner::addon));
    return napi_ok;
  });
}

napi_status napi_delete_reference(napi_env env, napi_ref ref) {
  return plain(env, given(ref), [&] {
    reference_of(ref).leave_object();
    delete &reference_of(ref);
  });
}

napi_status napi_reference_ref(napi_env env, napi_ref ref, std::uint32_t* result) {
  return plain(env, given(ref), [&] {
    Reference& reference = reference_of(ref);
    reference.set_count(reference.count() + 1);
    if (result != nullptr) *result = reference.count();
  });
}

napi_status napi_reference_unref(napi_env env, napi_ref ref, std::uint32_t* result) {
  return plain(env, given(ref), [&] {
    Reference& reference = reference_of(ref);
    if (reference.count() == 0) return napi_generic_failure;
    reference.set_count(reference.count() - 1);
    if (result != nullptr) *result = reference.count();
    return napi_ok;
  });
}

napi_status napi_get_reference_value(napi_env env, napi_ref ref, napi_value* result) {
  return plain(env, given(ref, result), [&] { *result = to_napi(reference_of(ref).value()); });
}

napi_status napi_add_finalizer(napi_env env, napi_value object, void* data, napi_finalize finalize,
                               void* hint, napi_ref* result) {
  return plain(env, given(object, finalize) && to_local(object)->IsObject(),
               [&] { attach(*env, to_local(object), {finalize, data, hint}, result); });
}

napi_status node_api_post_finalizer(napi_env env, napi_finalize finalize, void* data, void* hint) {
  return plain(env, given(finalize),
               [&] { attach(*env, {}, {finalize, data, hint}, nullptr).collect(); });
}

napi_status napi_create_external(napi_env env, void* data, napi_finalize finalize, void* hint,
                                 napi_value* result) {
  return scripted(env, given(result), [&] {
    const Value external = v8::External::New(env->isolate, data, pointer_tag);
    if (finalize != nullptr) attach(*env, external, {finalize, data, hint}, nullptr);
    *result = to_napi(external);
  });
}

napi_status napi_get_value_external(napi_env env, napi_value value, void** result) {
  return plain(env, given(value, result) && to_local(value)->IsExternal(),
               [&] { *result = to_local(value).As<v8::External>()->Value(pointer_tag); });
}

napi_status napi_wrap(napi_env env, napi_value value, void* data, napi_finalize finalize,
                      void* hint, napi_ref* result) {
  // A reference that the add-on owns can be deleted only by its finalizer.
  const bool valid =
      given(value) && to_local(value)->IsObject() && (!given(result) || given(finalize));
  return scripted(env, valid, [&] {
    const Object object = to_local(value).As<v8::Object>();
    if (wrapped_by(*env, object) != nullptr) return napi_invalid_arg;
    attach(*env, object, {finalize, data, hint}, result).enter_object();
    return napi_ok;
  });
}

napi_status napi_unwrap(napi_env env, napi_value object, void** result) {
  return on_wrapped(env, object, given(result),
                    [&](Reference& wrapped) { *result = wrapped.data(); });
}

napi_status napi_remove_wrap(napi_env env, napi_value object, void** result) {
  return on_wrapped(env, object, true, [&](Reference& wrapped) {
    if (result != nullptr) *result = wrapped.data();
    wrapped.leave_object();
    wrapped.disarm();
  });
}

napi_status napi_set_instance_data(napi_env env, void* data, napi_finalize finalize, void* hint) {
  return plain(env, true, [&] { env->instance_data = {finalize, data, hint}; });
}

napi_status napi_get_instance_data(napi_env env, void** data) {
  return plain(env, given(data), [&] { *data = env->instance_data.data; });
}

napi_status napi_adjust_external_memory(napi_env env, std::int64_t change, std::int64_t* total) {
  return plain(env, given(total), [&] { *total = env->addons.adjust_memory(change); });
}

napi_status napi_add_env_cleanup_hook(napi_env env, napi_cleanup_hook hook, void* argument) {
  return plain(env, given(hook),
               [&] { env->addons.cleanups.push_front(*new CleanupHook(hook, argument)); });
}

napi_status napi_remove_env_cleanup_hook(napi_env env, napi_cleanup_hook hook, void* argument) {
  return plain(env, given(hook), [&] {
    for (Cleanup& cleanup : env->addons.cleanups) {
      if (!cleanup.is_hook(hook, argument)) continue;
      delete &cleanup;
      return;
    }
  });
}

napi_status napi_add_async_cleanup_hook(napi_env env, napi_async_cleanup_hook hook, void* argument,
                                        napi_async_cleanup_hook_handle* handle) {
  return plain(env, given(hook), [&] {
    auto* cleanup = new AsyncCleanupHook(env->addons, hook, argument);
    env->addons.cleanups.push_front(*cleanup);
    if (handle != nullptr) *handle = cleanup->handle();
  });
}

napi_status napi_remove_async_cleanup_hook(napi_async_cleanup_hook_handle handle) {
  if (handle == nullptr) return napi_invalid_arg;
  delete reinterpret_cast<AsyncCleanupHook*>(handle);
  return napi_ok;
}

}  // extern "C"
}  // namespace gyre::napi
