// Liveness and closing, which all handles share, and the handles that need no descriptor.
#include "gyre/handle.hpp"

#include "loop/core.hpp"

namespace gyre {

Handle::~Handle() {
  if (holding_) core().count_hold(false);
  core().forget(*this);
}

void Handle::ref() {
  referenced_ = true;
  update_hold();
}

void Handle::unref() {
  referenced_ = false;
  update_hold();
}

void Handle::close(Callback<> done) {
  if (closed_) return;
  on_close();
  closed_ = true;
  active_ = false;
  busy_ = true;  // Until the close phase.
  update_hold();
  after_close_ = done;
  unlink();
  core().queue(Phase::close).push_front(*this);
}

LoopCore& Handle::core() const { return loop_.core(); }

void Handle::set_active(bool active) {
  if (closed_) return;
  active_ = active;
  update_hold();
}

void Handle::set_busy(bool busy) {
  if (closed_) return;
  busy_ = busy;
  update_hold();
}

void Handle::defer() {
  if (!closed_ && !linked()) core().queue(Phase::pending).push_back(*this);
}

bool Handle::survived(const LoopCore& core) { return core.survived(); }

void Handle::update_hold() {
  const bool holding = busy_ || (active_ && referenced_);
  if (holding == holding_) return;
  holding_ = holding;
  core().count_hold(holding);
}

void Timer::start(Duration delay) { start_at(after(core().backend().read_clock(), delay)); }

void Timer::start_at(Instant deadline, Duration slack) {
  if (closed()) return;
  if (linked()) unlink();  // It may be due in the pass under way.
  deadline_ = deadline;
  slack_ = slack;
  core().timers().place(*this);
  set_active(true);
}

void Timer::stop() {
  if (!active()) return;
  if (linked()) unlink();
  TimerHeap::remove(*this);
  set_active(false);
}

void Timer::on_turn() {
  set_active(false);
  callback_();
}

void PhaseHandle::start() {
  if (active() || closed()) return;
  core().queue(phase_).push_back(*this);
  set_active(true);
}

void PhaseHandle::stop() {
  if (!active()) return;
  unlink();
  set_active(false);
}

Wakeup::Wakeup(Loop& loop, Callback<> callback) : Handle(loop), callback_(callback) {
  core().wakeups().push_back(*this);
  set_active(true);
}

void Wakeup::send() noexcept {
  Inbox& inbox = core().inbox();
  const Inbox::Visit visit(inbox);
  // From here on the callback may have run, and destroyed this handle.
  if (!sent_.exchange(true)) inbox.notify(Inbox::wakeups);
}

void Wakeup::on_turn() {
  if (sent_.load() && sent_.exchange(false)) callback_();
}

}  // namespace gyre
