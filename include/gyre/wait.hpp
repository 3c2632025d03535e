// What a task awaits, and how a cancellation finds it. A program needs none of this by name.
#pragma once

#include <coroutine>
#include <optional>

#include "gyre/loop.hpp"

namespace gyre::detail {

class Wait;

// A chain of coroutines, each awaiting the next. Only the last can be waiting for the loop, so one
// timer and one place in the pending queue serve them all.
class Strand final : public Handle {
 public:
  explicit Strand(Loop& loop) : Handle(loop), timer(loop, bind<&Strand::on_timer>(this)) {}

  // In the next pending phase.
  void resume_soon(std::coroutine_handle<> coroutine);
  void resume_now(std::coroutine_handle<> coroutine);
  // For an await that had no need to wait. False once the strand has had its share of the loop.
  bool may_go_on() { return ++streak_ < max_streak; }

  Timer timer;
  Callback<> alarm;  // The timer's.

 private:
  static constexpr unsigned max_streak = 64;

  void on_turn() override { resume_now(next_); }
  void on_timer() { alarm(); }

  std::coroutine_handle<> next_;
  unsigned streak_ = 0;
};

// The part of a strand that is canceled as one: all of it, or what is inside a timeout().
class Scope {
 public:
  explicit Scope(Strand& owner) : strand(owner) {}

  // It lasts. Nothing is resumed from inside this call.
  void cancel();

  Strand& strand;
  Wait* waiting = nullptr;
  bool canceled = false;
};

// Holds what cannot move in a Wait, which can until it is awaited.
template <class T>
struct Pinned : std::optional<T> {
  Pinned() {}  // NOLINT(modernize-use-equals-default): that would zero the storage.
  Pinned(Pinned&& other) noexcept : std::optional<T>() { GYRE_CHECK(!other.has_value()); }
};

// The base of all that can be awaited. It lives in the frame of the coroutine that awaits it, and
// does nothing until then.
class [[nodiscard]] Wait : public ListNode {  // Listed by what it waits on.
 public:
  Wait() = default;
  Wait(Wait&& other) noexcept { GYRE_CHECK(other.scope_ == nullptr); }

  bool await_ready() const noexcept { return false; }
  template <class Promise>
  bool await_suspend(std::coroutine_handle<Promise> coroutine) {
    return begin(coroutine.promise().scope(), coroutine);
  }

  // True if the coroutine will be resumed later, and false if it goes on at once.
  virtual bool begin(Scope& scope, std::coroutine_handle<> coroutine);
  // Only asks: the wait still ends by itself, with ECANCELED or with the result that won the race.
  virtual void cancel();

 protected:
  ~Wait() = default;

  // Not called in a canceled scope. True if that has finished it.
  virtual bool start() { return true; }
  // Undoes start(), for cancel().
  virtual void withdraw() {}

  // From a callback of the loop's. The wait may be gone when it returns.
  void finish();
  // From anywhere else.
  void finish_soon();

  // For a begin() of its own.
  void enter(Scope& scope, std::coroutine_handle<> coroutine);
  [[nodiscard]] Scope& scope() const { return *scope_; }
  [[nodiscard]] Loop& loop() const { return scope_->strand.loop(); }

 private:
  Scope* scope_ = nullptr;
  std::coroutine_handle<> coroutine_;
};

// A wait that gives ECANCELED unless it has found something better.
template <class T>
class [[nodiscard]] WaitFor : public Wait {
 public:
  Result<T> await_resume() { return std::move(result_); }

 protected:
  explicit WaitFor(const char* syscall) : result_(fail(Errc::ecanceled, syscall)) {}
  WaitFor(WaitFor&&) noexcept = default;
  ~WaitFor() = default;

  // For start(): `return give(result);`
  bool give(Result<T> result) {
    result_ = std::move(result);
    return true;
  }
  bool refuse(Errc code) {
    result_.error().code = code;
    return true;
  }

  Result<T> result_;
};

// The waits on one thing. They are canceled when it goes.
class Waiters : public List<Wait> {
 public:
  ~Waiters() { cancel(); }
  void cancel() {
    while (Wait* wait = pop_front()) wait->cancel();
  }
};

[[noreturn]] void misuse(const char* what) noexcept;

}  // namespace gyre::detail
