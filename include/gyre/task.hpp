// Coroutines on a loop: tasks, groups of them, cancellation, time-outs, and functions on a lane.
//
// Nothing starts until it is awaited, spawned or run, and each is awaited once. A canceled task is
// never destroyed where it stands: what it awaits fails with ECANCELED, as does all that it awaits
// afterwards, and it leaves by its ordinary path for errors.
#pragma once

#include <exception>
#include <type_traits>
#include <utility>

#include "gyre/pool.hpp"
#include "gyre/wait.hpp"

namespace gyre {

template <class T>
class Task;

// A Task, or what one of the library's calls returns for a task to await.
template <class A>
concept Awaitable = std::is_base_of_v<detail::Wait, A>;

template <Awaitable A>
using AwaitResult = decltype(std::declval<A&>().await_resume());

namespace detail {

template <class T>
inline constexpr bool is_result = false;
template <class T>
inline constexpr bool is_result<Result<T>> = true;

// T, made able to fail.
template <class T>
using Fallible = std::conditional_t<is_result<T>, T, Result<T>>;

template <class F>
Fallible<std::invoke_result_t<F&>> fallible(F& function) {
  if constexpr (std::is_void_v<std::invoke_result_t<F&>>) {
    function();
    return {};
  } else {
    return function();
  }
}

class PromiseBase {
 public:
  struct Return : std::suspend_always {
    [[nodiscard]] std::coroutine_handle<> await_suspend(
        std::coroutine_handle<> /*self*/) const noexcept {
      return caller;
    }
    std::coroutine_handle<> caller;
  };

  std::suspend_always initial_suspend() noexcept { return {}; }
  Return final_suspend() noexcept { return {{}, caller_}; }
  void unhandled_exception() noexcept { exception_ = std::current_exception(); }

  [[nodiscard]] Scope& scope() const { return *scope_; }
  [[nodiscard]] bool started() const { return scope_ != nullptr; }
  bool begin(Scope& scope, std::coroutine_handle<> self, std::coroutine_handle<> caller);

 protected:
  void rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  Scope* scope_ = nullptr;
  std::coroutine_handle<> caller_ = std::noop_coroutine();
  std::exception_ptr exception_;
};

template <class T>
class Promise : public PromiseBase {
 public:
  void return_value(T value) { value_.emplace(std::move(value)); }
  T take() {
    rethrow();
    return std::move(*value_);
  }

 private:
  std::optional<T> value_;
};

template <>
class Promise<void> : public PromiseBase {
 public:
  void return_void() {}
  void take() const { rethrow(); }
};

}  // namespace detail

// The result of a coroutine, and the owner of its frame. An exception goes to whoever awaits it.
// Take arguments by value, and capture nothing in a lambda: the frame outlives the call.
template <class T = void>
class [[nodiscard]] Task final : public detail::Wait {
 public:
  struct promise_type : detail::Promise<T> {
    Task get_return_object() { return Task(Frame::from_promise(*this)); }
  };

  Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  ~Task() {
    if (!frame_) return;
    if (frame_.promise().started() && !frame_.done()) {
      detail::misuse("a Task was destroyed while it was running");
    }
    frame_.destroy();
  }

  bool begin(detail::Scope& scope, std::coroutine_handle<> caller) override {
    if (!frame_) detail::misuse("a Task was awaited after it was moved");
    return frame_.promise().begin(scope, frame_, caller);
  }
  T await_resume() { return frame_.promise().take(); }

 private:
  using Frame = std::coroutine_handle<promise_type>;

  explicit Task(Frame frame) : frame_(frame) {}

  Frame frame_;
};

namespace detail {

class Sleep final : public WaitFor<void> {
 public:
  explicit Sleep(Duration delay) : WaitFor("sleep"), delay_(delay) {}
  explicit Sleep(Instant deadline) : WaitFor("sleep"), deadline_(deadline) {}

 private:
  bool start() override;
  void withdraw() override { scope().strand.timer.stop(); }
  void ring();

  Duration delay_{};
  std::optional<Instant> deadline_;
};

class ThisLoop final : public Wait {
 public:
  bool begin(Scope& scope, std::coroutine_handle<> coroutine) override {
    enter(scope, coroutine);
    return false;
  }
  [[nodiscard]] Loop& await_resume() const { return loop(); }
};

// Runs another wait in a scope of its own.
class Enclosure : public Wait {
 public:
  // With no limit, it is a shield.
  explicit Enclosure(std::optional<Duration> limit) : limit_(limit) {}
  Enclosure(Enclosure&&) noexcept = default;

  void cancel() override { inner_scope_->cancel(); }

 protected:
  ~Enclosure() = default;

  bool enclose(Wait& inner, Scope& outer, std::coroutine_handle<> coroutine);
  // True if the limit has canceled the inner wait, and nothing outside has.
  bool leave();

 private:
  void expire();

  std::optional<Duration> limit_;
  Pinned<Scope> inner_scope_;
  Pinned<Timer> timer_;
  bool expired_ = false;
};

template <class A>
class [[nodiscard]] Timeout final : public Enclosure {
 public:
  Timeout(Duration limit, A inner) : Enclosure(limit), inner_(std::move(inner)) {}

  bool begin(Scope& scope, std::coroutine_handle<> coroutine) override {
    return enclose(inner_, scope, coroutine);
  }
  Fallible<AwaitResult<A>> await_resume() {
    const bool expired = leave();
    auto take = [this] { return inner_.await_resume(); };
    auto result = fallible(take);
    if constexpr (is_result<AwaitResult<A>>) {
      if (expired && !result && result.error() == Errc::ecanceled) {
        result.error().code = Errc::etimedout;
      }
    } else if (expired) {
      return fail(Errc::etimedout, "timeout");
    }
    return result;
  }

 private:
  A inner_;
};

template <class A>
class [[nodiscard]] Shield final : public Enclosure {
 public:
  explicit Shield(A inner) : Enclosure(std::nullopt), inner_(std::move(inner)) {}

  bool begin(Scope& scope, std::coroutine_handle<> coroutine) override {
    return enclose(inner_, scope, coroutine);
  }
  AwaitResult<A> await_resume() { return inner_.await_resume(); }

 private:
  A inner_;
};

class LaneWait : public Wait {
 public:
  explicit LaneWait(Lane& lane) : lane_(&lane) {}
  explicit LaneWait(StandardLane lane) : standard_(lane) {}
  LaneWait(LaneWait&&) noexcept = default;

  void cancel() override { loop().cancel(*job_); }

 protected:
  ~LaneWait() = default;

  std::exception_ptr exception_;

 private:
  struct Call final : Job {
    explicit Call(LaneWait& wait) : owner(wait) {}
    void run() noexcept override;
    void complete(bool /*canceled*/) noexcept override { owner.finish(); }
    LaneWait& owner;
  };

  virtual void call() = 0;
  bool start() override;

  Lane* lane_ = nullptr;
  StandardLane standard_ = StandardLane::fs;
  Pinned<Call> job_;
};

template <class F>
class [[nodiscard]] OnLane final : public LaneWait {
 public:
  template <class Where>
  OnLane(Where& lane, F function) : LaneWait(lane), function_(std::move(function)) {}

  auto await_resume() {
    if (exception_) std::rethrow_exception(exception_);
    return result_ ? std::move(*result_) : Value(fail(Errc::ecanceled, "run_on"));
  }

 private:
  using Value = Fallible<std::invoke_result_t<F&>>;

  void call() override { result_.emplace(fallible(function_)); }

  F function_;
  std::optional<Value> result_;
};

}  // namespace detail

// Each gives a Result<void>. Even a delay of zero lets the rest of the loop run.
inline detail::Sleep sleep_for(Duration delay) { return detail::Sleep(delay); }
inline detail::Sleep sleep_until(Instant deadline) { return detail::Sleep(deadline); }

// `Loop& loop = co_await this_loop();` It never waits.
inline detail::ThisLoop this_loop() { return {}; }

// Cancels `work` after that long, waits for it to end, and turns its ECANCELED into ETIMEDOUT. A
// Result that it gives all the same is kept, so nothing read or accepted is lost. Work that gives
// no Result gets one, which is ETIMEDOUT whenever the time ran out.
template <Awaitable A>
detail::Timeout<A> timeout(Duration limit, A work) {
  return {limit, std::move(work)};
}

// Lets `work` finish though the task is canceled, as its farewell or clean-up must.
template <Awaitable A>
detail::Shield<A> shield(A work) {
  return detail::Shield<A>(std::move(work));
}

// Calls `function` on one of the lane's threads, and gives its value as a Result. A cancellation
// takes it off the queue, or else waits for it, so it may refer to the task's variables.
template <class F>
detail::OnLane<F> run_on(Lane& lane, F function) {
  return {lane, std::move(function)};
}
// The same on a lane of Loop::pool().
template <class F>
detail::OnLane<F> run_on(StandardLane lane, F function) {
  return {lane, std::move(function)};
}

// What a task's failure means for the others of its group.
enum class OnFailure : std::uint8_t { carry_on, cancel_others };

// Tasks that run side by side. A destructor cannot wait, so all must have ended before it.
class TaskGroup {
 public:
  class Join final : public detail::Wait {
   public:
    bool begin(detail::Scope& scope, std::coroutine_handle<> coroutine) override;
    void cancel() override { group_.cancel(); }
    Result<void> await_resume();

   private:
    friend class TaskGroup;
    Join(TaskGroup& group, bool canceling) : group_(group), canceling_(canceling) {}

    TaskGroup& group_;
    bool canceling_;
  };

  explicit TaskGroup(Loop& loop, OnFailure policy = OnFailure::carry_on)
      : loop_(loop), policy_(policy) {}
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;
  ~TaskGroup();

  // Starts it in the next pending phase. Its value is dropped, but a failed Result or an exception
  // is a failure.
  template <Awaitable A>
  void spawn(A work) {
    launch(attend(std::move(work)));
  }
  // Cancels its tasks, and those spawned before the next join ends. A callback may call it too.
  void cancel();
  // Of the tasks that have not ended.
  [[nodiscard]] std::size_t size() const { return size_; }

  // Waits for every task, even if canceled itself: then it cancels them, and gives ECANCELED.
  // Otherwise it gives, or throws, the first failure that no cancellation caused. The group is as
  // new afterwards.
  Join join() { return {*this, false}; }
  Join cancel_and_join() { return {*this, true}; }

 private:
  struct Member : ListNode {
    explicit Member(TaskGroup& owner) : group(owner), strand(owner.loop_) {}
    TaskGroup& group;
    detail::Strand strand;
    detail::Scope scope{strand};
  };

  // A coroutine that owns itself, and is its group's member for as long as its frame lasts.
  struct Attendant {
    struct promise_type : Member {
      template <class... Arguments>
      explicit promise_type(TaskGroup& owner, Arguments&... /*unused*/) : Member(owner) {}
      ~promise_type() { group.dismiss(*this); }

      Attendant get_return_object() { return {*this}; }
      std::suspend_always initial_suspend() noexcept { return {}; }
      std::suspend_never final_suspend() noexcept { return {}; }
      void return_value(Result<void> result) { group.record(result); }
      void unhandled_exception() noexcept { group.record(std::current_exception()); }
      detail::Scope& scope() { return Member::scope; }
    };
    promise_type& promise;
  };

  template <class A>
  Attendant attend(A given) {
    A work = std::move(given);  // A parameter would outlive the promise, and so the membership.
    if constexpr (detail::is_result<AwaitResult<A>>) {
      const auto result = co_await work;
      if (!result) co_return std::unexpected(result.error());
    } else {
      co_await work;
    }
    co_return Result<void>();
  }

  void launch(Attendant attendant);
  void record(Result<void> result);
  void record(std::exception_ptr exception);
  void dismiss(Member& member);

  Loop& loop_;
  OnFailure policy_;
  bool canceled_ = false;
  std::size_t size_ = 0;
  List<Member> members_;
  Join* joiner_ = nullptr;
  Result<void> outcome_;
  std::exception_ptr exception_;
};

namespace detail {

// Runs the loop until `work` has ended.
void drive(Loop& loop, Wait& work, Callback<> collect);

}  // namespace detail

// If the loop is stopped first, or has nothing left that could wake the task, it cancels the task
// and runs on until that has ended. Other handles and tasks stay as they are.
template <class A>
auto Loop::run(A task) {
  static_assert(Awaitable<A>, "Loop::run() takes a gyre::Task");
  using Value = AwaitResult<A>;
  if constexpr (std::is_void_v<Value>) {
    auto collect = [&] { task.await_resume(); };
    detail::drive(*this, task, collect);
  } else {
    std::optional<Value> value;
    auto collect = [&] { value.emplace(task.await_resume()); };
    detail::drive(*this, task, collect);
    return std::move(*value);
  }
}

}  // namespace gyre
