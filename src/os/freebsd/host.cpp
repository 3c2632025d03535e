// FreeBSD's cores and threads.
#include "os/posix/host.hpp"

#include <pthread.h>
#include <pthread_np.h>
#include <sys/cpuset.h>
#include <unistd.h>

#include "os/os.hpp"

extern "C" char** environ;

namespace gyre::os {

const int balanced_port_option = SO_REUSEPORT_LB;

unsigned count_cores() {
  cpuset_t allowed;
  if (cpuset_getaffinity(CPU_LEVEL_WHICH, CPU_WHICH_PID, -1, sizeof allowed, &allowed) == 0) {
    return CPU_COUNT(&allowed);
  }
  return static_cast<unsigned>(sysconf(_SC_NPROCESSORS_ONLN));
}

void name_this_thread(const std::string& name) {
  pthread_set_name_np(pthread_self(), name.c_str());
}

// Niceness belongs to the whole process here, and the idle class needs a privilege.
void lower_this_thread() {}

char** environment() { return environ; }

}  // namespace gyre::os
