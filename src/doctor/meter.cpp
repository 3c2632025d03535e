#include "gyre/meter.hpp"

#include <utility>

#include "loop/deadline.hpp"

namespace gyre {
namespace {

void add_phase(LoopFigures& figures, Phase phase, Duration length) {
  figures.phases[static_cast<std::size_t>(phase)] += length;
}

void add_stretch(LoopFigures& figures, Instant from, Instant to) {
  figures.lag.add_busy(to - from);
  figures.history.add_busy(from - figures.began, to - figures.began);
}

void add_sleep(LoopFigures& figures, Duration length) {
  figures.asleep += length;
  figures.lag.add_idle(length);
}

}  // namespace

double LoopFigures::utilization() const {
  if (elapsed == Duration::zero()) return 0;
  return 1 - static_cast<double>(asleep.count()) / static_cast<double>(elapsed.count());
}

Meter::Meter(Loop& loop) : loop_(loop), first_iteration_(loop.iteration()), phase_(loop.phase()) {
  figures_.began = accounted_ = polled_ = real_now();
  loop.add_observer(*this);
}

Meter::~Meter() { loop_.remove_observer(*this); }

void Meter::on_phase(Phase phase) {
  const Phase ended = phase_.load(std::memory_order_relaxed);
  const bool had_work = std::exchange(callbacks_, loop_.callbacks()) != loop_.callbacks();
  // A phase without work takes less time than reading the clock would.
  if (!had_work && phase != Phase::poll && ended != Phase::poll && ended != Phase::none) {
    phase_.store(phase, std::memory_order_relaxed);
    return;
  }
  const std::lock_guard lock(mutex_);
  const Instant now = real_now();
  add_phase(figures_, ended, now - std::exchange(accounted_, now));
  if (phase == Phase::poll) add_stretch(figures_, std::exchange(polled_, now), now);
  phase_.store(phase, std::memory_order_relaxed);
}

void Meter::before_sleep(Duration /*limit*/) {
  const std::lock_guard lock(mutex_);
  sleeping_ = true;
}

void Meter::after_sleep(Duration /*slept*/) {
  const std::lock_guard lock(mutex_);
  sleeping_ = false;
  polled_ = real_now();
  add_sleep(figures_, polled_ - std::exchange(accounted_, polled_));
}

LoopFigures Meter::figures() const {
  const std::lock_guard lock(mutex_);
  const Instant now = real_now();
  LoopFigures figures = figures_;
  figures.elapsed = now - figures.began;
  figures.iterations = loop_.iteration() - first_iteration_;
  if (sleeping_) {
    add_sleep(figures, now - accounted_);
    figures.history.add_busy(figures.elapsed, figures.elapsed);
  } else {
    figures.held = now - polled_;
    add_phase(figures, phase_, now - accounted_);
    add_stretch(figures, polled_, now);
  }
  return figures;
}

void Meter::count_stall(StallKind kind) {
  const std::lock_guard lock(mutex_);
  ++figures_.stalls[static_cast<std::size_t>(kind)];
}

}  // namespace gyre
