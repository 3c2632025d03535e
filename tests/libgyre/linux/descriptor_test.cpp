// Unix sockets, pipes, and descriptors that are also used behind the loop's back.
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <deque>
#include <filesystem>
#include <fstream>
#include <thread>

#include "fixture.hpp"

namespace {

std::optional<rlim_t> limit_in_accept;

}  // namespace

// The limit holds for this call alone, because the sanitizers need descriptors of their own.
extern "C" int accept4(int listener, sockaddr* peer, socklen_t* size, int flags) {
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit lowered{limit_in_accept.value_or(usual.rlim_cur), usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &lowered);
  const long accepted = syscall(SYS_accept4, listener, peer, size, flags);
  setrlimit(RLIMIT_NOFILE, &usual);
  return static_cast<int>(accepted);
}

namespace gyre {
namespace {

// While it lives, accept4() finds every descriptor below the limit taken.
class Exhaustion {
 public:
  explicit Exhaustion(Descriptor limit) {
    while (fillers_.empty() || fillers_.back() < limit) fillers_.push_back(dup(0));
    limit_in_accept = limit;
  }
  ~Exhaustion() {
    limit_in_accept.reset();
    for (const Descriptor filler : fillers_) close(filler);
  }

 private:
  std::vector<Descriptor> fillers_;
};

GYRE_ON_EVERY_BACKEND(UnixSockets);

TEST_P(UnixSockets, FailFromPendingIfMissing) {
  Stream client(loop());
  EXPECT_EQ(outcome(client.connect(SocketAddress::local(std::string(109, 'x')), {})), "EINVAL");
  ASSERT_OK(client.connect(SocketAddress::local(path("missing")), note_outcome("connect")));
  EXPECT_TRUE(log.empty());
  loop().run();
  EXPECT_EQ(log, Log{"connect ENOENT in pending"});
}

TEST_P(UnixSockets, GiveUpTheirAddressAsTheirProcessEnds) {
  const SocketAddress address = SocketAddress::local('\0' + path("abstract"));
  for (int round = 0; round < 3; ++round) {
    const int child = fork();
    if (child == 0) {
      const auto own = another_loop();
      const Server server(*own, address);
      own->run_once(0s);
      _exit(server.listener.active() ? 0 : 1);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
    EXPECT_OK(Listener(loop()).bind(address));
  }
}

TEST_P(UnixSockets, RemoveOnlyTheFileThatTheyMade) {
  const SocketAddress address = SocketAddress::local(path("socket"));
  Server server(loop(), address);
  EXPECT_EQ(server.listener.local_address().value(), address);
  EXPECT_EQ(outcome(Listener(loop()).bind(address)), "EADDRINUSE");
  EXPECT_TRUE(std::filesystem::exists(address.path));
  server.listener.close();
  EXPECT_FALSE(std::filesystem::exists(address.path));
}

TEST_P(UnixSockets, TakeAnAbstractName) {
  const SocketAddress address = SocketAddress::local('\0' + path("abstract"));
  Server server(loop(), address);
  EXPECT_EQ(server.listener.local_address().value(), address);
  server.call(1);
  run_until([&] { return server.accepted.size() == 1; });
}

TEST_P(UnixSockets, DropConnectionsWhenDescriptorsRunOut) {
  Server server(loop(), SocketAddress::local(path("socket")));
  server.call(3);
  {
    const Exhaustion exhaustion(64);
    iterate();
  }
  EXPECT_EQ(server.listener.dropped(), 3U);
  server.call(1);
  run_until([&] { return server.accepted.size() == 1; });
}

TEST_P(UnixSockets, BackOffWhenEvenTheSpareDescriptorIsLost) {
  Server server(loop(), SocketAddress::local(path("socket")));
  server.call(1);
  {
    const Exhaustion exhaustion(0);
    EXPECT_TRUE(sleeps_soundly());
    EXPECT_TRUE(server.accepted.empty());
  }
  run_until([&] { return server.accepted.size() == 1; });
}

GYRE_ON_EVERY_BACKEND(Descriptors);

TEST_P(Descriptors, OfAPipeCanBeAwaited) {
  const PipeEnds ends = make_pipe().value();
  auto reader = co::Stream::open(loop(), ends.read).value();
  EXPECT_OK(loop().run(co::Stream::open(loop(), ends.write)->write("piped")));
  std::array<std::byte, 8> buffer{};
  EXPECT_EQ(as_text(std::span(buffer).first(loop().run(reader.read(buffer)).value())), "piped");
  EXPECT_EQ(loop().run(reader.read(buffer)).value(), 0U);
}

TEST_P(Descriptors, ReportABrokenPipe) {
  std::array<Descriptor, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  close(ends[0]);
  Stream broken(loop());
  ASSERT_OK(broken.open(ends[1]));
  EXPECT_EQ(outcome(broken.try_write(bytes_of("x"))), "EPIPE");
}

TEST_P(Descriptors, AreAllServedByOnePollAndClosedAtOnce) {
  std::deque<std::unique_ptr<StreamPair>> pairs;
  std::deque<Sink> sinks;
  for (int made = 0; made < 300; ++made) sinks.emplace_back(pairs.emplace_back(local_pair())->far);
  const auto closing = local_pair();
  const Sink unused(closing->far);
  iterate();
  for (const auto& pair : pairs) ASSERT_OK(pair->near.try_write(bytes_of("x")));
  iterate(1);
  for (const Sink& sink : sinks) ASSERT_EQ(sink.text, "x");

  iterate();
  for (const auto& pair : pairs) ASSERT_OK(pair->near.try_write(bytes_of("y")));
  closing->far.close();
  EXPECT_EQ(outcome(closing->near.try_write(bytes_of("x"))), "EPIPE");
}

TEST_P(Descriptors, SeeWhatThisThreadWroteByTheNextPoll) {
  const auto pair = tcp_pair();
  ASSERT_OK(pair->near.set_option(SocketOption::no_delay, 1));
  const Sink sink(pair->far);
  for (std::size_t sent = 1; sent <= 100; ++sent) {
    iterate();
    ASSERT_OK(pair->near.try_write(bytes_of("x")));
    // The kernel need not deliver on loopback at once. Wait for that behind the loop's back.
    pollfd arrival{.fd = pair->far.descriptor(), .events = POLLIN};
    ASSERT_EQ(poll(&arrival, 1, 30000), 1);
    iterate(1);
    ASSERT_EQ(sink.text.size(), sent);
  }
}

TEST_P(Descriptors, AreNotStarvedByALoopThatNeverSleeps) {
  const auto pair = tcp_pair();
  const Sink sink(pair->far);
  Idle idle(loop(), {});
  idle.start();
  iterate();
  ASSERT_EQ(write(pair->near.descriptor(), "x", 1), 1);
  run_until([&] { return sink.text == "x"; });
}

TEST_P(Descriptors, WriteInPlaceWhenBlocking) {
  std::array<Descriptor, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_NONBLOCK), 0);
  ASSERT_EQ(fcntl(ends[0], F_SETFL, 0), 0);
  std::size_t drained = 0;
  std::jthread reader([&] {
    std::array<char, 65536> buffer{};
    while (drained < too_much) drained += read(ends[0], buffer.data(), buffer.size());
    close(ends[0]);
  });
  Stream stream(loop());
  EXPECT_OK(stream.open(ends[1], {.blocking = true}));
  EXPECT_EQ(stream.try_write(bytes_of(noise(too_much))).value(), too_much);
}

TEST_P(Descriptors, CanBeRegularFiles) {
  const std::string text = noise(200000);
  std::ofstream(path("file")) << text;
  Stream stream(loop());
  ASSERT_OK(stream.open(open(path("file").c_str(), O_RDONLY)));
  const Sink sink(stream);
  loop().run();
  EXPECT_EQ(stream.kind(), DescriptorKind::file);
  EXPECT_TRUE(sink.text == text);
  EXPECT_EQ(sink.end, "EOF");
}

TEST_P(Descriptors, ArePassedAndClosedIfUnclaimed) {
  const auto channel = local_pair({.ipc = true});
  const auto passed = tcp_pair();
  const Write first(channel->near, "a", passed->far.descriptor());
  const Write second(channel->near, "b", passed->far.descriptor());
  const Sink messages(channel->far);
  run_until([&] { return messages.text == "ab"; });

  Stream received(loop());
  ASSERT_OK(received.open(channel->far.take_descriptor()));
  EXPECT_EQ(fcntl(received.descriptor(), F_GETFD), FD_CLOEXEC);
  const Sink sink(received);
  ASSERT_OK(passed->near.try_write(bytes_of("hello")));
  run_until([&] { return sink.text == "hello"; });
  const Write over_tcp(passed->near, "x", received.descriptor());
  iterate();
  EXPECT_EQ(over_tcp.result, "EINVAL");
}

TEST_P(Descriptors, GetNoEventsMeantForAnEarlierHolderOfTheirNumber) {
  std::array pairs{local_pair(), local_pair()};
  std::array<Descriptor, 2> quiet{};
  ASSERT_EQ(pipe(quiet.data()), 0);
  Watcher heir(loop(), keep([&](Events /*events*/) { log.emplace_back("heir"); }));
  for (const std::size_t index : {0U, 1U}) {
    ASSERT_OK(pairs[index]->near.try_write(bytes_of("x")));
    ASSERT_OK(pairs[index]->far.read_start(keep([&, index](Result<std::span<std::byte>>) {
      log.emplace_back("read");
      const Descriptor number = pairs[1 - index]->far.descriptor();
      pairs[1 - index]->far.close();
      heir.start(dup2(quiet[0], number), readable);
    })));
  }
  iterate();
  EXPECT_EQ(log, Log{"read"});
  const Descriptor number = heir.descriptor();
  heir.stop();
  for (const Descriptor descriptor : {number, quiet[0], quiet[1]}) close(descriptor);
}

TEST_P(Descriptors, FallSilentWhenClosedThoughACopyLivesOn) {
  const auto pair = local_pair();
  const Descriptor copy = dup(pair->far.descriptor());
  const Sink sink(pair->far);
  iterate();
  pair->far.close();
  ASSERT_OK(pair->near.try_write(bytes_of("x")));
  EXPECT_TRUE(sleeps_soundly());
  close(copy);
}

TEST_P(Descriptors, CanHaveSeveralWatchers) {
  const auto pair = local_pair();
  Watcher reader(loop(), keep([&](Events events) { log.push_back(std::to_string(events)); }));
  Watcher writer(loop(), keep([&](Events events) {
                   log.push_back(std::to_string(events));
                   writer.stop();
                 }));
  reader.start(pair->far.descriptor(), readable);
  writer.start(pair->far.descriptor(), writable);
  iterate();
  ASSERT_EQ(write(pair->near.descriptor(), "x", 1), 1);
  iterate(2);
  EXPECT_EQ(log, (Log{"2", "1", "1"}));
}

}  // namespace
}  // namespace gyre
