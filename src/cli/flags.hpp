// The subcommands and flags that gyre takes. Any other flag is offered to V8.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace gyre::cli {

struct Flag {
  std::string_view name;
  std::string_view value;  // What --help calls it, or the choices as "a|b". Empty for a switch.
  std::string_view help;   // Empty for a flag of Node's that changes nothing in gyre.
  std::string_view alias;
  bool command_line_only = false;  // Refused in NODE_OPTIONS and GYRE_OPTIONS.
  std::string_view command;        // The one subcommand that takes it. Empty for any run.
};

// `gyre NAME [flags] FILE`. Only the first word counts, so `gyre ./NAME` runs a file of that name.
struct Command {
  std::string_view name;
  std::string_view help;
};

std::span<const Flag> known_flags();
// By its name or alias. Null if there is none.
const Flag* find_flag(std::string_view name);
// For a word that neither gyre nor V8 knows.
std::string unknown_flag_text(const std::string& word);
const Command* find_command(std::string_view name);
std::string help_text();

}  // namespace gyre::cli
