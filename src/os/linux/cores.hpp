// The share of the processors that control groups leave to this process.
#pragma once

#include <string>

namespace gyre::os {

// Rounded up, or UINT_MAX if there is no quota. It reads /proc and /sys under `root`.
unsigned cgroup_cores(const std::string& root = "");

}  // namespace gyre::os
