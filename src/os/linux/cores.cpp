// How many cores the process can keep busy, by its affinity mask and cgroup quota.
#include "os/linux/cores.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>

#include "os/os.hpp"

namespace gyre::os {
namespace {

// Empty if it cannot be read.
std::string read_small_file(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  std::string text(4096, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

// From "QUOTA PERIOD", rounded up. With no quota the first is "max" or -1.
unsigned cores_in_quota(const std::string& text) {
  char* rest = nullptr;
  const long quota = std::strtol(text.c_str(), &rest, 10);
  const long period = std::strtol(rest, nullptr, 10);
  return quota > 0 && period > 0 ? static_cast<unsigned>((quota + period - 1) / period) : UINT_MAX;
}

}  // namespace

unsigned cgroup_cores(const std::string& root) {
  const std::string mount = root + "/sys/fs/cgroup";
  unsigned cores = cores_in_quota(read_small_file(mount + "/cpu/cpu.cfs_quota_us") +
                                  read_small_file(mount + "/cpu/cpu.cfs_period_us"));
  // In version 2 the quota of any ancestor binds too.
  const std::string groups = "\n" + read_small_file(root + "/proc/self/cgroup");
  const std::size_t line = groups.find("\n0::/");
  if (line == std::string::npos) return cores;
  const std::size_t start = line + 4;
  std::string group = groups.substr(start, groups.find('\n', start) - start);
  for (;; group.resize(group.rfind('/'))) {
    cores = std::min(cores, cores_in_quota(read_small_file(mount + group + "/cpu.max")));
    if (group.empty()) return cores;
  }
}

unsigned count_cores() {
  cpu_set_t allowed;
  // It fails if the machine has more processors than the set can hold.
  const long affinity = sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0
                            ? CPU_COUNT(&allowed)
                            : sysconf(_SC_NPROCESSORS_ONLN);
  return std::min(static_cast<unsigned>(affinity), cgroup_cores());
}

}  // namespace gyre::os
