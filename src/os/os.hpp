// What each system supplies beside its sockets and files. CMake builds one folder's definitions.
#pragma once

#include <string>

#include "gyre/callback.hpp"

namespace gyre::os {

// Readies the process for sockets. Any thread may call it, any number of times.
void prepare_process();

// By affinity and quota, where the system has them.
unsigned count_cores();

// Threads that `start` makes take no signals but those of faults and SIGPROF.
void shield_from_signals(Callback<> start);
void name_this_thread(const std::string& name);
void lower_this_thread();

}  // namespace gyre::os
