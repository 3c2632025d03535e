// What the tests need of the system. Its folder defines them, beside tests of what it alone has.
#pragma once

#include <cstddef>

namespace gyre {

std::size_t open_descriptors();
// How often this thread has called it so far.
std::size_t epoll_ctl_calls();
// Null removes it.
void set_variable(const char* name, const char* value);

}  // namespace gyre
