// The system calls behind `process`. Nothing here knows of JavaScript.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gyre/error.hpp"

namespace gyre::system {

int pid();
int parent_pid();
std::string_view architecture();
Result<std::string> executable_path();
Result<std::string> working_directory();

// Sets the mask if one is given, and returns what it was.
std::uint32_t file_mode_mask(std::optional<std::uint32_t> mask);
// Returns 0, or a negative error number.
int send_signal(int pid, int signal);
std::vector<std::pair<std::string_view, int>> signal_numbers();
// The title is cut to the room that the command line took.
void set_title(std::string_view title);
// Has SIGINT and SIGTERM put the terminal and the pipes back as they were, before they kill.
void restore_stdio_on_signals();
void close_on_exec(int descriptor);
// Returns only if it fails.
Result<void> replace_program(const std::string& file, std::vector<std::string> arguments,
                             std::vector<std::string> environment);

// The fields of getrusage(2) in their order, the two times in microseconds.
Result<std::vector<double>> resource_usage(bool this_thread);
Result<std::uint64_t> resident_memory();
// The cgroup's limit, or 0.
std::uint64_t memory_limit();
std::uint64_t available_memory();
// Soft and hard, with -1 for none, by their names in a diagnostic report.
std::vector<std::pair<std::string_view, std::pair<double, double>>> resource_limits();
std::vector<std::string> shared_objects();
std::optional<std::string> glibc_version();

enum class Identity : std::uint8_t { user, effective_user, group, effective_group };

std::uint32_t identity(Identity which);
Result<void> set_identity(Identity which, std::uint32_t id);
Result<std::vector<std::uint32_t>> groups();
Result<void> set_groups(const std::vector<std::uint32_t>& ids);
Result<void> init_groups(const std::string& user, std::uint32_t extra_group);
std::optional<std::uint32_t> user_id(const std::string& name);
std::optional<std::string> user_name(std::uint32_t id);
std::optional<std::uint32_t> group_id(const std::string& name);

// Writes until the descriptor has taken nothing for `patience_ms`, and returns how much it took.
// Its flags, which other processes share, stay as they are. Only a pipe or a socket can be full.
Result<std::size_t> write_output(int descriptor, std::span<const std::byte> bytes, bool can_fill,
                                 int patience_ms);

}  // namespace gyre::system
