// Async work, thread-safe functions and async contexts.
#define NAPI_VERSION 10
#include <atomic>
#include <thread>
#include <vector>

#include "addon.hpp"

namespace addon {
namespace {

std::atomic<bool> gate_is_open = true;

napi_value set_gate(const Call& call) {
  gate_is_open = call.integer(0) != 0;
  gate_is_open.notify_all();
  return nullptr;
}

struct Square {
  std::int64_t value = 0;
  napi_deferred deferred = nullptr;
  napi_async_work work = nullptr;
};

// square(n, cancel) waits for the gate on a thread of the pool, and gives a promise.
napi_value square(const Call& call) {
  const auto execute = [](napi_env, void* own) {
    gate_is_open.wait(false);
    static_cast<Square*>(own)->value *= static_cast<Square*>(own)->value;
  };
  const auto complete = [](napi_env env, napi_status status, void* own) {
    const auto* job = static_cast<Square*>(own);
    if (status == napi_cancelled) {
      napi_reject_deferred(env, job->deferred, string(env, "cancelled"));
    } else {
      napi_resolve_deferred(env, job->deferred, number(env, static_cast<double>(job->value)));
    }
    if (job->value == 1) napi_throw_error(env, nullptr, "thrown on completion");
    napi_delete_async_work(env, job->work);
    delete job;
  };
  auto* job = new Square{call.integer(0)};
  napi_value promise = nullptr;
  napi_create_promise(call.env, &job->deferred, &promise);
  napi_create_async_work(call.env, nullptr, string(call.env, "SQUARE"), execute, complete, job,
                         &job->work);
  napi_queue_async_work(call.env, job->work);
  if (call.integer(1) != 0) napi_cancel_async_work(call.env, job->work);
  return promise;
}

struct Stream {
  std::vector<std::thread> threads;
  std::atomic<int> accepted = 0;
  napi_deferred deferred = nullptr;
  napi_threadsafe_function function = nullptr;
};

// A listener that returns true aborts the stream.
void deliver(napi_env env, napi_value listener, void* context, void* data) {
  if (env == nullptr) return;
  const auto& stream = *static_cast<Stream*>(context);
  napi_value value = number(env, static_cast<double>(reinterpret_cast<std::intptr_t>(data)));
  napi_value answer = nullptr;
  bool abort = false;
  if (napi_call_function(env, listener, listener, 1, &value, &answer) != napi_ok) return;
  napi_get_value_bool(env, answer, &abort);
  if (abort && napi_acquire_threadsafe_function(stream.function) == napi_ok) {
    napi_release_threadsafe_function(stream.function, napi_tsfn_abort);
  }
}

// stream(listener, threads, count, capacity, unref): each thread sends `count` numbers of its own.
// The promise gives how many were accepted.
napi_value stream(const Call& call) {
  const auto finish = [](napi_env env, void* own, void*) {
    auto* ended = static_cast<Stream*>(own);
    for (std::thread& thread : ended->threads) thread.join();
    napi_resolve_deferred(env, ended->deferred, number(env, ended->accepted));
    delete ended;
  };
  auto* own = new Stream;
  const std::int64_t count = call.integer(2);
  napi_value promise = nullptr;
  napi_create_promise(call.env, &own->deferred, &promise);
  napi_create_threadsafe_function(call.env, call[0], nullptr, string(call.env, "STREAM"),
                                  call.integer(3), call.integer(1), own, finish, own, deliver,
                                  &own->function);
  if (call.integer(4) != 0) napi_unref_threadsafe_function(call.env, own->function);
  for (std::int64_t index = 0; index < call.integer(1); index++) {
    own->threads.emplace_back([=] {
      for (std::int64_t value = index * count; value < (index + 1) * count; value++) {
        if (napi_call_threadsafe_function(own->function, reinterpret_cast<void*>(value),
                                          napi_tsfn_blocking) != napi_ok)
          return;
        own->accepted++;
      }
      napi_release_threadsafe_function(own->function, napi_tsfn_release);
    });
  }
  return promise;
}

// Calls a function with room for two calls three times, from this thread. Gives the statuses.
napi_value overfill(const Call& call) {
  napi_threadsafe_function function = nullptr;
  napi_create_threadsafe_function(call.env, call[0], nullptr, string(call.env, "OVERFILL"), 2, 1,
                                  nullptr, nullptr, nullptr, nullptr, &function);
  std::array<napi_value, 3> statuses{};
  for (napi_value& status : statuses) {
    status =
        number(call.env, napi_call_threadsafe_function(function, nullptr, napi_tsfn_nonblocking));
  }
  napi_release_threadsafe_function(function, napi_tsfn_release);
  return array(call.env, statuses);
}

napi_value capture(const Call& call) {
  napi_async_context context = nullptr;
  napi_value result = nullptr;
  napi_async_init(call.env, nullptr, string(call.env, "CAPTURED"), &context);
  napi_create_external(call.env, context, nullptr, nullptr, &result);
  return result;
}

// Calls a function in a context from capture(), once.
napi_value call_in(const Call& call) {
  void* context = nullptr;
  napi_value result = nullptr;
  napi_get_value_external(call.env, call[0], &context);
  napi_make_callback(call.env, static_cast<napi_async_context>(context), call[1], call[1], 0,
                     nullptr, &result);
  napi_async_destroy(call.env, static_cast<napi_async_context>(context));
  return result;
}

}  // namespace

NAPI_MODULE_INIT() {
  expose<set_gate>(env, exports, "setGate");
  expose<square>(env, exports, "square");
  expose<stream>(env, exports, "stream");
  expose<overfill>(env, exports, "overfill");
  expose<capture>(env, exports, "capture");
  expose<call_in>(env, exports, "callIn");
  return exports;
}

}  // namespace addon
