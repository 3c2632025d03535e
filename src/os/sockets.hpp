// The Berkeley socket calls, and the little in which systems' versions of them differ.
#pragma once

#ifdef _WIN32
#include "os/windows/windows.hpp"
#else
#include <arpa/inet.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>
#endif

#include "gyre/descriptor.hpp"

namespace gyre::os {

// The failure of this thread's last socket call.
std::unexpected<Error> socket_failure(const char* syscall);
// AF_UNSPEC for what is not a socket.
int socket_domain(Descriptor socket);

// The TCP option for the seconds before the first keep-alive probe.
extern const int keep_alive_idle_option;

}  // namespace gyre::os
