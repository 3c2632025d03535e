// macOS's descriptors, cores and threads. It cannot make a descriptor and set its flags in one
// call, so a child that another thread starts between the two inherits it.
#include "os/posix/host.hpp"

#include <crt_externs.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "os/os.hpp"
#include "os/sockets.hpp"

namespace gyre::os {
namespace {

Descriptor with_socket_flags(Descriptor socket) {
  if (socket == no_descriptor) return socket;
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  fcntl(socket, F_SETFL, O_NONBLOCK);
  return socket;
}

bool uninherited(const DescriptorPair& ends) {
  for (const Descriptor end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  return true;
}

}  // namespace

const int receive_uninherited_flag = 0;
const int balanced_port_option = 0;  // Its SO_REUSEPORT gives every connection to one socket.
const int keep_alive_idle_option = TCP_KEEPALIVE;

Descriptor open_socket(int domain, int type) { return with_socket_flags(socket(domain, type, 0)); }

Descriptor accept_socket(Descriptor listener) {
  return with_socket_flags(accept(listener, nullptr, nullptr));
}

bool open_pipe(DescriptorPair& ends) { return pipe(ends.data()) == 0 && uninherited(ends); }

bool open_socket_pair(DescriptorPair& ends) {
  return socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0 && uninherited(ends);
}

void duplicate_onto(Descriptor source, Descriptor target) {
  dup2(source, target);
  fcntl(target, F_SETFD, FD_CLOEXEC);
}

unsigned count_cores() { return static_cast<unsigned>(sysconf(_SC_NPROCESSORS_ONLN)); }

void name_this_thread(const std::string& name) { pthread_setname_np(name.c_str()); }

void lower_this_thread() { pthread_set_qos_class_self_np(QOS_CLASS_UTILITY, 0); }

char** environment() { return *_NSGetEnviron(); }

}  // namespace gyre::os
