// How many cores the process can keep busy, by its affinity mask and cgroup quota.
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "os/linux/cgroup.hpp"
#include "os/os.hpp"

namespace gyre::os {
namespace {

// From "QUOTA PERIOD", rounded up. With no quota the first is "max" or -1.
unsigned cores_in_quota(const std::string& text) {
  char* rest = nullptr;
  const long quota = std::strtol(text.c_str(), &rest, 10);
  const long period = std::strtol(rest, nullptr, 10);
  return quota > 0 && period > 0 ? static_cast<unsigned>((quota + period - 1) / period) : UINT_MAX;
}

unsigned cgroup_cores() {
  unsigned cores = UINT_MAX;
  for (const std::string& folder : cgroup_folders("cpu")) {
    // Version 2 has the first file, and version 1 the other two.
    cores = std::min(cores, cores_in_quota(read_small_file(folder + "cpu.max") +
                                           read_small_file(folder + "cpu.cfs_quota_us") +
                                           read_small_file(folder + "cpu.cfs_period_us")));
  }
  return cores;
}

}  // namespace

unsigned count_cores() {
  cpu_set_t allowed;
  // It fails if the machine has more processors than the set can hold.
  const long affinity = sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0
                            ? CPU_COUNT(&allowed)
                            : sysconf(_SC_NPROCESSORS_ONLN);
  return std::min(static_cast<unsigned>(affinity), cgroup_cores());
}

}  // namespace gyre::os
