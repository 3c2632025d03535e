// gyre:native/tty: the size and mode of a terminal. Reading and writing are a SocketStream's.

#include "engine/module.hpp"

#include "gyre/tty.hpp"
#include "native/stream/byte_stream.hpp"

namespace gyre {
namespace {

// Leaves the columns and rows in `out`.
Status size_of(Descriptor tty, std::span<std::int32_t> out) {
  const auto size = window_size(tty);
  if (size && out.size() >= 2) {
    out[0] = size->columns;
    out[1] = size->rows;
  }
  return status_of(size);
}

Status set_raw(Descriptor tty, bool raw) { return status_of(set_raw_mode(tty, raw)); }

}  // namespace

void define_tty(js::Module& module) {
  module.function<&size_of>("windowSize");
  module.function<&set_raw>("setRawMode");
}

}  // namespace gyre
