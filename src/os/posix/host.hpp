// What Linux, macOS and FreeBSD each do in their own way. A call fails as a system call does, with
// -1 or false, and errno. No descriptor made here is inherited by a child.
#pragma once

#include <sys/socket.h>

#include <array>

#include "gyre/process.hpp"

namespace gyre::os {

using DescriptorPair = std::array<Descriptor, 2>;

// These two do not block.
Descriptor open_socket(int domain, int type);
Descriptor accept_socket(Descriptor listener);
// These do.
bool open_pipe(DescriptorPair& ends);
bool open_socket_pair(DescriptorPair& ends);
void duplicate_onto(Descriptor source, Descriptor target);

// For recvmsg(): has the descriptors that arrive closed on exec. 0 where there is no such flag.
extern const int receive_uninherited_flag;
// The socket option that spreads connections over the sockets on a port. 0 where there is none.
extern const int balanced_port_option;

bool is_pty_master(Descriptor tty);
char** environment();

// Returns the pid of a child that runs `body`, perhaps in this process's memory. It must not
// return.
int start_child(void (*body)(void*), void* argument);
// For such a child alone.
bool change_user(const SpawnOptions& options);

}  // namespace gyre::os
