// The control groups whose limits bind this process.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gyre::os {

// For a controller such as "memory", the folders of the process's group and of its ancestors, each
// with a closing slash. Some may not exist: a container often sees its own group as the root.
std::vector<std::string> cgroup_folders(std::string_view controller);

// The start of a file of /proc or /sys. Empty if it cannot be read.
std::string read_small_file(const std::string& path);

}  // namespace gyre::os
