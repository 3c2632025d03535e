// gyre:native/tty: the size and mode of a terminal. Reading and writing are a SocketStream's.
#include <csignal>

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

// A signal that ends the process must not leave the shell with a raw terminal.
void restore_before_dying(int signal) {
  struct sigaction action{};
  if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  action.sa_handler = [](int received) {
    restore_stdio();
    std::ignore = std::raise(received);
  };
  sigaction(signal, &action, nullptr);
}

Status set_raw(Descriptor tty, bool raw) {
  for (const int signal : {SIGINT, SIGTERM}) restore_before_dying(signal);
  return status_of(set_raw_mode(tty, raw));
}

}  // namespace

void define_tty(js::Module& module) {
  module.function<&size_of>("windowSize");
  module.function<&set_raw>("setRawMode");
}

}  // namespace gyre
