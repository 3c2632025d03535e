// A loop that owns its time, and a search of the orders in which a real one might call back.
//
// When such a loop has nothing to run and awaits nothing from outside, its clock jumps to the next
// deadline. Sockets that connect to each other on it are joined in memory. Given a Schedule it also
// decides when each job takes effect, and does the same whenever it is given that schedule again.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gyre/loop.hpp"

namespace gyre {

// What a real machine may do otherwise than usual. Tokens store these numbers.
enum class Variation : std::uint8_t {
  pause,          // The thread loses `amount` microseconds.
  slow_job,       // A job takes effect that much later.
  slow_return,    // A job that has taken effect completes that much later.
  instant_job,    // A job is over before the call that submitted it.
  slow_delivery,  // A connection, a write, the end of a stream or a datagram arrives later.
  split,          // A TCP write arrives in two parts. `amount` picks the place.
  shred,          // It arrives in up to 256.
  reorder,        // Another of the ready sockets goes first. `amount` picks which.
  // For a runtime with a display. See Simulation::vary().
  frame_phase,  // Frames fall `amount` thousandths of their interval earlier.
  early_frame,  // A frame falls due before the callback that asked for it goes on.
  late_frame,   // The display misses `amount` frames.
};
inline constexpr std::size_t variation_count = 11;

struct Departure {
  Variation what = Variation::pause;
  std::uint32_t place = 0;  // Which of the run's chances for `what`, counting from 0.
  std::uint32_t amount = 0;

  auto operator<=>(const Departure&) const = default;
};

// All that decides a run. With no departures it is the usual order: a callback takes microseconds,
// jobs take equally long, and what is written arrives at once and whole.
struct Schedule {
  std::vector<Departure> departures;
  std::uint32_t seed = 1;        // For the program's own random numbers.
  std::chrono::seconds start{};  // The calendar clock's first reading, since 1970.

  // Many departures early in a run, none longer than `max_delay`.
  static Schedule random(std::uint32_t seed, Duration max_delay);
};

// What a run has done so far.
struct Tally {
  std::array<std::uint32_t, variation_count> places{};  // Its chances for each Variation.
  std::uint64_t steps = 0;
  std::uint64_t order = 0;  // A digest of the steps.
};

enum class Hang : std::uint8_t {
  deadlock,  // The loop is alive, but nothing is left that could call back.
  steps,     // It has passed SimulationOptions::max_steps.
};

// Called on the loop's thread.
class SimulationObserver {
 public:
  virtual ~SimulationObserver() = default;
  // From inside the call that it concerns, such as the submit() of a job that will be slow.
  virtual void on_departure(const Departure& /*departure*/) {}
  // The run has met something that it cannot repeat, such as "an outside socket".
  virtual void on_outside(const char* /*what*/) {}
  // Under a schedule only. The loop goes on unless this stops it.
  virtual void on_hang(Hang /*hang*/) {}
  // True keeps the clock still, until a thread that the loop does not know of has woken it.
  virtual bool awaits_thread() { return false; }
};

struct SimulationOptions {
  // Without one only time and sockets are simulated, and jobs run on the pool's threads.
  std::optional<Schedule> schedule;
  std::uint64_t max_steps = UINT64_MAX;
  LoopOptions real;                        // The back end for all that is not simulated.
  SimulationObserver* observer = nullptr;  // The caller keeps it alive.
};

class Simulation {
 public:
  static Result<std::unique_ptr<Simulation>> create(SimulationOptions options = {});
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  [[nodiscard]] Loop& loop() const { return *loop_; }
  [[nodiscard]] const Tally& tally() const;

  // The rest is for a runtime that is built on the loop.

  // A callback of the program's begins, and `identity` says which. Until the first such call, each
  // poll counts as a step.
  void step(std::uint64_t identity);
  // A chance to depart from the usual. Gives the amount if the schedule takes it.
  std::optional<std::uint32_t> vary(Variation what);
  // Stands in for blocking the thread that long. False, with no effect, if the clock is held.
  bool skip(Duration span);
  // Lets every job take effect, as it would while a process exits.
  void finish_jobs();

 private:
  class World;
  Simulation() = default;

  std::unique_ptr<World> world_;
  std::unique_ptr<Loop> loop_;
};

// Makes its handles, runs the loop and says whether all went well. It must do the same whenever it
// is given the same schedule, so it takes the time from the loop and random numbers from `seed`.
using SimulatedTest = std::function<bool(Loop& loop, std::uint32_t seed)>;

struct ExploreOptions {
  unsigned runs = 200;
  std::uint32_t seed = 1;                        // Another tries other schedules.
  Duration max_delay = std::chrono::seconds(1);  // All that is added to one run.
  std::uint64_t max_steps = 1'000'000;
};

struct Exploration {
  struct Failure {
    Schedule schedule;  // With no departure that the failure can do without.
    std::string token;  // For replay().
    std::string story;  // A line for each departure, and one for a hang.
  };

  unsigned runs = 0;
  std::size_t orders = 0;  // How many of the runs were distinct.
  std::optional<Failure> failure;
};

// Runs a test under one schedule after another until it fails. A loop that hangs is stopped, and
// the test has failed.
Result<Exploration> explore(const SimulatedTest& test, ExploreOptions options = {});

// Repeats a run and gives the test's answer. Fails with EINVAL for a damaged token, ENOTSUP for one
// from a later release, and EPROTO if the test no longer takes the same steps.
Result<bool> replay(const SimulatedTest& test, std::string_view token);

}  // namespace gyre
