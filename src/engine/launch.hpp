// What the command line asked of a runtime.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gyre {

struct Launch {
  std::string argv0;
  std::string command;                 // "doctor" and the like; empty for a plain run.
  std::vector<std::string> exec_argv;  // The flags as typed, for process.execArgv.
  std::vector<std::string> arguments;  // The entry file, if any, and what follows it.
  std::vector<std::string> v8_flags;
  // Each flag's long name and value, those from the environment first. A switch's value is empty.
  std::vector<std::pair<std::string, std::string>> flags;

  // The value that a flag was given last.
  [[nodiscard]] std::optional<std::string_view> flag(std::string_view name) const {
    std::optional<std::string_view> last;
    for (const auto& [given, value] : flags) {
      if (given == name) last = value;
    }
    return last;
  }
};

}  // namespace gyre
