// The simulation that this process runs its program in: for --virtual-time, for --replay, or as one
// of the runs of `gyre explore`.
#pragma once

#include <functional>

#include "engine/launch.hpp"
#include "explore/logbook.hpp"
#include "gyre/thread.hpp"
#include "sim/token.hpp"

namespace gyre::explorer {

// What the library is to do. lib/internal/sim/start.ts knows them by number.
enum class Duty : std::uint8_t {
  keep_time,
  count_callbacks,
  find_timeouts,       // That too.
  describe_callbacks,  // That too.
  list_test_files,     // In place of running them.
};

// How a run ended: its exit status, or one of these. Tokens store it.
enum Ending : std::uint32_t {
  passed = 0,
  by_signal = 256,  // Plus its number.
  deadlocked = 512,
  out_of_steps,
  out_of_time,
  flooded,
};

// "ended with status 1", "hung: …"
std::string ending_in_words(std::uint32_t ending);
// The notice for a run that has met something outside.
void warn_of_outside(std::string_view what);

class Session final : public SimulationObserver {
 public:
  // For --virtual-time.
  Session();
  // Without a logbook it is a replay, and speaks for itself.
  Session(sim::Token token, Duty duty, Logbook* logbook);

  // Null in a process that runs on a real loop.
  static Session* current() { return current_; }

  // Adds the flags that the session implies.
  void prepare(Launch& launch) const;
  Result<Loop*> make_loop(LoopOptions real);
  [[nodiscard]] Simulation& simulation() const { return *simulation_; }
  [[nodiscard]] Duty duty() const { return duty_; }

  void write(Note note, std::uint32_t id, std::uint32_t value, std::string_view text = {});
  // The process is about to end.
  void close();
  // Says so if a replay has strayed from its token. Gives the status to end with.
  [[nodiscard]] int judge(int status) const;

  // The runtime supplies these.
  std::function<void(int status)> exit;
  std::function<bool()> is_compiling;

 private:
  void on_departure(const Departure& departure) override;
  void on_outside(const char* what) override;
  void on_hang(Hang hang) override;
  bool awaits_thread() override { return is_compiling(); }
  void run_out_of_time();
  [[nodiscard]] bool replays() const { return token_ && logbook_ == nullptr; }

  static inline Session* current_ = nullptr;

  std::optional<sim::Token> token_;
  Duty duty_ = Duty::keep_time;
  Logbook* logbook_ = nullptr;
  bool met_outside_ = false;
  std::unique_ptr<Simulation> simulation_;
  Thread timekeeper_;
};

// Runs the program in this process, on the current session's loop if there is one. It returns only
// if it cannot start.
using Start = int (*)(Launch launch);

}  // namespace gyre::explorer
