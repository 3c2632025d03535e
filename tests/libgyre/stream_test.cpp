// Reading, writing, ending and closing streams.
#include <deque>
#include <random>

#include "fixture.hpp"

namespace gyre {
namespace {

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
  run_until([&] { return !sink.end.empty(); });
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

TEST_P(Streams, ReportAReset) {
  const auto pair = tcp_pair();
  const Sink sink(pair->near);
  ASSERT_OK(pair->far.set_option(SocketOption::reset_on_close, 1));
  EXPECT_EQ(pair->far.option(SocketOption::reset_on_close).value(), 1);
  pair->far.close();
  run_until([&] { return !sink.end.empty(); });
  EXPECT_EQ(sink.end, "ECONNRESET");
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

}  // namespace
}  // namespace gyre
