// Stops a script that outruns its time limit, or that the user interrupts.
#pragma once

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <optional>

#include "gyre/thread.hpp"

namespace gyre::code {

class Guard {
 public:
  enum class Verdict : std::uint8_t { none, timed_out, interrupted };

  // `stop` is called at most once, on the guard's own thread.
  Guard(std::optional<std::uint32_t> milliseconds, bool on_sigint, Callback<> stop);
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard();

  Result<void> start();
  // After this, `stop` is not called.
  Verdict finish();

 private:
  static void on_signal(int number);
  void watch();

  // A process has one action for SIGINT, so the innermost guard takes the signal.
  static inline std::atomic<Guard*> listener_ = nullptr;

  std::optional<std::uint32_t> milliseconds_;
  bool on_sigint_;
  Callback<> stop_;
  std::atomic<Verdict> verdict_ = Verdict::none;
  sem_t wake_{};  // Unlike a condition variable, it may be posted from a signal handler.
  Guard* outer_ = nullptr;
  struct sigaction outer_action_{};
  Thread thread_;
};

}  // namespace gyre::code
