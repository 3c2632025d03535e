// What an exploration prints: its distinct outputs, and its failure, shrunk and explained.
#include <cstdio>
#include <format>

#include "explore/explorer.hpp"
#include "explore/story.hpp"
#include "loop/deadline.hpp"

namespace gyre::explorer {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t lines_shown = 40;
constexpr std::size_t bytes_shown = 8192;
constexpr std::size_t departures_explained = 10;
constexpr unsigned tries_for_a_pass = 20;
// Real time: for all the shrinking of a quick program, and for a run that is known to hang.
constexpr Duration least_shrinking_time = 15s;
constexpr Duration least_hang_time = 1s;

void print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

// The last lines, indented.
std::string tail_of(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  text.remove_prefix(text.size() - std::min(text.size(), bytes_shown));
  std::string shown;
  for (std::size_t lines = 0; !text.empty(); ++lines) {
    if (lines == lines_shown) return "  | …\n" + shown;
    const std::size_t start = text.rfind('\n') + 1;
    shown.insert(0, std::format("  | {}\n", text.substr(start)));
    text = text.substr(0, start == 0 ? 0 : start - 1);
  }
  return shown;
}

}  // namespace

std::string Explorer::replay_command(const Trial& trial) const {
  return std::format("gyre --replay {}{}", trial.token(part_).text(), words_);
}

void Explorer::report_outputs() const {
  for (std::size_t number = 0; const auto& [trial, runs] : outputs_) {
    const std::string ending =
        trial.ending == passed ? "" : " that " + ending_in_words(trial.ending);
    print(std::format("--- Output {} of {}, from {} run{}{}: {}\n", ++number, outputs_.size(), runs,
                      runs == 1 ? "" : "s", ending, replay_command(trial)));
    print(trial.output);
    if (!trial.output.empty() && !trial.output.ends_with('\n')) print("\n");
  }
  if (!outputs_.empty()) print("---\n");
}

void Explorer::report_failure(Trial failure, unsigned run) {
  print(std::format("Run {} of {} {}.\n\n", run, settings_.runs, ending_in_words(failure.ending)));
  std::fflush(stdout);

  const Limits full_limits = limits_;
  if (failure.ending == out_of_time) {
    limits_.time = std::min(limits_.time, least_hang_time + 5 * usual_time_);
  }
  const Instant deadline = real_now() + std::max(least_shrinking_time, 100 * usual_time_);
  sim::shrink(failure.schedule, [&](const Schedule& candidate) {
    if (real_now() > deadline) return false;
    Trial trial = attempt(candidate, Duty::count_callbacks);
    if (trial.ending != failure.ending) return false;
    failure = std::move(trial);
    return true;
  });
  failure.limits = full_limits;

  const std::string printed = tail_of(failure.output) + tail_of(failure.errors);
  if (!printed.empty()) print(printed + "\n");
  print(story_of(failure));
  print(std::format("\nTo see it again:\n\n  {}\n", replay_command(failure)));
}

std::string Explorer::story_of(const Trial& failure) {
  Schedule schedule = failure.schedule;
  const Trial told = attempt(schedule, Duty::describe_callbacks);
  schedule.departures = departures_as_taken(told);
  if (told.ending != failure.ending) {
    return "The same schedule did not fail that way again. The program depends on something that\n"
           "gyre does not control, such as a file that an earlier run has changed.\n";
  }

  std::string story;
  const std::size_t count = schedule.departures.size();
  if (count > 0) {
    story = std::format("It takes {} departure{} from the usual order:\n\n", count,
                        count == 1 ? "" : "s");
  }
  for (std::size_t index = 0; index < count; ++index) {
    Schedule without = schedule;
    without.departures.erase(without.departures.begin() + static_cast<std::ptrdiff_t>(index));
    const Trial contrast =
        index < departures_explained ? attempt(without, Duty::describe_callbacks) : told;
    story += std::format("  {}. {}\n", index + 1,
                         tell_departure(schedule.departures[index], told, contrast));
  }
  if (schedule.seed != Schedule().seed) {
    story += count > 0 ? "\nIt also" : "The order is the usual one, but it";
    story += " depends on the numbers that Math.random() gave.\n";
  } else if (count == 0) {
    story = story_of_usual(told);
  }
  if (failure.ending >= deadlocked) {
    story += "\n";
    for (const std::string& line : tell_hang(told)) story += line + "\n";
  }
  return story;
}

// Such a program may well pass on a real machine, where its callbacks happen to be slow enough.
std::string Explorer::story_of_usual(const Trial& told) {
  const unsigned tries = told.ending >= out_of_steps ? 0 : tries_for_a_pass;
  for (unsigned tried = 0; tried < tries; ++tried) {
    const Trial other = attempt(search_.next(), Duty::describe_callbacks);
    const std::string difference = other.ending == passed ? tell_difference(told, other) : "";
    if (difference.empty()) continue;
    return std::format(
        "It fails when nothing is slow, and passes only by luck of timing. In the run that "
        "failed,\n\n  {}\n",
        difference);
  }
  return "It fails in the usual order, with no departure from it.\n";
}

}  // namespace gyre::explorer
