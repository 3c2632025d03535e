// The fixture's part that is Linux's own.
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "fixture.hpp"

namespace {

thread_local std::size_t epoll_ctl_count = 0;

}  // namespace

extern "C" int epoll_ctl(int epoll, int change, int descriptor, epoll_event* event) noexcept {
  ++epoll_ctl_count;
  return static_cast<int>(syscall(SYS_epoll_ctl, epoll, change, descriptor, event));
}

namespace gyre {

// The root folder is the spare that listeners keep for the life of the process.
std::size_t open_descriptors() {
  std::size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    std::error_code closed_meanwhile;
    if (std::filesystem::read_symlink(entry, closed_meanwhile) != "/") ++count;
  }
  return count;
}

std::size_t epoll_ctl_calls() { return epoll_ctl_count; }

void set_variable(const char* name, const char* value) {
  EXPECT_EQ(value != nullptr ? setenv(name, value, 1) : unsetenv(name), 0);
}

std::unique_ptr<StreamPair> LoopFixture::local_pair(StreamOptions options) {
  auto pair = std::make_unique<StreamPair>(loop());
  std::array<Descriptor, 2> ends{};
  EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), 0);
  EXPECT_OK(pair->near.open(ends[0], options));
  EXPECT_OK(pair->far.open(ends[1], options));
  return pair;
}

SocketAddress LoopFixture::local_address() { return SocketAddress::local(path("socket")); }

}  // namespace gyre
