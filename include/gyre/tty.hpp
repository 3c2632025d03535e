// Terminals. Read and write one through a Stream.
#pragma once

#include "gyre/descriptor.hpp"

namespace gyre {

struct WindowSize {
  int columns = 0;
  int rows = 0;
};

Result<WindowSize> window_size(Descriptor tty);

// Raw input comes a key at a time, with no echo and no signals. Output still turns "\n" into
// "\r\n".
Result<void> set_raw_mode(Descriptor tty, bool raw);

// Undoes raw mode, and O_NONBLOCK on descriptors 0 to 2, which the shell shares. Call it before the
// process ends. It is safe in a signal handler.
void restore_stdio() noexcept;

}  // namespace gyre
