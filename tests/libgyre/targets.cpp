// The targets of the conformance suite, and which tests the simulator can take in which way.
#include "targets.hpp"

#include <algorithm>
#include <cstdlib>

namespace gyre {
namespace {

using namespace std::chrono_literals;

constexpr unsigned long usual_seeds = 50;
// In all. Tests that wait on the kernel sit it out in real time.
constexpr Duration max_delay = 3ms;

// Each entry is the beginning of a test's name. These involve threads or descriptors behind the
// loop's back, so they run with the clock held, and under no schedule.
constexpr std::string_view in_real_time[] = {
    "TasksOnThreads.DropAQueued",
    "Lookups.AreLeftBehind",
    "Wakeups.AreNeverLost",
    "Wakeups.LeaveTheLoopAbleToSleep",
    "Signals.WakeALoopOnAnotherThread",
    "Signals.DoNotCutASleepShort",
    "Descriptors.SeeWhatThisThreadWrote",
    "Descriptors.AreNotStarvedByALoopThatNeverSleeps",
    "Descriptors.ArePassed",
    "UnixSockets.DropConnections",
    "UnixSockets.BackOff",
};

// These look at the pool's real threads, or take long, and so run under no schedule.
constexpr std::string_view unscheduled[] = {
    "Lanes.",
    "TasksOnThreads.",
    "Lookups.",
    "Tasks.NeedNoStack",
    "Jobs.RunOnAnotherThread",
    "Jobs.CanBeCanceledOnlyWhileQueued",
    "Jobs.AreSettledWithNoOtherCallback",
    "Jobs.ReturnToTheLoop",
    "Jobs.MakeRoundTripsWithoutAllocating",
    "Timers.RunByDeadline",
    "Descriptors.AreAllServedByOnePoll",
    "Streams.HoldWritesBack",
    "Streams.SleepWhile",
    "Descriptors.FallSilent",
    "UnixSockets.GiveUpTheirAddressAsTheirProcessEnds",
    "Processes.",
    "Terminals.",
};

// The simulator allocates freely.
constexpr std::string_view never_simulated[] = {
    "Streams.AnswerARequestWithNoAllocation",
    "AwaitedStreams.AllocateNothing",
};

// Leaves those tests out, rather than have each seed report them as skipped.
void narrow_filter() {
  std::string filter = GTEST_FLAG_GET(filter);
  const auto exclude = [&filter](std::span<const std::string_view> tests, const char* label) {
    for (const std::string_view test : tests) {
      filter.append(filter.contains('-') ? ":" : "-").append(test).append("*/").append(label);
    }
  };
  exclude(in_real_time, "seed_*");
  exclude(unscheduled, "seed_*");
  exclude(never_simulated, "seed_*");
  exclude(never_simulated, "virtual_time");
  GTEST_FLAG_SET(filter, filter);
}

}  // namespace

const std::vector<Target>& targets() {
  static const std::vector<Target> all = [] {
    std::vector<Target> made;
    for (const BackendKind kind : built_backends()) made.push_back({backend_name(kind), kind});
    made.push_back({.label = "virtual_time", .simulated = true});
    const char* given = std::getenv("GYRE_SEEDS");
    const auto seeds = given != nullptr ? std::strtoul(given, nullptr, 10) : usual_seeds;
    for (std::uint32_t seed = 1; seed <= seeds; ++seed) {
      made.push_back({.label = "seed_" + std::to_string(seed), .simulated = true, .seed = seed});
    }
    return made;
  }();
  return all;
}

Result<std::unique_ptr<Simulation>> simulate(const Target& target) {
  SimulationOptions options;
  if (target.seed) options.schedule = Schedule::random(*target.seed, max_delay);
  auto simulation = Simulation::create(std::move(options));

  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  const std::string name = std::string(test.test_suite_name()) + "." + test.name();
  const auto is_named = [&name](std::string_view beginning) { return name.starts_with(beginning); };
  if (simulation && std::ranges::any_of(in_real_time, is_named)) {
    (*simulation)->loop().count_outside("the test", 1);
  }
  return simulation;
}

}  // namespace gyre

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  gyre::narrow_filter();
  return RUN_ALL_TESTS();
}
