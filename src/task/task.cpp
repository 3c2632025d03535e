// How tasks are suspended, canceled and resumed.
#include "gyre/task.hpp"

#include <cstdio>
#include <cstdlib>

namespace gyre {
namespace detail {

void misuse(const char* what) noexcept {
  std::fprintf(stderr, "gyre: %s\n", what);
  std::abort();
}

void Strand::resume_soon(std::coroutine_handle<> coroutine) {
  next_ = coroutine;
  defer();
}

void Strand::resume_now(std::coroutine_handle<> coroutine) {
  streak_ = 0;
  coroutine.resume();
}

void Scope::cancel() {
  if (!std::exchange(canceled, true) && waiting != nullptr) waiting->cancel();
}

void Wait::enter(Scope& scope, std::coroutine_handle<> coroutine) {
  if (scope_ != nullptr) misuse("an operation was awaited twice");
  scope_ = &scope;
  coroutine_ = coroutine;
}

bool Wait::begin(Scope& scope, std::coroutine_handle<> coroutine) {
  enter(scope, coroutine);
  if (!scope.canceled && !start()) {
    scope.waiting = this;
    return true;
  }
  if (scope.strand.may_go_on()) return false;
  scope.strand.resume_soon(coroutine);
  return true;
}

void Wait::cancel() {
  withdraw();
  finish_soon();
}

void Wait::finish() {
  unlink();
  scope_->waiting = nullptr;
  scope_->strand.resume_now(coroutine_);
}

void Wait::finish_soon() {
  unlink();
  scope_->waiting = nullptr;
  scope_->strand.resume_soon(coroutine_);
}

// A call, not a symmetric transfer: GCC makes a jump of that only when it optimises, and otherwise
// a loop over tasks that end at once would overflow the stack.
bool PromiseBase::begin(Scope& scope, std::coroutine_handle<> self,
                        std::coroutine_handle<> caller) {
  if (started()) misuse("a Task was awaited twice");
  scope_ = &scope;
  self.resume();
  caller_ = caller;
  return !self.done();
}

bool Sleep::start() {
  Strand& strand = scope().strand;
  strand.alarm = bind<&Sleep::ring>(this);
  if (deadline_) {
    strand.timer.start_at(*deadline_);
  } else {
    strand.timer.start(delay_);
  }
  return false;
}

void Sleep::ring() {
  result_ = {};
  finish();
}

bool Enclosure::enclose(Wait& inner, Scope& outer, std::coroutine_handle<> coroutine) {
  enter(outer, coroutine);
  inner_scope_.emplace(outer.strand);
  if (limit_) {
    inner_scope_->canceled = outer.canceled;
    outer.waiting = this;
    timer_.emplace(loop(), bind<&Enclosure::expire>(this)).start(*limit_);
  }
  return inner.begin(*inner_scope_, coroutine);
}

void Enclosure::expire() {
  expired_ = true;
  cancel();
}

bool Enclosure::leave() {
  timer_.reset();
  scope().waiting = nullptr;
  return expired_ && !scope().canceled;
}

bool LaneWait::start() {
  loop().submit(lane_ != nullptr ? *lane_ : loop().pool().lane(standard_), job_.emplace(*this));
  return false;
}

void LaneWait::Call::run() noexcept {
  try {
    owner.call();
  } catch (...) {
    owner.exception_ = std::current_exception();
  }
}

namespace {

struct Delegate : std::suspend_always {
  template <class Promise>
  bool await_suspend(std::coroutine_handle<Promise> coroutine) {
    return work.await_suspend(coroutine);
  }
  Wait& work;
};

Task<> collect_when_done(Wait& work, Callback<> collect) {
  Delegate delegate{{}, work};
  co_await delegate;
  collect();
}

// The loop stops whether the work returns or throws.
Task<> stop_when_done(Loop& loop, Task<> work, std::exception_ptr& exception) {
  try {
    co_await work;
  } catch (...) {
    exception = std::current_exception();
  }
  loop.stop();
}

}  // namespace

void drive(Loop& loop, Wait& work, Callback<> collect) {
  if (loop.phase() != Phase::none) misuse("Loop::run() was called from inside the same loop");
  std::exception_ptr exception;
  TaskGroup group(loop);
  group.spawn(stop_when_done(loop, collect_when_done(work, collect), exception));
  loop.run();
  while (group.size() > 0) {
    group.cancel();
    if (!loop.alive()) misuse("a shielded task waits for something that can never happen");
    loop.run();
  }
  if (exception) std::rethrow_exception(exception);
}

}  // namespace detail

TaskGroup::~TaskGroup() {
  if (size_ > 0) {
    detail::misuse("a TaskGroup was destroyed before its tasks had ended: await its join() first");
  }
}

void TaskGroup::launch(Attendant attendant) {
  auto& member = attendant.promise;
  members_.push_back(member);
  ++size_;
  member.scope().canceled = canceled_;
  member.strand.resume_soon(std::coroutine_handle<Attendant::promise_type>::from_promise(member));
}

void TaskGroup::cancel() {
  canceled_ = true;
  for (Member& member : members_) member.scope.cancel();
}

void TaskGroup::record(Result<void> result) {
  if (result || (canceled_ && result.error() == Errc::ecanceled)) return;
  if (outcome_) outcome_ = result;
  if (policy_ == OnFailure::cancel_others) cancel();
}

void TaskGroup::record(std::exception_ptr exception) {
  if (!exception_) exception_ = std::move(exception);
  if (policy_ == OnFailure::cancel_others) cancel();
}

void TaskGroup::dismiss(Member& member) {
  member.unlink();
  if (--size_ == 0 && joiner_ != nullptr) std::exchange(joiner_, nullptr)->finish_soon();
}

bool TaskGroup::Join::begin(detail::Scope& scope, std::coroutine_handle<> coroutine) {
  enter(scope, coroutine);
  if (group_.joiner_ != nullptr) detail::misuse("two tasks have joined one TaskGroup at once");
  if (canceling_ || scope.canceled) group_.cancel();
  if (group_.size_ == 0) return false;
  group_.joiner_ = this;
  scope.waiting = this;
  return true;
}

Result<void> TaskGroup::Join::await_resume() {
  group_.canceled_ = false;
  const Result<void> outcome = std::exchange(group_.outcome_, {});
  if (auto exception = std::exchange(group_.exception_, nullptr)) std::rethrow_exception(exception);
  if (outcome && scope().canceled) return fail(Errc::ecanceled, "join");
  return outcome;
}

}  // namespace gyre
