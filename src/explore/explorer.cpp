// The runs of an exploration. report.cpp has what follows them.
#include "explore/explorer.hpp"

#include <unistd.h>

#include <cstdio>

namespace gyre::explorer {
namespace {

using namespace std::chrono_literals;

// Nothing is known of the program before its first run, and the rest are held to that one.
constexpr Limits first_limits{.steps = 1'000'000, .time = 30s};
constexpr Limits least_limits{.steps = 100'000, .time = 10s};
constexpr unsigned leeway = 10;

constexpr Duration least_delay_budget = 1s;
// Any longer, and a delay would trip the runtime's own limits, such as an HTTP server's 60 seconds.
constexpr Duration longest_timeout = 30s;

std::chrono::seconds calendar_now() {
  return std::chrono::ceil<std::chrono::seconds>(
      std::chrono::system_clock::now().time_since_epoch());
}

}  // namespace

Explorer::Explorer(Program program, Settings settings, std::string words, std::uint32_t part)
    : program_(std::move(program)),
      settings_(settings),
      words_(std::move(words)),
      part_(part),
      search_(settings.seed, calendar_now()),
      limits_{settings.max_steps.value_or(first_limits.steps),
              settings.timeout.value_or(first_limits.time)} {}

int Explorer::run() {
  std::optional<Trial> failure;
  unsigned failed_run = 0;
  unsigned runs = 0;
  while (runs < settings_.runs) {
    const bool usual = runs++ == 0;
    Trial trial = attempt(search_.next(), usual ? Duty::find_timeouts : Duty::count_callbacks);
    search_.record(trial.tally);
    if (usual) learn_from_usual(trial);
    if (settings_.lists_outputs) count_output(trial);
    const std::uint32_t ending = trial.ending;
    if (ending != passed && !failure) {
      failure = std::move(trial);
      failed_run = runs;
    }
    // A list goes on past failures, but not past those that take all the time there is.
    if (ending != passed && (!settings_.lists_outputs || ending >= out_of_steps)) break;
    show_progress(runs);
  }
  if (isatty(STDERR_FILENO) != 0) std::fputs("\r\033[K", stderr);

  report_outputs();
  if (failure) {
    report_failure(std::move(*failure), failed_run);
    return 1;
  }
  std::printf("No failure in %u run%s, which tried %zu distinct order%s.\n", runs,
              runs == 1 ? "" : "s", search_.orders(), search_.orders() == 1 ? "" : "s");
  return 0;
}

Trial Explorer::attempt(const Schedule& schedule, Duty duty) {
  Trial trial = program_.run(schedule, limits_, duty);
  const auto outside = std::ranges::find(trial.entries, Note::outside, &Entry::note);
  if (outside != trial.entries.end() && !std::exchange(warned_of_outside_, true)) {
    warn_of_outside(outside->text);
  }
  return trial;
}

// Delays should outlast the program's own time-outs, but not those of a test runner around it: that
// any test fails if the disk takes long enough is no news.
void Explorer::learn_from_usual(const Trial& usual) {
  std::vector<Duration> timeouts;
  Duration budget = least_delay_budget;
  Duration ceiling = forever;
  for (const Entry& entry : usual.entries) {
    const Duration span = entry.value * 1ms;
    if (entry.note == Note::ceiling) ceiling = std::min(ceiling, span);
    if (entry.note != Note::timeout) continue;
    timeouts.push_back(span);
    if (span <= longest_timeout) budget = std::max(budget, span * 3 / 2 + 1ms);
  }
  budget = settings_.max_delay.value_or(std::min(budget, ceiling));
  search_.set_delays(budget, std::move(timeouts));

  if (usual.ending >= out_of_steps) return;
  usual_time_ = usual.took;
  // While something outside holds the clock, a delay takes real time.
  const Duration waits = warned_of_outside_ ? budget : Duration::zero();
  limits_ = {settings_.max_steps.value_or(std::max(least_limits.steps, leeway * usual.tally.steps)),
             settings_.timeout.value_or(std::max(least_limits.time, leeway * usual.took) + waits)};
}

void Explorer::count_output(const Trial& trial) {
  auto known = std::ranges::find_if(outputs_, [&](const Output& output) {
    return output.simplest.ending == trial.ending && output.simplest.output == trial.output;
  });
  if (known == outputs_.end()) known = outputs_.insert(known, {trial});
  if (trial.schedule.departures.size() < known->simplest.schedule.departures.size()) {
    known->simplest = trial;
  }
  ++known->runs;
}

// A terminal gets one line that changes, and a log gets three.
void Explorer::show_progress(unsigned runs) const {
  const bool terminal = isatty(STDERR_FILENO) != 0;
  const std::uint64_t all = settings_.runs;
  if (runs == all || (!terminal && runs * 4ULL / all == (runs - 1) * 4ULL / all)) return;
  std::fprintf(stderr, "%sRun %u of %u, distinct orders: %zu%s", terminal ? "\r" : "", runs,
               settings_.runs, search_.orders(), terminal ? "" : "\n");
}

}  // namespace gyre::explorer
