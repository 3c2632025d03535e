// The fixture's part that is Windows' own, and a test of what libgyre lacks there.
#include <cstdlib>

#include "fixture.hpp"

namespace gyre {

// Handles are multiples of 4, and the lowest free one is given out.
std::size_t open_descriptors() {
  std::size_t count = 0;
  for (Descriptor handle = 4; handle < 512; handle += 4) {
    if (classify(handle) != DescriptorKind::unknown) ++count;
  }
  return count;
}

std::size_t epoll_ctl_calls() { return 0; }

void set_variable(const char* name, const char* value) {
  EXPECT_EQ(_putenv_s(name, value != nullptr ? value : ""), 0);
}

std::unique_ptr<StreamPair> LoopFixture::local_pair(StreamOptions /*options*/) {
  return tcp_pair();
}

SocketAddress LoopFixture::local_address() { return loopback(); }

namespace {

TEST(Windows, SaysWhatItDoesNotSupport) {
  Loop loop;
  EXPECT_EQ(outcome(co::Signal::watch(loop, 2)), "ENOTSUP");
  EXPECT_EQ(outcome(co::Process::spawn(loop, {.file = "cmd"})), "ENOTSUP");
  EXPECT_EQ(outcome(co::Listener::listen(loop, SocketAddress::local("socket"))), "ENOTSUP");
  EXPECT_EQ(outcome(co::Listener::listen(loop, loopback(), {.reuse_port = true})), "ENOTSUP");
  EXPECT_EQ(outcome(make_pipe()), "ENOTSUP");
  EXPECT_EQ(outcome(window_size(1)), "ENOTSUP");
  EXPECT_EQ(outcome(Loop::create({.backend = BackendKind::epoll})), "ENOTSUP");
}

}  // namespace
}  // namespace gyre
