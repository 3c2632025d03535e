// The iteration, and every phase of it but poll.
#include "loop/core.hpp"

namespace gyre {
namespace {

// A pending callback may schedule another, so the repeats after poll need an end.
constexpr int max_pending_rounds = 8;

}  // namespace

LoopCore::LoopCore(std::unique_ptr<Backend> backend)
    : backend_(std::move(backend)), busy_since_(backend_->now()), inbox_(*backend_) {}

LoopCore::~LoopCore() { GYRE_CHECK(!alive()); }

void LoopCore::run() {
  GYRE_CHECK(phase() == Phase::none);
  announce_run(true);
  if (alive() && !stopping_) run_timers();
  while (alive() && !stopping_) iterate(forever);
  stopping_ = false;
  enter(Phase::none);
  announce_run(false);
}

void LoopCore::run_once(Duration patience) {
  GYRE_CHECK(phase() == Phase::none);
  announce_run(true);
  iterate(patience);
  stopping_ = false;
  enter(Phase::none);
  announce_run(false);
}

void LoopCore::iterate(Duration patience) {
  iteration_.store(iteration() + 1, std::memory_order_relaxed);
  enter(Phase::pending);
  if (!pending_.empty()) serve_once(pending_);
  enter(Phase::idle);
  if (!idle_.empty()) serve_each(idle_);
  enter(Phase::prepare);
  if (!prepare_.empty()) serve_each(prepare_);
  run_poll(patience);
  for (int round = 0; round < max_pending_rounds && !pending_.empty(); ++round) {
    enter(Phase::pending);
    serve_once(pending_);
  }
  enter(Phase::check);
  if (!check_.empty()) serve_each(check_);
  enter(Phase::close);
  if (!closing_.empty()) run_closes();
  run_timers();
}

void LoopCore::enter(Phase phase) {
  phase_.store(phase, std::memory_order_relaxed);
  for (LoopObserver* observer : phase_observers_) observer->on_phase(phase);
}

void LoopCore::announce_run(bool running) {
  for (LoopObserver* observer : observers_) observer->on_run(running);
}

void LoopCore::add_observer(LoopObserver& observer) {
  observers_.push_back(&observer);
  if (observer.wants_phases()) phase_observers_.push_back(&observer);
}

void LoopCore::remove_observer(LoopObserver& observer) {
  std::erase(observers_, &observer);
  std::erase(phase_observers_, &observer);
}

List<Handle>& LoopCore::queue(Phase phase) {
  switch (phase) {
    case Phase::pending: return pending_;
    case Phase::idle: return idle_;
    case Phase::prepare: return prepare_;
    case Phase::check: return check_;
    default: GYRE_CHECK(phase == Phase::close); return closing_;
  }
}

void LoopCore::serve(Handle& handle) {
  count_callback();
  serving_ = &handle;
  handle.on_turn();
}

// Each phase takes its queue as it stands, so what a callback adds waits for the next time. A
// handle that is stopped or destroyed meanwhile leaves whichever list it is in by itself.
void LoopCore::serve_once(List<Handle>& queue) {
  List<Handle> waiting;
  waiting.take_all(queue);
  while (Handle* handle = waiting.pop_front()) serve(*handle);
}

// Leaves the handles listed, ahead of any that their callbacks start.
void LoopCore::serve_each(List<Handle>& started) {
  List<Handle> waiting;
  List<Handle> served;
  waiting.take_all(started);
  while (Handle* handle = waiting.pop_front()) {
    served.push_back(*handle);
    serve(*handle);
  }
  served.take_all(started);
  started.take_all(served);
}

void LoopCore::run_timers() {
  enter(Phase::timers);
  if (timers_.empty()) return;
  List<Handle> due;
  timers_.take_due(backend_->now(), due);
  while (Handle* timer = due.pop_front()) serve(*timer);
}

void LoopCore::run_closes() {
  List<Handle> waiting;
  waiting.take_all(closing_);
  while (Handle* handle = waiting.pop_front()) {
    count_callback();
    serving_ = handle;
    handle->on_closed();
    if (!survived()) continue;
    handle->busy_ = false;
    handle->update_hold();
    const Callback<> done = handle->after_close_;
    done();
  }
}

}  // namespace gyre
