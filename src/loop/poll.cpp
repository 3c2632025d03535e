// The poll phase: whether and how long to sleep, and the order in which its finds are called back.
#include <algorithm>
#include <utility>

#include "loop/core.hpp"

namespace gyre {

void LoopCore::run_poll(Duration patience) {
  enter(Phase::poll);
  wait(patience);

  // Taken before any callback, so that what one of them causes comes after this iteration's check.
  const unsigned notices = inbox_.take_notices();
  if ((notices & Inbox::jobs) != 0) inbox_.take_jobs(finished_jobs_);
  if ((notices & Inbox::signals) != 0) signal_reader_.begin_batch();

  serve_channels();
  if (!finished_jobs_.empty()) complete_jobs();
  just_woken_ = (notices & Inbox::wakeups) != 0;
  if (just_woken_) serve_each(wakeups_);
  if ((notices & Inbox::signals) != 0) {
    while (signal_reader_.advance()) serve_each(signals_);
  }
}

bool LoopCore::may_sleep() const {
  return idle_.empty() && pending_.empty() && closing_.empty() && !stopping_ && alive() &&
         !inbox_.has_notices();
}

void LoopCore::wait(Duration patience) {
  if (patience > Duration::zero() && may_sleep()) {
    const Instant start = backend_->now();
    if (start < timers_.earliest()) {
      sleep(start, std::min(after(start, patience), timers_.wake_time()));
      return;
    }
  }
  backend_->poll({}, ready_);
}

void LoopCore::sleep(Instant start, Instant deadline) {
  for (LoopObserver* observer : observers_) observer->before_sleep(time_left(start, deadline));
  const Duration slept_before = idle_time_.load(std::memory_order_relaxed);
  busy_since_.store(never, std::memory_order_relaxed);
  idle_time_.store(slept_before - start.time_since_epoch() - Duration(1),
                   std::memory_order_relaxed);

  Instant now = start;
  bool polled = false;
  Spinner* spinner = time_left(start, deadline) > Spinner::budget ? choose_spinner() : nullptr;
  if (spinner != nullptr) {
    backend_->poll({}, ready_);
    polled = true;
    if (ready_.empty()) spinner->wait_for([this] { return inbox_.has_notices(); });
    now = backend_->now();
  }
  // A wait can end for nothing: on a signal that is not ours, or the echo of an earlier wake().
  while (ready_.empty() && now < deadline && inbox_.fall_asleep()) {
    backend_->poll(time_left(now, deadline), ready_);
    polled = true;
    inbox_.wake_up();
    now = backend_->now();
  }
  if (!polled) backend_->poll({}, ready_);

  idle_time_.store(slept_before + (now - start), std::memory_order_relaxed);
  busy_since_.store(now, std::memory_order_relaxed);
  for (LoopObserver* observer : observers_) observer->after_sleep(now - start);
}

// A short job, or the next message of a conversation between threads, is here sooner than this
// thread could fall asleep and be woken.
Spinner* LoopCore::choose_spinner() {
  if ((jobs_.empty() && !just_woken_) || backend_->owns_time()) return nullptr;
  Spinner& spinner = jobs_.empty() ? wakeup_spinner_ : job_spinner_;
  return spinner.worth_trying() ? &spinner : nullptr;
}

std::optional<Instant> LoopCore::busy_since() const {
  const Instant since = busy_since_.load(std::memory_order_relaxed);
  if (since == never) return std::nullopt;
  return since;
}

Duration LoopCore::idle_time() const {
  const Duration word = idle_time_.load(std::memory_order_relaxed);
  if (word >= Duration::zero()) return word;
  return word + Duration(1) + backend_->now().time_since_epoch();
}

// A channel that a callback closes leaves the list, so a reused number never gets its events.
void LoopCore::serve_channels() {
  while (Channel* channel = ready_.pop_front()) {
    const Events events = std::exchange(channel->ready, 0) & (channel->wanted | hung_up);
    if ((events & channel->wanted) == 0) continue;
    count_callback();
    serving_ = &channel->owner;
    channel->owner.on_ready(events);
  }
}

}  // namespace gyre
