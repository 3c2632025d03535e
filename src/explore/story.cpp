#include "explore/story.hpp"

#include <format>
#include <map>
#include <ranges>
#include <set>

#include "sim/search.hpp"

namespace gyre::explorer {
namespace {

constexpr std::size_t most_named = 3;

// The nth callback of one resource, which means the same in two runs of a program.
struct Call {
  std::uint32_t resource;
  std::uint32_t nth;
  std::string name;    // "the timer at bank.js:20"
  std::uint32_t turn;  // Among the resources of that name.

  bool operator==(const Call& other) const {
    return resource == other.resource && nth == other.nth;
  }
};

struct Timeline {
  explicit Timeline(const Trial& trial) {
    std::map<std::uint32_t, Call> resources;
    for (const Entry& entry : trial.entries) {
      if (entry.note == Note::created) {
        resources.insert_or_assign(entry.id, Call{entry.id, 0, entry.text, entry.value});
      } else if (entry.note == Note::called) {
        calls.push_back(resources[entry.id]);
        ++resources[entry.id].nth;
      }
    }
  }

  std::vector<Call> calls;
};

std::string listed(const std::vector<std::string>& names) {
  std::string text;
  for (const auto& [index, name] : std::views::enumerate(names)) {
    text += (index == 0 ? "" : index + 1 == std::ssize(names) ? " and " : ", ") + name;
  }
  return text;
}

// Two calls from one line are told apart by number.
std::string name_beside(const Call& call, const Call& other) {
  const bool alike = call.name == other.name && call.resource != other.resource;
  return alike ? std::format("{} (#{})", call.name, call.turn) : call.name;
}

// What was being done when the departure was taken, and the resource last made before it.
struct Scene {
  std::string callback = "the main script";
  std::string subject = "a job";
};

Scene scene_of(const Departure& departure, const Trial& trial) {
  // Departures of one kind are taken in order of place.
  auto earlier = std::ranges::count_if(trial.schedule.departures, [&](const Departure& other) {
    return other.what == departure.what && other.place < departure.place;
  });
  Scene scene;
  std::map<std::uint32_t, std::string_view> names;
  for (const Entry& entry : trial.entries) {
    if (entry.note == Note::created) names[entry.id] = entry.text;
    if (entry.note == Note::created) scene.subject = entry.text;
    if (entry.note == Note::called)
      scene.callback = std::format("the callback of {}", names[entry.id]);
    const bool alike =
        entry.note == Note::departure && entry.id == std::to_underlying(departure.what);
    if (alike && earlier-- == 0) break;
  }
  return scene;
}

std::string cause_of(const Departure& departure, const Scene& scene) {
  const std::string span = sim::delay_in_words(departure.amount);
  switch (departure.what) {
    case Variation::pause: return std::format("{} took {} longer", scene.callback, span);
    case Variation::slow_job: return std::format("{} took effect {} late", scene.subject, span);
    case Variation::slow_return:
      return std::format("{} took effect in time but came back {} late", scene.subject, span);
    case Variation::instant_job: return std::format("{} was done at once", scene.subject);
    case Variation::slow_delivery:
      return std::format("what {} sent took {} to arrive", scene.callback, span);
    case Variation::split:
      return std::format("TCP split what {} sent into two parts", scene.callback);
    case Variation::shred:
      return std::format("TCP split what {} sent into many parts", scene.callback);
    case Variation::reorder: return "of the sockets that were ready, another went first";
    case Variation::frame_phase:
      return std::format("frames fell {}% of their interval earlier", departure.amount / 10.0);
    case Variation::late_frame:
      return std::format("the display missed {} frame{}", departure.amount,
                         departure.amount == 1 ? "" : "s");
    case Variation::early_frame:
      return std::format("a frame fell due while {} was still running", scene.callback);
  }
  std::unreachable();
}

}  // namespace

std::string tell_difference(const Trial& failing, const Trial& passing) {
  const std::vector<Call> calls = Timeline(failing).calls;
  const std::vector<Call> usual = Timeline(passing).calls;
  const auto [first, expected] = std::ranges::mismatch(calls, usual);
  if (first == calls.end() || expected == usual.end()) return {};

  const auto late = std::ranges::find(first, calls.end(), *expected);
  std::vector<std::string> overtakers;
  std::string overtaken = expected->name;
  for (const Call& call : std::ranges::subrange(first, late)) {
    if (call.resource == expected->resource) continue;
    const std::string name = name_beside(call, *expected);
    if (std::ranges::contains(overtakers, name)) continue;
    if (name != call.name) overtaken = name_beside(*expected, call);
    // The last to get ahead is the likeliest to matter.
    if (overtakers.size() == most_named) overtakers.pop_back();
    overtakers.push_back(name);
  }
  if (overtakers.empty()) return {};
  if (late == calls.end())
    return std::format("{} finished before {}", listed(overtakers), overtaken);
  return std::format("{} finished after {}", overtaken, listed(overtakers));
}

std::vector<Departure> departures_as_taken(const Trial& trial) {
  std::vector<Departure> left = trial.schedule.departures;
  std::ranges::sort(left);
  std::vector<Departure> taken;
  for (const Entry& entry : trial.entries) {
    if (entry.note != Note::departure) continue;
    const auto next = std::ranges::find(left, static_cast<Variation>(entry.id), &Departure::what);
    if (next == left.end()) continue;
    taken.push_back(*next);
    left.erase(next);
  }
  taken.append_range(left);
  return taken;
}

std::string tell_departure(const Departure& departure, const Trial& failing, const Trial& without) {
  const std::string cause = cause_of(departure, scene_of(departure, failing));
  const bool cuts = departure.what == Variation::split || departure.what == Variation::shred;
  const std::string effect = cuts ? "" : tell_difference(failing, without);
  return effect.empty() ? cause : std::format("{},\n     so {}", cause, effect);
}

std::vector<std::string> tell_hang(const Trial& failing) {
  std::map<std::uint32_t, std::string_view> open;
  for (const Entry& entry : failing.entries) {
    if (entry.note == Note::created) open[entry.id] = entry.text;
    if (entry.note == Note::destroyed) open.erase(entry.id);
  }
  std::vector<std::string> lines;
  const std::vector<Call> calls = Timeline(failing).calls;
  lines.push_back(calls.empty() ? "No callback had run after the main script."
                                : std::format("The last callback was of {}.", calls.back().name));
  std::set<std::string_view> names;
  for (const auto& [resource, name] : open) names.insert(name);
  for (const std::string_view name : names | std::views::take(2 * most_named)) {
    lines.push_back(std::format("Still open: {}.", name));
  }
  return lines;
}

}  // namespace gyre::explorer
