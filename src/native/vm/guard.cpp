#include "native/vm/guard.hpp"

#include <cerrno>
#include <ctime>

namespace gyre::code {
namespace {

// The real clock, and not the loop's: virtual time stands still while a script runs.
timespec deadline_after(std::uint32_t milliseconds) {
  constexpr std::int64_t second = 1'000'000'000;
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC, &now);
  const std::int64_t nanoseconds = now.tv_nsec + std::int64_t{milliseconds} * 1'000'000;
  return {now.tv_sec + nanoseconds / second, nanoseconds % second};
}

}  // namespace

Guard::Guard(std::optional<std::uint32_t> milliseconds, bool on_sigint, Callback<> stop)
    : milliseconds_(milliseconds), on_sigint_(on_sigint), stop_(stop) {
  ::sem_init(&wake_, 0, 0);
}

Guard::~Guard() {
  finish();
  ::sem_destroy(&wake_);
}

Result<void> Guard::start() {
  auto started = thread_.start({.name = "gyre-vm-guard"}, bind<&Guard::watch>(this));
  if (started && on_sigint_) {
    outer_ = listener_.exchange(this);
    struct sigaction action{};
    action.sa_handler = on_signal;
    ::sigaction(SIGINT, &action, &outer_action_);
  }
  return started;
}

Guard::Verdict Guard::finish() {
  if (thread_.joinable()) {
    if (on_sigint_) {
      ::sigaction(SIGINT, &outer_action_, nullptr);
      listener_ = outer_;
    }
    ::sem_post(&wake_);
    thread_.join();
  }
  return verdict_;
}

void Guard::on_signal(int) {
  Guard* guard = listener_;
  if (guard == nullptr) return;
  guard->verdict_ = Verdict::interrupted;
  ::sem_post(&guard->wake_);
}

void Guard::watch() {
  const timespec deadline = deadline_after(milliseconds_.value_or(0));
  int result = 0;
  do {
    result =
        milliseconds_ ? ::sem_clockwait(&wake_, CLOCK_MONOTONIC, &deadline) : ::sem_wait(&wake_);
  } while (result != 0 && errno == EINTR);
  if (result != 0) verdict_ = Verdict::timed_out;
  if (verdict_ != Verdict::none) stop_();
}

}  // namespace gyre::code
