// All of libgyre.
#pragma once

#include "gyre/loop.hpp"
#include "gyre/pool.hpp"
#include "gyre/process.hpp"
#include "gyre/signal.hpp"
#include "gyre/stream.hpp"
#include "gyre/tty.hpp"
#include "gyre/udp.hpp"
