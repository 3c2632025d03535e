// Reading, writing, ending and closing streams.
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <deque>
#include <fstream>
#include <random>
#include <thread>

#include "fixture.hpp"

namespace gyre {
namespace {

// More than a socket takes at once after shrink().
constexpr std::size_t too_much = std::size_t{1} << 20U;

void shrink(Stream& stream) { ASSERT_OK(stream.set_option(SocketOption::send_buffer_size, 65536)); }

GYRE_ON_EVERY_BACKEND(Streams);

TEST_P(Streams, CarryAnyMixOfWritesIntact) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    std::mt19937 random(seed);
    const auto pair = seed % 2 == 0 ? tcp_pair() : local_pair();
    shrink(pair->near);
    pair->far.set_read_size(1000 + random() % 70000);
    const Sink sink(pair->far);
    const std::string text = noise(too_much, seed);

    std::deque<std::vector<Bytes>> pieces;
    std::deque<WriteRequest> requests;
    std::size_t completed = 0;
    for (Bytes rest = bytes_of(text); !rest.empty();) {
      auto& buffers = pieces.emplace_back(random() % 3000);  // Some have more than IOV_MAX.
      for (Bytes& buffer : buffers) {
        buffer = rest.first(std::min<std::size_t>(random() % 150, rest.size()));
        rest = rest.subspan(buffer.size());
      }
      WriteRequest& request = requests.emplace_back();
      request.buffers = buffers;
      request.done = keep([&, index = requests.size() - 1](Result<void> result) {
        EXPECT_OK(result);
        EXPECT_EQ(completed++, index);
      });
      if (random() % 2 == 0) request.written = pair->near.try_write(buffers).value();
      pair->near.write(request);
      if (random() % 3 == 0) iterate(1);
    }
    ASSERT_OK(pair->near.shutdown({}));
    run_until([&] { return !sink.end.empty(); });
    EXPECT_TRUE(sink.text == text) << "seed " << seed;
    EXPECT_EQ(completed, requests.size());
    EXPECT_EQ(pair->near.bytes_written(), text.size());
    EXPECT_EQ(pair->far.bytes_read(), text.size());
    EXPECT_EQ(pair->near.bytes_queued(), 0U);
  }
}

TEST_P(Streams, HoldWritesBackUntilThePeerReads) {
  const auto pair = local_pair();
  shrink(pair->near);
  pair->near.unref();
  const Write write(pair->near, noise(too_much));
  EXPECT_TRUE(sleeps_soundly());
  EXPECT_EQ(write.result, "");
  EXPECT_GT(pair->near.bytes_queued(), 0U);
  EXPECT_TRUE(pair->near.holds_loop());
  EXPECT_EQ(pair->near.try_write(bytes_of("jumps the queue")).value(), 0U);
  const Sink sink(pair->far);
  run_until([&] { return sink.text.size() == too_much && write.result == "ok"; });
  EXPECT_FALSE(pair->near.holds_loop());
}

TEST_P(Streams, ReportAnEndOnceAndKeepWriting) {
  const auto pair = tcp_pair();
  const Sink far(pair->far);
  ASSERT_OK(pair->near.shutdown(note_outcome("shutdown")));
  EXPECT_EQ(outcome(pair->near.shutdown({})), "ENOTCONN");
  const Write late(pair->near, "late");
  run_until([&] { return !far.end.empty(); });
  const Sink near(pair->near);
  const Write reply(pair->far, "reply");
  run_until([&] { return near.text == "reply"; });
  EXPECT_EQ(far.end, "EOF");
  EXPECT_EQ(late.result, "EPIPE");
  EXPECT_EQ(log, Log{"shutdown ok in pending"});
}

TEST_P(Streams, SleepWhileWaitingToWriteToAPeerThatHasEnded) {
  const auto pair = local_pair();
  shrink(pair->near);
  ASSERT_OK(pair->far.shutdown({}));
  const Write write(pair->near, noise(too_much));
  EXPECT_TRUE(sleeps_soundly());
  const Sink sink(pair->far);
  run_until([&] { return sink.text.size() == too_much && write.result == "ok"; });
}

TEST_P(Streams, SleepWhilePausedAndHungUpThenReadWhatWasLeft) {
  const auto pair = local_pair();
  ASSERT_OK(pair->far.read_start({}));
  iterate();
  pair->far.read_stop();
  ASSERT_OK(pair->near.try_write(bytes_of("last words")));
  pair->near.close();
  EXPECT_TRUE(sleeps_soundly());
  const Sink sink(pair->far);
  iterate(1);
  EXPECT_EQ(sink.text, "last words");
  EXPECT_EQ(sink.end, "EOF");
}

TEST_P(Streams, CancelTheirRequestsBeforeTheCloseCallback) {
  const auto pair = local_pair();
  shrink(pair->near);
  const Write sent(pair->near, "sent");
  Write stuck(pair->near, noise(too_much));
  stuck.request.done = note_outcome("write");
  ASSERT_OK(pair->near.shutdown(note_outcome("shutdown")));
  pair->near.close(note("closed"));
  EXPECT_EQ(pair->near.descriptor(), no_descriptor);
  loop().run();
  EXPECT_EQ(sent.result, "ok");
  EXPECT_EQ(log, (Log{"write ECANCELED in close", "shutdown ECANCELED in close", "closed"}));
}

TEST_P(Streams, ReportEveryWriteWhenACallbackClosesThem) {
  const auto pair = local_pair();
  Write first(pair->near, "first");
  first.request.done = keep([&](Result<void> /*result*/) { pair->near.close(); });
  const Write second(pair->near, "second");
  loop().run();
  EXPECT_EQ(second.result, "ok");
}

TEST_P(Streams, CanBeDestroyedInTheirOwnCallbacks) {
  auto reading = local_pair();
  ASSERT_OK(reading->near.try_write(bytes_of("ab")));
  reading->far.set_read_size(1);
  ASSERT_OK(reading->far.read_start(keep([&](Result<std::span<std::byte>>) { reading.reset(); })));
  auto writing = local_pair();
  Write first(writing->near, "first");
  first.request.done = keep([&](Result<void> /*result*/) { writing.reset(); });
  const Write second(writing->near, "second");
  loop().run();
  EXPECT_EQ(second.result, "");
}

TEST_P(Streams, ReportAResetAndABrokenPipe) {
  const auto pair = tcp_pair();
  const Sink sink(pair->near);
  ASSERT_OK(pair->far.set_option(SocketOption::reset_on_close, 1));
  EXPECT_EQ(pair->far.option(SocketOption::reset_on_close).value(), 1);
  pair->far.close();
  run_until([&] { return !sink.end.empty(); });
  EXPECT_EQ(sink.end, "ECONNRESET");

  std::array<Descriptor, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  close(ends[0]);
  Stream broken(loop());
  ASSERT_OK(broken.open(ends[1]));
  EXPECT_EQ(outcome(broken.try_write(bytes_of("x"))), "EPIPE");
}

TEST_P(Streams, ShareTheLoopWithOneThatNeverRunsDry) {
  const auto busy = local_pair();
  ASSERT_OK(busy->near.try_write(bytes_of(noise(1000))));
  busy->far.set_read_size(1);
  const Sink flood(busy->far);
  const auto quiet = local_pair();
  ASSERT_OK(quiet->near.try_write(bytes_of("me too")));
  const Sink other(quiet->far);
  iterate(1);
  EXPECT_EQ(other.text, "me too");
  EXPECT_LE(flood.text.size(), 32U);
  run_until([&] { return flood.text.size() == 1000; });
}

TEST_P(Streams, AreAllServedByOnePollAndClosedAtOnce) {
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

TEST_P(Streams, SeeWhatThisThreadWroteByTheNextPoll) {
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

TEST_P(Streams, AreNotStarvedByALoopThatNeverSleeps) {
  const auto pair = tcp_pair();
  const Sink sink(pair->far);
  Idle idle(loop(), {});
  idle.start();
  iterate();
  ASSERT_EQ(write(pair->near.descriptor(), "x", 1), 1);
  run_until([&] { return sink.text == "x"; });
}

TEST_P(Streams, AnswerARequestWithNoAllocationOrChangeOfInterest) {
  const auto pair = tcp_pair();
  int answered = 0;
  Stream::Reader serve;
  serve = keep([&](Result<std::span<std::byte>> request) {
    pair->far.read_stop();
    std::ignore = pair->far.try_write(*request);
    std::ignore = pair->far.read_start(serve);
  });
  ASSERT_OK(pair->far.read_start(serve));
  ASSERT_OK(pair->near.read_start(keep([&](Result<std::span<std::byte>> reply) {
    if (++answered % 50 == 0) loop().stop();
    std::ignore = pair->near.try_write(*reply);
  })));
  ASSERT_OK(pair->near.try_write(bytes_of("x")));
  loop().run();

  const auto before = std::pair(allocations(), epoll_ctl_calls());
  loop().run();
  EXPECT_EQ(std::pair(allocations(), epoll_ctl_calls()), before);
  EXPECT_EQ(answered, 100);
  static_assert(sizeof(Stream) <= 300);
}

TEST_P(Streams, WriteInPlaceWhenBlocking) {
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

TEST_P(Streams, ReadARegularFile) {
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

TEST_P(Streams, PassDescriptorsAndCloseTheUnclaimed) {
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

TEST_P(Streams, RefuseWhatTheyCannotDo) {
  Stream stream(loop());
  EXPECT_EQ(outcome(stream.open(9999)), "EINVAL");
  EXPECT_EQ(outcome(stream.read_start({})), "ENOTCONN");
  EXPECT_EQ(outcome(stream.shutdown({})), "ENOTCONN");
  EXPECT_EQ(outcome(stream.local_address()), "EBADF");
  EXPECT_EQ(outcome(stream.try_write(bytes_of("x"))), "EBADF");
  const Write write(stream, "x");
  EXPECT_EQ(write.result, "");
  loop().run();
  EXPECT_EQ(write.result, "EBADF");
}

GYRE_ON_EVERY_BACKEND(Descriptors);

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
