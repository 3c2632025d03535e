#include "explore/session.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <format>
#include <thread>
#include <utility>

namespace gyre::explorer {
namespace {

constexpr int hang_status = 1;
constexpr int mismatch_status = 9;  // As for any other bad argument.

void say(const std::string& text) { std::fprintf(stderr, "gyre: %s\n", text.c_str()); }

}  // namespace

std::string ending_in_words(std::uint32_t ending) {
  switch (ending) {
    case deadlocked: return "hung: it was waiting with nothing left that could happen";
    case out_of_steps: return "hung: its callbacks went on past the limit (--max-steps)";
    case out_of_time: return "hung: it went on past the limit of real time (--timeout)";
    case flooded: return "hung: it printed more than 256 MiB";
    default: break;
  }
  if (ending < by_signal) return std::format("ended with status {}", ending);
  return std::format("was killed by a signal ({})",
                     strsignal(static_cast<int>(ending - by_signal)));
}

void warn_of_outside(std::string_view what) {
  say(std::format("gyre cannot control {}, so the replay may differ", what));
}

Session::Session() { current_ = this; }

Session::Session(sim::Token token, Duty duty, Logbook* logbook)
    : token_(std::move(token)), duty_(duty), logbook_(logbook) {
  current_ = this;
}

void Session::prepare(Launch& launch) const {
  if (!token_) return;
  launch.flags.emplace_back("--virtual-time", "");
  // Lanes, and answers that skip the pool, allow orders that Node's one queue does not.
  launch.flags.emplace_back("--pool", "shared");
  launch.v8_flags.insert(launch.v8_flags.begin(),
                         std::format("--random-seed={}", token_->schedule.seed));
}

Result<Loop*> Session::make_loop(LoopOptions real) {
  SimulationOptions options{.real = real, .observer = this};
  if (token_) options.schedule = token_->schedule;
  if (token_ && token_->max_steps != 0) options.max_steps = token_->max_steps;
  auto made = Simulation::create(std::move(options));
  if (!made) return std::unexpected(made.error());
  simulation_ = std::move(*made);
  if (replays() && token_->patience != 0) {
    auto started =
        timekeeper_.start({.name = "gyre-replay"}, bind<&Session::run_out_of_time>(this));
    if (!started) return std::unexpected(started.error());
  }
  return &simulation_->loop();
}

void Session::write(Note note, std::uint32_t id, std::uint32_t value, std::string_view text) {
  if (logbook_ != nullptr) logbook_->write(note, id, value, text);
}

void Session::close() {
  simulation_->finish_jobs();
  if (logbook_ != nullptr) logbook_->tally = simulation_->tally();
}

int Session::judge(int status) const {
  if (!replays()) return status;
  const bool same_steps = sim::Token::short_order(simulation_->tally()) == token_->order;
  const std::uint32_t ending = static_cast<std::uint8_t>(status);
  if (met_outside_) {
    // Other callbacks are to be expected, and the notice has said so.
    if (ending != token_->ending) {
      say("the run that this token names " + ending_in_words(token_->ending) +
          ". Either the program no longer matches it, or the outside went otherwise.");
    }
    return status;
  }
  if (same_steps && ending == token_->ending) return status;
  say("the program no longer matches this token: " +
      (same_steps ? "with the same callbacks, it then " + ending_in_words(token_->ending)
                  : std::string("it has run other callbacks")) +
      ". Run `gyre explore` again.");
  return same_steps || status != 0 ? status : mismatch_status;
}

void Session::on_departure(const Departure& departure) {
  write(Note::departure, std::to_underlying(departure.what), departure.amount);
}

void Session::on_outside(const char* what) {
  if (std::exchange(met_outside_, true)) return;
  write(Note::outside, 0, 0, what);
  if (replays()) warn_of_outside(what);
}

void Session::on_hang(Hang hang) {
  if (logbook_ != nullptr) {
    logbook_->hang = hang;
  } else {
    say("the run " + ending_in_words(hang == Hang::deadlock ? deadlocked : out_of_steps));
  }
  exit(hang_status);
}

// On a thread of its own, since the loop's may never come back from the program.
void Session::run_out_of_time() {
  std::this_thread::sleep_for(std::chrono::seconds(token_->patience));
  say("the run " + ending_in_words(out_of_time));
  std::_Exit(hang_status);
}

}  // namespace gyre::explorer
