// A native call that runs in a lane of the pool and answers a Request of lib/internal/request.ts.
#pragma once

#include "engine/convert.hpp"
#include "gyre/pool.hpp"

namespace gyre::js {

class PoolCall;

// A call's place in its runtime's list of those in flight. As a Job it is in the pool's lists too.
struct PoolCallLink : ListNode {
  explicit PoolCallLink(PoolCall& owner) : call(owner) {}
  PoolCall& call;
};

class PoolCall : public Job {
 public:
  PoolCall(Runtime& runtime, v8::Local<v8::Object> request);
  ~PoolCall() override;

  // The call owns itself from here on. A small one runs at once, and still answers from the loop.
  static void submit(std::unique_ptr<PoolCall> call, StandardLane lane, bool small = false);

  [[nodiscard]] Runtime& runtime() const { return runtime_; }
  [[nodiscard]] v8::Local<v8::Object> request() const { return request_.Get(runtime_.isolate()); }

 protected:
  // Converts what run() left, on the loop's thread. What it throws is the request's error.
  virtual Value result() = 0;

 private:
  void complete(bool canceled) noexcept final;

  Runtime& runtime_;
  v8::Global<v8::Object> request_;
  PoolCallLink link_{*this};
};

// The last parameter of an asynchronous function whose answer is a T.
template <class T>
struct Request {
  v8::Local<v8::Object> object;
};

template <class T>
struct Converter<Request<T>> {
  static std::string describe(Typings& typings) {
    return typings.compose("{ settle(error: Error | null, value: %): void }", {js::describe<T>});
  }
  static bool from(Runtime& runtime, Value value, Request<T>& out) {
    return from_js(runtime, value, out.object);
  }
};

// Runs `work` in a lane, for calls that Module::blocking cannot express. It is destroyed on the
// loop's thread.
template <class T, class Work>
void submit(Runtime& runtime, StandardLane lane, Request<T> request, Work work,
            bool small = false) {
  class Call final : public PoolCall {
   public:
    Call(Runtime& runtime, Request<T> request, Work work)
        : PoolCall(runtime, request.object), work_(std::move(work)) {}

   private:
    void run() noexcept override { result_.emplace(work_()); }
    Value result() override { return to_js(runtime(), std::move(*result_)); }
    Work work_;
    std::optional<std::invoke_result_t<Work&>> result_;
  };
  PoolCall::submit(std::make_unique<Call>(runtime, request, std::move(work)), lane, small);
}

}  // namespace gyre::js
