// Descriptors that are made with their flags in one call, as on Linux and FreeBSD.
#include <fcntl.h>
#include <unistd.h>

#include "os/posix/host.hpp"
#include "os/sockets.hpp"

namespace gyre::os {

const int receive_uninherited_flag = MSG_CMSG_CLOEXEC;
const int keep_alive_idle_option = TCP_KEEPIDLE;

Descriptor open_socket(int domain, int type) {
  return socket(domain, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

Descriptor accept_socket(Descriptor listener) {
  return accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
}

bool open_pipe(DescriptorPair& ends) { return pipe2(ends.data(), O_CLOEXEC) == 0; }

bool open_socket_pair(DescriptorPair& ends) {
  return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
}

void duplicate_onto(Descriptor source, Descriptor target) { dup3(source, target, O_CLOEXEC); }

}  // namespace gyre::os
