// Node-API: work in the pool, calls from other threads, and async contexts.
#include <condition_variable>
#include <deque>
#include <thread>

#include "gyre/pool.hpp"
#include "native/napi/env.hpp"

namespace gyre::napi {
namespace {

// A process has one pool. Add-ons wait for disks and databases as often as they compute, so their
// lane grows when its threads are stuck.
Lane& addon_lane(Pool& pool) {
  static Lane& lane = pool.add_lane({.name = "addon", .kind = LaneKind::blocking});
  return lane;
}

class Work final : public Job {
 public:
  Work(Env& env, Value name, napi_async_execute_callback execute,
       napi_async_complete_callback complete, void* data)
      : env_(env),
        resource_(env.addons.make_resource(name)),
        execute_(execute),
        complete_(complete),
        data_(data) {}

  napi_status queue() {
    if (std::exchange(queued_, true)) return napi_generic_failure;
    js::Runtime& runtime = env_.addons.runtime;
    runtime.loop().submit(addon_lane(runtime.pool()), *this);
    return napi_ok;
  }

  napi_status cancel() {
    return queued_ && env_.addons.runtime.loop().cancel(*this) ? napi_ok : napi_generic_failure;
  }

  // Work that the pool still holds goes when it comes back, and calls nothing.
  void release() {
    released_ = true;
    if (queued_ || completing_) return;
    env_.addons.end_resource(resource_);
    delete this;
  }

 private:
  void run() noexcept override { execute_(&env_, data_); }

  void complete(bool canceled) noexcept override {
    queued_ = false;
    if (!released_ && complete_ != nullptr) {
      completing_ = true;
      env_.addons.dispatch(env_, resource_,
                           [&] { complete_(&env_, canceled ? napi_cancelled : napi_ok, data_); });
      completing_ = false;
    }
    if (released_) release();
  }

  Env& env_;
  v8::Global<v8::Value> resource_;
  napi_async_execute_callback execute_;
  napi_async_complete_callback complete_;
  void* data_;
  bool queued_ = false;
  bool completing_ = false;
  bool released_ = false;
};

Work& work_of(napi_async_work work) { return *reinterpret_cast<Work*>(work); }

// A thread-safe function. It is freed once the loop has finished with it and every thread has let
// go, so a thread that outlasts the runtime is only told that it is closing.
class Bridge final : public Cleanup {
 public:
  struct Plan {
    Value function;
    Value name;
    std::size_t capacity;  // 0 for no limit.
    std::size_t threads;
    Finalizer finalizer;  // Its hint is the context.
    napi_threadsafe_function_call_js call_js;
  };

  Bridge(Env& env, const Plan& plan)
      : env_(env),
        function_(env.isolate, plan.function),
        resource_(env.addons.make_resource(plan.name)),
        finalizer_(plan.finalizer),
        call_js_(plan.call_js),
        capacity_(plan.capacity),
        threads_(plan.threads),
        wakeup_(std::in_place, env.addons.runtime.loop(), bind<&Bridge::serve>(this)) {
    env.addons.cleanups.push_front(*this);
    set_referenced(true);
  }

  [[nodiscard]] void* context() const { return finalizer_.hint; }

  napi_status call(void* data, bool blocking) {
    std::unique_lock lock(mutex_);
    const auto has_room = [this] {
      return closing_ || capacity_ == 0 || queue_.size() < capacity_;
    };
    if (!has_room()) {
      if (!blocking) return napi_queue_full;
      if (std::this_thread::get_id() == loop_thread_) return napi_would_deadlock;
      room_.wait(lock, has_room);
    }
    if (closing_) {
      // Being told so ends a thread's use of it.
      if (threads_ == 0) return napi_invalid_arg;
      threads_--;
      free_if_unused(std::move(lock));
      return napi_closing;
    }
    queue_.push_back(data);
    wakeup_->send();
    return napi_ok;
  }

  napi_status acquire() {
    const std::scoped_lock lock(mutex_);
    if (closing_) return napi_closing;
    threads_++;
    return napi_ok;
  }

  napi_status release(bool abort) {
    std::unique_lock lock(mutex_);
    if (threads_ == 0) return napi_invalid_arg;
    threads_--;
    if (abort) close();
    if (wakeup_ && (abort || threads_ == 0)) wakeup_->send();
    free_if_unused(std::move(lock));
    return napi_ok;
  }

  void set_referenced(bool referenced) {
    if (!wakeup_ || std::exchange(referenced_, referenced) == referenced) return;
    referenced ? wakeup_->ref() : wakeup_->unref();
    wakeup_->loop().count_outside("an add-on's thread", referenced ? 1 : -1);
  }

 private:
  // So that a thread which never stops calling cannot starve the loop.
  static constexpr int calls_per_turn = 1000;

  void close() {
    closing_ = true;
    room_.notify_all();
  }

  void free_if_unused(std::unique_lock<std::mutex> lock) {
    if (threads_ > 0 || wakeup_) return;
    lock.unlock();
    delete this;
  }

  void serve() {
    for (int count = 0; count < calls_per_turn; count++) {
      std::unique_lock lock(mutex_);
      if (closing_ || (queue_.empty() && threads_ == 0)) {
        close();
        lock.unlock();
        return clean_up();
      }
      if (queue_.empty()) return;
      void* data = queue_.front();
      queue_.pop_front();
      room_.notify_one();
      lock.unlock();
      env_.addons.dispatch(env_, resource_, [&] { deliver(data); });
    }
    wakeup_->send();
  }

  void deliver(void* data) {
    napi_value function = to_napi(function_.Get(env_.isolate));
    if (call_js_ != nullptr) {
      call_js_(&env_, function, context(), data);
    } else {
      napi_call_function(&env_, to_napi(v8::Undefined(env_.isolate)), function, 0, nullptr,
                         nullptr);
    }
    if (env_.exception.IsEmpty() || env_.version >= newest_version) return;
    // Older add-ons were written for a Node that dropped it.
    env_.exception.Reset();
    env_.addons.call(Hook::warn_of_exception);
  }

  void clean_up() override {
    unlink();
    std::unique_lock lock(mutex_);
    close();
    const std::deque<void*> undelivered = std::move(queue_);
    lock.unlock();
    env_.addons.dispatch(env_, resource_, [&] {
      // With no env, the add-on only frees each.
      for (void* data : undelivered) {
        if (call_js_ != nullptr) call_js_(nullptr, nullptr, context(), data);
      }
      if (finalizer_.function != nullptr) finalizer_.function(&env_, finalizer_.data, context());
    });
    env_.addons.end_resource(resource_);
    function_.Reset();
    set_referenced(false);
    lock.lock();
    wakeup_.reset();
    free_if_unused(std::move(lock));
  }

  Env& env_;
  const std::thread::id loop_thread_ = std::this_thread::get_id();
  v8::Global<v8::Value> function_;
  v8::Global<v8::Value> resource_;
  const Finalizer finalizer_;
  const napi_threadsafe_function_call_js call_js_;
  const std::size_t capacity_;
  bool referenced_ = false;

  std::mutex mutex_;  // Guards what follows.
  std::condition_variable room_;
  std::deque<void*> queue_;
  std::size_t threads_;
  bool closing_ = false;
  std::optional<Wakeup> wakeup_;  // Empty once the loop has finished with it.
};

Bridge& bridge_of(napi_threadsafe_function function) {
  return *reinterpret_cast<Bridge*>(function);
}

using AsyncContext = v8::Global<v8::Value>;

struct CallbackScope {
  v8::Global<v8::Value> resource;  // Empty if no context was given.
  v8::Global<v8::Value> outer;
};

}  // namespace

extern "C" {

napi_status napi_create_async_work(napi_env env, napi_value /*resource*/, napi_value name,
                                   napi_async_execute_callback execute,
                                   napi_async_complete_callback complete, void* data,
                                   napi_async_work* result) {
  return plain(env, given(name, execute, result), [&] {
    *result =
        reinterpret_cast<napi_async_work>(new Work(*env, to_local(name), execute, complete, data));
  });
}

napi_status napi_delete_async_work(napi_env env, napi_async_work work) {
  return plain(env, given(work), [&] { work_of(work).release(); });
}

napi_status napi_queue_async_work(napi_env env, napi_async_work work) {
  return plain(env, given(work), [&] { return work_of(work).queue(); });
}

napi_status napi_cancel_async_work(napi_env env, napi_async_work work) {
  return plain(env, given(work), [&] { return work_of(work).cancel(); });
}

napi_status napi_create_threadsafe_function(napi_env env, napi_value function,
                                            napi_value /*resource*/, napi_value name,
                                            std::size_t capacity, std::size_t threads, void* data,
                                            napi_finalize finalize, void* context,
                                            napi_threadsafe_function_call_js call_js,
                                            napi_threadsafe_function* result) {
  const bool callable = given(function) ? to_local(function)->IsFunction() : given(call_js);
  return plain(env, callable && given(name, result) && threads > 0, [&] {
    const Bridge::Plan plan{to_local(function),        to_local(name), capacity, threads,
                            {finalize, data, context}, call_js};
    *result = reinterpret_cast<napi_threadsafe_function>(new Bridge(*env, plan));
  });
}

napi_status napi_get_threadsafe_function_context(napi_threadsafe_function function, void** result) {
  if (!given(function, result)) return napi_invalid_arg;
  *result = bridge_of(function).context();
  return napi_ok;
}

napi_status napi_call_threadsafe_function(napi_threadsafe_function function, void* data,
                                          napi_threadsafe_function_call_mode mode) {
  return given(function) ? bridge_of(function).call(data, mode == napi_tsfn_blocking)
                         : napi_invalid_arg;
}

napi_status napi_acquire_threadsafe_function(napi_threadsafe_function function) {
  return given(function) ? bridge_of(function).acquire() : napi_invalid_arg;
}

napi_status napi_release_threadsafe_function(napi_threadsafe_function function,
                                             napi_threadsafe_function_release_mode mode) {
  return given(function) ? bridge_of(function).release(mode == napi_tsfn_abort) : napi_invalid_arg;
}

napi_status napi_ref_threadsafe_function(napi_env env, napi_threadsafe_function function) {
  return plain(env, given(function), [&] { bridge_of(function).set_referenced(true); });
}

napi_status napi_unref_threadsafe_function(napi_env env, napi_threadsafe_function function) {
  return plain(env, given(function), [&] { bridge_of(function).set_referenced(false); });
}

napi_status napi_async_init(napi_env env, napi_value /*resource*/, napi_value name,
                            napi_async_context* result) {
  return plain(env, given(name, result), [&] {
    *result = reinterpret_cast<napi_async_context>(
        new AsyncContext(env->addons.make_resource(to_local(name))));
  });
}

napi_status napi_async_destroy(napi_env env, napi_async_context context) {
  return plain(env, given(context), [&] {
    const std::unique_ptr<AsyncContext> resource(reinterpret_cast<AsyncContext*>(context));
    env->addons.end_resource(*resource);
  });
}

// An add-on's code always runs within a dispatch, so closing a scope never has to drain.
napi_status napi_open_callback_scope(napi_env env, napi_value /*resource*/,
                                     napi_async_context context, napi_callback_scope* result) {
  return plain(env, given(result), [&] {
    auto* scope = new CallbackScope;
    if (given(context)) {
      const Value resource = reinterpret_cast<AsyncContext*>(context)->Get(env->isolate);
      scope->resource.Reset(env->isolate, resource);
      scope->outer.Reset(env->isolate, env->addons.call(Hook::enter_scope, {resource}));
    }
    env->callback_scopes++;
    *result = reinterpret_cast<napi_callback_scope>(scope);
  });
}

napi_status napi_close_callback_scope(napi_env env, napi_callback_scope handle) {
  return plain(env, given(handle), [&] {
    if (env->callback_scopes == 0) return napi_callback_scope_mismatch;
    env->callback_scopes--;
    const std::unique_ptr<CallbackScope> scope(reinterpret_cast<CallbackScope*>(handle));
    if (!scope->outer.IsEmpty()) {
      env->addons.call(Hook::leave_scope,
                       {scope->resource.Get(env->isolate), scope->outer.Get(env->isolate)});
    }
    return napi_ok;
  });
}

napi_status napi_make_callback(napi_env env, napi_async_context context, napi_value receiver,
                               napi_value function, std::size_t count, const napi_value* arguments,
                               napi_value* result) {
  napi_value object = nullptr;
  napi_callback_scope scope = nullptr;
  if (const auto status = napi_coerce_to_object(env, receiver, &object); status != napi_ok)
    return status;
  napi_open_callback_scope(env, nullptr, context, &scope);
  const napi_status status = napi_call_function(env, object, function, count, arguments, result);
  napi_close_callback_scope(env, scope);
  return env->record(status);
}

// It throws nothing, since add-ons ask in passing and go on without an answer.
napi_status napi_get_uv_event_loop(napi_env env, uv_loop_s** loop) {
  return plain(env, given(loop), [&] {
    *loop = nullptr;
    return napi_generic_failure;
  });
}

}  // extern "C"
}  // namespace gyre::napi
