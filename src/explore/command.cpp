#include "explore/command.hpp"

#include <charconv>
#include <cstdio>
#include <format>

#include "explore/explorer.hpp"

namespace gyre::explorer {
namespace {

using namespace std::chrono_literals;
using Status = std::expected<int, std::string>;

std::expected<Settings, std::string> settings_from(const Launch& launch) {
  std::string problem;
  const auto number = [&](std::string_view name,
                          std::uint32_t least) -> std::optional<std::uint32_t> {
    const auto text = launch.flag(name);
    if (!text) return std::nullopt;
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(text->begin(), text->end(), value);
    if (error != std::errc() || end != text->end() || value < least) {
      problem = std::format("invalid value for {}: '{}' is not a whole number from {} to {}", name,
                            *text, least, UINT32_MAX);
    }
    return value;
  };
  Settings settings;
  settings.runs = number("--runs", 1).value_or(settings.runs);
  settings.seed = number("--seed", 0).value_or(settings.seed);
  settings.lists_outputs = launch.flag("--outputs").has_value();
  settings.max_steps = number("--max-steps", 1);
  if (const auto milliseconds = number("--max-delay", 0)) settings.max_delay = *milliseconds * 1ms;
  if (const auto seconds = number("--timeout", 1)) settings.timeout = *seconds * 1s;
  if (!problem.empty()) return std::unexpected(problem);
  return settings;
}

// Under --test each file is a program of its own, as it is in the process that the runner gives it.
// The runner is needed only for a global set-up, and then takes the file into its own process.
Program for_test_file(Program program, const std::string& file) {
  Launch& launch = program.launch;
  launch.arguments = {file};
  if (launch.flag("--test-global-setup")) {
    launch.flags.emplace_back("--test-isolation", "none");
  } else {
    std::erase_if(launch.flags, [](const auto& flag) { return flag.first == "--test"; });
    std::erase(launch.exec_argv, "--test");
  }
  return program;
}

std::expected<std::vector<std::string>, std::string> test_files(Program program) {
  program.launch.command.clear();
  const Trial listing =
      program.run({}, {.steps = UINT64_MAX, .time = 10min}, Duty::list_test_files);
  std::vector<std::string> files;
  for (const Entry& entry : listing.entries) {
    if (entry.note == Note::test_file) files.push_back(entry.text);
  }
  if (listing.ending == passed && !files.empty()) return files;
  return std::unexpected(listing.errors.empty() ? "there are no test files" : listing.errors);
}

std::string quoted(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter >= 0x80 ||
           std::string_view("_-+=/.,:@%").contains(static_cast<char>(letter));
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? "'\\''" : std::string(1, letter);
  return text + "'";
}

std::string typed(const std::vector<std::string>& flags,
                  const std::vector<std::string>& arguments) {
  std::string text;
  for (const std::string& flag : flags) text += " " + quoted(flag);
  if (!arguments.empty() && arguments.front().starts_with('-')) text += " --";
  for (const std::string& argument : arguments) text += " " + quoted(argument);
  return text;
}

Status explore(Program program) {
  Launch& launch = program.launch;
  if (launch.flag("--replay")) return std::unexpected("--replay is not a flag of `gyre explore`");
  const auto settings = settings_from(launch);
  if (!settings) return std::unexpected(settings.error());
  launch.command.clear();
  if (!launch.flag("--test")) {
    return Explorer(program, *settings, typed(launch.exec_argv, launch.arguments), 0).run();
  }

  const auto files = test_files(program);
  if (!files) return std::unexpected(files.error());
  int status = 0;
  for (std::uint32_t part = 0; const std::string& file : *files) {
    std::printf("%s%s\n", part > 0 ? "\n" : "", file.c_str());
    const std::string words = typed(launch.exec_argv, {file});
    status |= Explorer(for_test_file(program, file), *settings, words, part++).run();
  }
  return status;
}

Status replay(Program program, std::string_view text) {
  const auto token = sim::Token::parse(text);
  if (!token) {
    return std::unexpected(token.error() == Errc::enotsup
                               ? "the replay token is damaged, or is from a later release of gyre"
                               : "the replay token is damaged: check that it was copied whole");
  }
  if (program.launch.flag("--test")) {
    const auto files = test_files(program);
    if (!files) return std::unexpected(files.error());
    const std::size_t part = files->size() == 1 ? 0 : token->part;
    if (part >= files->size()) return std::unexpected("the test files no longer match this token");
    program = for_test_file(program, (*files)[part]);
  }
  const Session session(*token, Duty::count_callbacks, nullptr);
  return program.start(std::move(program.launch));
}

}  // namespace

Status run(Launch launch, Start start) {
  if (launch.command == "explore") return explore({std::move(launch), start});
  if (const auto token = launch.flag("--replay")) return replay({launch, start}, *token);
  std::optional<Session> session;
  if (launch.flag("--virtual-time")) session.emplace();
  return start(std::move(launch));
}

}  // namespace gyre::explorer
