// For clang-tidy: the macros that CMake defines on the command line.
#pragma once

#define GYRE_VERSION "0"
#define GYRE_NODE_VERSION "0"
#define GYRE_WITH_EPOLL
#define GYRE_WITH_URING
#define CALLED "called"
