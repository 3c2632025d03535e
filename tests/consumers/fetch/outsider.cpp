// An outside program that has the watchdog name its stall, and the simulator find its race.
#include <cstdio>
#include <gyre/gyre.hpp>

using namespace std::chrono_literals;

std::atomic<bool> reported;

[[gnu::noinline]] void crunch_numbers() {
  while (!reported) {
  }
}

gyre::Task<> stall() {
  co_await gyre::sleep_for(1ms);
  crunch_numbers();
}

gyre::Task<> append(std::string& log, char letter) {
  co_await gyre::run_on(gyre::StandardLane::fs, [] {});
  log += letter;
}

gyre::Task<bool> jobs_end_in_order(gyre::Loop& loop) {
  std::string log;
  gyre::TaskGroup group(loop);
  group.spawn(append(log, 'a'));
  group.spawn(append(log, 'b'));
  co_await group.join();
  co_return log == "ab";
}

int main() {
  gyre::Loop loop;
  auto print = [](const gyre::Stall& stall) {
    std::fputs(gyre::stall_report(stall).c_str(), stdout);
    reported = true;
  };
  const gyre::Watchdog watchdog(loop, {.threshold = 200ms, .on_stall = print});
  loop.run(stall());

  const auto test = [](gyre::Loop& simulated, std::uint32_t /*seed*/) {
    return simulated.run(jobs_end_in_order(simulated));
  };
  const auto failure = gyre::explore(test).value().failure.value();
  std::printf("race: %sreplayed: %s\n", failure.story.c_str(),
              gyre::replay(test, failure.token).value() ? "passes" : "fails");
}
