#include "cli/parse.hpp"

#include <algorithm>
#include <cstdlib>

#include "cli/flags.hpp"

namespace gyre::cli {
namespace {

using Words = std::span<const std::string>;
using Parsed = std::expected<void, std::string>;

bool is_flag(std::string_view word) { return word.size() > 1 && word.starts_with('-'); }

// Spaces separate words. Double quotes hold spaces, and within them a backslash escapes.
std::expected<std::vector<std::string>, std::string> split(std::string_view text) {
  std::vector<std::string> words;
  bool quoted = false;
  bool in_word = false;
  for (std::size_t at = 0; at < text.size(); at++) {
    if (text[at] == ' ' && !quoted) {
      in_word = false;
    } else if (text[at] == '"') {
      quoted = !quoted;
    } else {
      if (text[at] == '\\' && quoted) ++at;
      if (at == text.size()) return std::unexpected("invalid escape");
      if (!in_word) words.emplace_back();
      in_word = true;
      words.back() += text[at];
    }
  }
  if (quoted) return std::unexpected("unterminated string");
  return words;
}

Parsed check_choice(const Flag& flag, const std::string& value) {
  const std::string choices(flag.value);
  const bool listed = !value.contains('|') && ("|" + choices + "|").contains("|" + value + "|");
  if (listed || !choices.contains('|')) return {};
  return std::unexpected("invalid value for " + std::string(flag.name) + ": '" + value +
                         "' is not one of " + choices);
}

// Takes one flag, and its value, off the front of the words. `variable` names where they came from.
Parsed take_flag(Words& words, const char* variable, Launch& launch) {
  const std::string& word = words.front();
  words = words.subspan(1);
  const std::size_t equals = word.starts_with("--") ? word.find('=') : std::string::npos;
  std::string name = word == "-pe" ? "-p" : word.substr(0, equals);
  std::ranges::replace(name, '_', '-');
  const Flag* flag = find_flag(name);
  if (flag == nullptr) {
    launch.v8_flags.push_back(word);
    launch.flags.emplace_back(name, equals == std::string::npos ? "" : word.substr(equals + 1));
    return {};
  }
  if (variable != nullptr && flag->command_line_only) {
    return std::unexpected(name + " is not allowed in " + variable);
  }
  if (!flag->command.empty() && flag->command != launch.command) {
    return std::unexpected(name + " is a flag of `gyre " + std::string(flag->command) + "`");
  }

  const bool prints = flag->name == "--print";  // Its code may also come from --eval or stdin.
  std::optional<std::string> value;
  if (equals != std::string::npos) {
    value = word.substr(equals + 1);
  } else if ((prints || !flag->value.empty()) && !words.empty() && !is_flag(words.front())) {
    // A backslash lets a value begin with a dash.
    value = words.front().substr(words.front().starts_with("\\-") ? 1 : 0);
    words = words.subspan(1);
  }
  if (!flag->value.empty() && (!value || word.ends_with(name + "="))) {
    return std::unexpected(word + " requires an argument");
  }
  if (prints && value) launch.flags.emplace_back("--eval", *value);
  launch.flags.emplace_back(flag->name, value.value_or(""));
  return check_choice(*flag, value.value_or(""));
}

// fork() hands process.execArgv to a child, which runs under no subcommand, and must not write to
// its parent's trace, listen on its port or replay its run.
bool is_inherited(std::string_view name) {
  const Flag* flag = find_flag(name);
  return flag == nullptr ||
         (flag->command.empty() && name != "--trace" && name != "--metrics" && name != "--replay");
}

Parsed take_variable(const char* variable, const char* text, Launch& launch) {
  auto split_words = split(text != nullptr ? text : "");
  if (!split_words) {
    return std::unexpected(std::string("invalid value for ") + variable + " (" +
                           split_words.error() + ")");
  }
  for (Words words = *split_words; !words.empty() && is_flag(words.front());) {
    if (words.front() == "--")
      return std::unexpected(std::string("-- is not allowed in ") + variable);
    if (Parsed taken = take_flag(words, variable, launch); !taken) return taken;
  }
  return {};
}

Parsed check_host(const Launch& launch) {
  const bool in_browser = launch.flag("--host") == "browser";
  for (const std::string name : {"--fps", "--input"}) {
    if (launch.flag(name) && !in_browser && launch.command != "compare") {
      return std::unexpected(name + " needs --host browser");
    }
  }
  for (const std::string name : {"--check", "--interactive", "--print", "--test"}) {
    if (launch.flag(name) && in_browser) {
      return std::unexpected(name + " belongs to the Node host, and not to --host browser");
    }
  }
  return {};
}

}  // namespace

std::expected<Launch, std::string> parse_launch(Words words, const char* node_options) {
  Launch launch;
  const std::pair<const char*, const char*> variables[] = {
      {"NODE_OPTIONS", node_options}, {"GYRE_OPTIONS", std::getenv("GYRE_OPTIONS")}};
  for (const auto& [variable, text] : variables) {
    if (Parsed taken = take_variable(variable, text, launch); !taken) {
      return std::unexpected(taken.error());
    }
  }
  if (words.empty()) return launch;
  launch.argv0 = words.front();
  words = words.subspan(1);

  if (!words.empty() && find_command(words.front()) != nullptr) {
    launch.command = words.front();
    words = words.subspan(1);
  }
  while (!words.empty() && is_flag(words.front()) && words.front() != "--") {
    const auto first_word = words.begin();
    if (Parsed taken = take_flag(words, nullptr, launch); !taken) {
      return std::unexpected(taken.error());
    }
    if (is_inherited(launch.flags.back().first)) {
      launch.exec_argv.insert(launch.exec_argv.end(), first_word, words.begin());
    }
  }
  if (!words.empty() && words.front() == "--") words = words.subspan(1);
  launch.arguments.assign_range(words);

  const bool has_program = !launch.arguments.empty() || launch.flag("--eval") ||
                           (launch.command == "explore" && launch.flag("--test"));
  if (!launch.command.empty() && !has_program && !launch.flag("--help")) {
    return std::unexpected("usage: gyre " + launch.command + " [flags] FILE [arguments]");
  }
  if (launch.flag("--check") && launch.flag("--eval")) {
    return std::unexpected("either --check or --eval can be used, not both");
  }
  if (Parsed checked = check_host(launch); !checked) return std::unexpected(checked.error());
  return launch;
}

}  // namespace gyre::cli
