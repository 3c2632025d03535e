// The handle that is called for a signal.
#include "gyre/signal.hpp"

#include "loop/core.hpp"

namespace gyre {

Result<void> Signal::start(int number) {
  if (closed()) return fail(Errc::einval, "sigaction");
  if (active() && number == number_) return {};
  const auto position = core().signal_reader().watch(number);
  if (!position) return std::unexpected(position.error());
  stop();
  number_ = number;
  seen_ = *position;
  core().signals().push_back(*this);
  set_active(true);
  return {};
}

void Signal::stop() {
  if (!active()) return;
  core().signal_reader().unwatch(number_);
  number_ = 0;
  unlink();
  set_active(false);
}

void Signal::on_turn() {
  const auto arrival = core().signal_reader().current();
  if (arrival.number == number_ && arrival.position >= seen_) callback_(number_);
}

}  // namespace gyre
