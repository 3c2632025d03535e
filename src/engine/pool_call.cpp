#include "engine/pool_call.hpp"

#include <v8-exception.h>

#include "gyre/loop.hpp"

namespace gyre::js {

PoolCall::PoolCall(Runtime& runtime, v8::Local<v8::Object> request)
    : runtime_(runtime), request_(runtime.isolate(), request) {
  runtime.pool_calls().push_back(link_);
}

PoolCall::~PoolCall() { runtime_.pool_calls().remove(link_); }

void PoolCall::submit(std::unique_ptr<PoolCall> call, StandardLane lane, bool small) {
  Runtime& runtime = call->runtime_;
  // In Node's one queue a small job waits its turn like any other.
  if (small && runtime.pool().mode() == PoolMode::lanes) {
    runtime.loop().run_inline(runtime.pool().lane(lane), *call.release());
  } else {
    runtime.loop().submit(runtime.pool().lane(lane), *call.release());
  }
}

void PoolCall::complete(bool canceled) noexcept {
  std::unique_ptr<PoolCall> self(this);
  if (canceled || runtime_.stopping()) return;
  Runtime& runtime = runtime_;
  v8::Isolate* isolate = runtime.isolate();
  const v8::HandleScope scope(isolate);
  std::array<Value, 2> answer;
  {
    const v8::TryCatch attempt(isolate);
    answer = {v8::Null(isolate), result()};
    if (attempt.HasTerminated()) return;
    if (attempt.HasCaught()) answer = {attempt.Exception(), v8::Undefined(isolate)};
  }
  auto answered = request();
  self.reset();  // The callback must find its buffers and receiver free for the next call.
  runtime.dispatch(answered, runtime.hook(Hook::settle), answer);
}

}  // namespace gyre::js
