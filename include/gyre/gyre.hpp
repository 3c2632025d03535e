// All of libgyre.
#pragma once

#if __cplusplus <= 202002L
#error "libgyre needs C++23: compile with -std=c++23"
#endif

#include "gyre/co.hpp"
#include "gyre/file.hpp"
#include "gyre/loop.hpp"
#include "gyre/meter.hpp"
#include "gyre/metrics.hpp"
#include "gyre/pool.hpp"
#include "gyre/process.hpp"
#include "gyre/queue.hpp"
#include "gyre/signal.hpp"
#include "gyre/simulation.hpp"
#include "gyre/stream.hpp"
#include "gyre/task.hpp"
#include "gyre/trace.hpp"
#include "gyre/tty.hpp"
#include "gyre/udp.hpp"
#include "gyre/watchdog.hpp"
