// Exploring and replaying a C++ test, within its own process.
#include <cstdio>
#include <cstdlib>

#include "sim/search.hpp"
#include "sim/token.hpp"

namespace gyre {
namespace {

enum class Verdict : std::uint8_t { passed, failed, deadlock, steps };

// Stops a loop that hangs.
class Referee final : public SimulationObserver {
 public:
  void on_hang(Hang hang) override {
    if (!verdict) verdict = hang == Hang::deadlock ? Verdict::deadlock : Verdict::steps;
    loop->stop();
    if (++appeals_ < max_appeals) return;
    std::fprintf(stderr, "gyre: a test hangs, and runs its loop again when that is stopped: %s\n",
                 token.c_str());
    std::abort();
  }

  Loop* loop = nullptr;
  std::string token;
  std::optional<Verdict> verdict;

 private:
  static constexpr unsigned max_appeals = 100;
  unsigned appeals_ = 0;
};

struct Trial {
  Verdict verdict;
  Tally tally;
};

Result<Trial> try_test(const SimulatedTest& test, const Schedule& schedule,
                       std::uint64_t max_steps) {
  Referee referee;
  referee.token = sim::Token{.schedule = schedule, .max_steps = max_steps}.text();
  const auto simulation =
      Simulation::create({.schedule = schedule, .max_steps = max_steps, .observer = &referee});
  if (!simulation) return std::unexpected(simulation.error());
  referee.loop = &(*simulation)->loop();
  const Verdict answer = test(*referee.loop, schedule.seed) ? Verdict::passed : Verdict::failed;
  return Trial{referee.verdict.value_or(answer), (*simulation)->tally()};
}

std::string in_words(const Departure& departure) {
  const std::string number = std::to_string(departure.place + 1);
  const std::string late = sim::delay_in_words(departure.amount) + " late";
  switch (departure.what) {
    case Variation::pause: return "the thread went on " + late + ", at its chance " + number;
    case Variation::slow_job: return "job " + number + " took effect " + late;
    case Variation::slow_return: return "job " + number + " completed " + late;
    case Variation::instant_job: return "job " + number + " was over at once";
    case Variation::slow_delivery: return "packet " + number + " arrived " + late;
    case Variation::split: return "write " + number + " arrived in two parts";
    case Variation::shred: return "write " + number + " arrived in many parts";
    case Variation::reorder: return "ready sockets were served in another order";
    case Variation::frame_phase: return "frames fell at other moments";
    case Variation::early_frame: return "frame " + number + " fell due at once";
    case Variation::late_frame: return "frame " + number + " came late";
  }
  return {};
}

std::string story_of(const Schedule& schedule, Verdict verdict) {
  std::string story;
  if (schedule.seed != Schedule().seed)
    story += "the seed was " + std::to_string(schedule.seed) + "\n";
  for (const Departure& departure : schedule.departures) story += in_words(departure) + "\n";
  if (story.empty()) story = "it fails in the usual order\n";
  if (verdict == Verdict::deadlock) story += "the loop waited with nothing left to wait for\n";
  if (verdict == Verdict::steps) story += "the loop did not end\n";
  return story;
}

Result<Exploration::Failure> explain(const SimulatedTest& test, const Schedule& failing,
                                     Verdict verdict, std::uint64_t max_steps) {
  const Schedule schedule = sim::shrink(failing, [&](const Schedule& candidate) {
    const auto trial = try_test(test, candidate, max_steps);
    return trial && trial->verdict == verdict;
  });
  const auto trial = try_test(test, schedule, max_steps);
  if (!trial) return std::unexpected(trial.error());
  const sim::Token token{.schedule = schedule,
                         .order = sim::Token::short_order(trial->tally),
                         .ending = static_cast<std::uint32_t>(verdict),
                         .max_steps = verdict == Verdict::steps ? max_steps : 0};
  return Exploration::Failure{schedule, token.text(), story_of(schedule, verdict)};
}

}  // namespace

Result<Exploration> explore(const SimulatedTest& test, ExploreOptions options) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  sim::Search search(options.seed, std::chrono::floor<std::chrono::seconds>(now));
  search.set_delays(options.max_delay, {});
  Exploration exploration;
  while (exploration.runs < options.runs && !exploration.failure) {
    const Schedule schedule = search.next();
    const auto trial = try_test(test, schedule, options.max_steps);
    if (!trial) return std::unexpected(trial.error());
    search.record(trial->tally);
    ++exploration.runs;
    exploration.orders = search.orders();
    if (trial->verdict == Verdict::passed) continue;
    auto failure = explain(test, schedule, trial->verdict, options.max_steps);
    if (!failure) return std::unexpected(failure.error());
    exploration.failure = std::move(*failure);
  }
  return exploration;
}

Result<bool> replay(const SimulatedTest& test, std::string_view token) {
  const auto parsed = sim::Token::parse(token);
  if (!parsed) return std::unexpected(parsed.error());
  const auto trial =
      try_test(test, parsed->schedule, parsed->max_steps != 0 ? parsed->max_steps : UINT64_MAX);
  if (!trial) return std::unexpected(trial.error());
  if (sim::Token::short_order(trial->tally) != parsed->order) return fail(Errc::eproto);
  return trial->verdict == Verdict::passed;
}

}  // namespace gyre
