// Says what is holding a loop, or backing up a lane, while it is still happening.
//
//     gyre::Watchdog watchdog(*loop, {.threshold = 100ms, .pool = &pool});
//
// Its thread starts when the loop first has work, and sleeps for as long as the loop does. The
// loop's own thread reads no clock for it, except on waking.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gyre/loop.hpp"

namespace gyre {

class Pool;

struct StackFrame {
  std::string function;
  std::string file;  // For machine code, its binary and an offset that addr2line takes.
  int line = 0;      // From 1, or 0 if unknown.
  int column = 0;

  auto operator<=>(const StackFrame&) const = default;
};

// The innermost call comes first.
using Stack = std::vector<StackFrame>;

enum class StallKind : std::uint8_t {
  blocked,    // One long callback.
  next_tick,  // These two are queues of JavaScript's that keep refilling themselves.
  microtask,
  pool,  // Jobs wait for a thread.
};

inline constexpr std::size_t stall_kind_count = 4;

// "blocked", "nextTick", "microtask" or "pool".
const char* stall_kind_name(StallKind kind);

struct Stall {
  StallKind kind = StallKind::blocked;
  bool ended = false;
  Instant began;      // By the machine's own clock, on a simulated loop too.
  Duration length{};  // So far, less any suspension of the process. For a lane, the longest wait.
  Phase phase = Phase::none;
  std::string lane;
  std::string cause;              // What the callback is doing, if known: "a regular expression".
  std::string request;            // What it is serving, if known: "GET /report".
  Stack stack;                    // For a lane, where its work was queued.
  bool stack_is_partial = false;  // It only names the callback, and not the place within it.
  std::vector<std::string> waiting;
  std::string remedy;
};

// Lines for a person to read. Whatever the names hold, none of it can act on a terminal.
std::string stall_report(const Stall& stall, bool color = false);

// What a host that runs its own language on the loop can add. The watchdog's thread calls it.
class StallWitness {
 public:
  virtual ~StallWitness() = default;
  // Changes with each of the host's callbacks, of which one of the loop's may run many.
  [[nodiscard]] virtual std::uint64_t beat() const = 0;
  // At every look from half the threshold on, while a callback still runs or jobs still wait.
  virtual void examine(const Stall& stall, bool first) = 0;
  // Fills in what it knows, before each call of on_stall.
  virtual void describe(Stall& stall) = 0;
};

struct WatchdogOptions {
  // Times are good to a twentieth of it, between 1 and 25 ms.
  Duration threshold = std::chrono::milliseconds(500);
  // Its lanes are watched too, while this loop has jobs in them. It must outlive the watchdog.
  const Pool* pool = nullptr;
  // Called when a stall passes the threshold and again when it has ended, on the watchdog's thread
  // or in stop(). By default stall_report() goes to standard error.
  Callback<const Stall&> on_stall;
  // Without one, the stack is that of the C++ callback. It is taken on Linux alone, by a signal
  // (SIGRTMAX - 2) that may cut short a sleep() or a poll(). With one, time outside run() counts.
  StallWitness* witness = nullptr;
};

// Made and destroyed on the loop's thread.
class Watchdog {
 public:
  explicit Watchdog(Loop& loop, WatchdogOptions options = {});
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  // Starts the thread now, for a host that runs code before the loop has any work.
  void start();
  // Ends the stalls in progress, and the watching. Any thread may call it, but not from on_stall.
  void stop();

 private:
  class Sentry;
  std::unique_ptr<Sentry> sentry_;
};

}  // namespace gyre
