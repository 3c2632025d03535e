// Sockets, files and lookups, as tasks await them.
#include "fixture.hpp"

namespace gyre {
namespace {

struct Ends {
  co::Stream near;
  co::Stream far;
};

Task<Ends> connected_ends(Loop& loop) {
  auto listener = co::Listener::listen(loop, loopback()).value();
  const SocketAddress address = listener->local_address().value();
  auto near = co_await co::Stream::connect(address);
  auto far = co_await listener.accept();
  co_return Ends{std::move(near.value()), std::move(far.value())};
}

Task<Result<void>> echo_all(co::Stream& peer) {
  std::array<std::byte, 30'000> buffer{};
  for (;;) {
    const auto size = co_await peer.read(buffer);
    if (!size) co_return std::unexpected(size.error());
    if (*size == 0) co_return co_await peer.shutdown();
    const auto sent = co_await peer.write(std::span(buffer).first(*size));
    if (!sent) co_return sent;
  }
}

// Every read races a time-out.
Task<std::string> read_all_impatiently(co::Stream& stream) {
  std::string text;
  std::array<std::byte, 20'000> buffer{};
  for (unsigned round = 0;; ++round) {
    const auto size = co_await timeout(round % 4 * 100us, stream.read(buffer));
    if (!size && size.error() == Errc::etimedout) continue;
    if (size.value() == 0) co_return text;
    text += as_text(std::span(buffer).first(*size));
  }
}

template <class A>
Task<> log_outcome(Log& log, A work) {
  const auto result = co_await work;
  log.push_back(outcome(result));
}

GYRE_ON_EVERY_BACKEND(AwaitedStreams);

TEST_P(AwaitedStreams, KeepWritesWholeAndLoseNothingToACancellation) {
  Ends ends = loop().run(connected_ends(loop()));
  ASSERT_OK(ends.near->set_option(SocketOption::send_buffer_size, 65536));
  const std::array texts{noise(too_much, 1), noise(10, 2), noise(100'000, 3)};
  run_task([&]() -> Task<> {
    TaskGroup group(loop());
    group.spawn(echo_all(ends.far));
    for (const std::string& text : texts) group.spawn(ends.near.write(text));
    group.spawn(ends.near.shutdown());
    const std::string echoed = co_await read_all_impatiently(ends.near);
    EXPECT_TRUE(echoed == texts[0] + texts[1] + texts[2]);
    const auto joined = co_await group.join();
    EXPECT_OK(joined);
  });
}

TEST_P(AwaitedStreams, SendOnlyTheBeginningOfACanceledWrite) {
  Ends ends = loop().run(connected_ends(loop()));
  ASSERT_OK(ends.near->set_option(SocketOption::send_buffer_size, 65536));
  const std::string text = noise(4 * too_much);
  EXPECT_EQ(outcome(loop().run(timeout(1ms, ends.near.write(text)))), "ETIMEDOUT");
  EXPECT_EQ(ends.near->bytes_queued(), 0U);
  EXPECT_OK(loop().run(ends.near.shutdown()));
  const std::string received = loop().run(read_all_impatiently(ends.far));
  EXPECT_TRUE(received == text.substr(0, ends.near->bytes_written()));
}

TEST_P(AwaitedStreams, ReadExactlyOrReportTheEnd) {
  Ends ends = loop().run(connected_ends(loop()));
  std::array<std::byte, 4> word{};
  EXPECT_OK(loop().run(ends.near.write("wo")));
  EXPECT_OK(loop().run(ends.near.write("rd and")));
  EXPECT_OK(loop().run(ends.near.write("!")));
  ends.near.close();
  EXPECT_EQ(outcome(loop().run(ends.far.read({}))), "EINVAL");
  EXPECT_OK(loop().run(ends.far.read_exactly(word)));
  EXPECT_EQ(as_text(word), "word");
  EXPECT_OK(loop().run(ends.far.read_exactly(word)));
  EXPECT_EQ(outcome(loop().run(ends.far.read_exactly(word))), "EOF");
}

TEST_P(AwaitedStreams, CanBeDroppedWithWorkInFlight) {
  Ends ends = loop().run(connected_ends(loop()));
  ASSERT_OK(ends.near->set_option(SocketOption::send_buffer_size, 65536));
  const std::string text = noise(4 * too_much);
  std::array<std::byte, 1> byte{};
  run_task([&]() -> Task<> {
    TaskGroup group(loop());
    group.spawn(log_outcome(log, ends.near.read(byte)));
    group.spawn(log_outcome(log, ends.near.read(byte)));
    group.spawn(log_outcome(log, ends.near.write(text)));
    group.spawn(log_outcome(log, ends.near.shutdown()));
    auto later = ends.near.write("later");
    co_await sleep_for(1ms);
    ends.near = {};
    co_await group.join();
    co_await log_outcome(log, std::move(later));
    co_await log_outcome(log, ends.near.read(byte));
  });
  EXPECT_EQ(log, (Log{"EBUSY", "ECANCELED", "ECANCELED", "ECANCELED", "EBADF", "EBADF"}));
}

TEST_P(AwaitedStreams, WaitInTheKernelUntilTheyAreAccepted) {
  auto listener = co::Listener::listen(loop(), loopback()).value();
  const SocketAddress address = listener->local_address().value();
  EXPECT_EQ(outcome(co::Listener::listen(loop(), address)), "EADDRINUSE");
  EXPECT_EQ(outcome(loop().run(timeout(1ms, listener.accept()))), "ETIMEDOUT");
  const auto first = loop().run(co::Stream::connect(address)).value();
  const auto second = loop().run(co::Stream::connect("127.0.0.1", address.port)).value();
  EXPECT_FALSE(loop().alive());
  for (const co::Stream* client : {&first, &second}) {
    const auto accepted = loop().run(listener.accept()).value();
    EXPECT_EQ(accepted->peer_address().value(), (*client)->local_address().value());
  }
  listener.close();
  EXPECT_EQ(outcome(loop().run(co::Stream::connect(address))), "ECONNREFUSED");
}

TEST_P(AwaitedStreams, AllocateNothingPerOperation) {
  Lane& lane = loop().pool().add_lane({.name = "one", .threads = 1});
  Ends ends = loop().run(connected_ends(loop()));
  run_task([&]() -> Task<> {
    TaskGroup group(loop());
    group.spawn(echo_all(ends.far));
    std::array<std::byte, 16> reply{};
    std::size_t before = 0;
    for (int round = 0; round < 60; ++round) {
      if (round == 10) before = allocations();
      co_await ends.near.write("x");
      co_await timeout(1h, ends.near.read(reply));
      co_await sleep_for(0s);
      co_await run_on(lane, [] {});
    }
    EXPECT_EQ(allocations(), before);
    EXPECT_EQ(ends.near->bytes_read(), 60U);
    co_await group.cancel_and_join();
  });
}

GYRE_ON_EVERY_BACKEND(AwaitedDatagrams);

TEST_P(AwaitedDatagrams, NameTheirSenderAndSayIfTheyWereCut) {
  auto server = co::UdpSocket::bind(loop(), loopback()).value();
  auto client = co::UdpSocket::bind(loop(), loopback()).value();
  const SocketAddress to = server->local_address().value();
  std::array<std::byte, 4> buffer{};
  EXPECT_EQ(outcome(loop().run(timeout(1ms, server.receive(buffer)))), "ETIMEDOUT");
  EXPECT_EQ(outcome(loop().run(client.send(as_bytes("lost")))), "EDESTADDRREQ");
  for (const std::string_view text : {"abc", "", "too long"}) {
    EXPECT_OK(loop().run(client.send(as_bytes(text), to)));
    const co::Received received = loop().run(server.receive(buffer)).value();
    EXPECT_EQ(as_text(std::span(buffer).first(received.size)), text.substr(0, 4));
    EXPECT_EQ(received.truncated, text.size() > 4);
    EXPECT_EQ(received.sender, client->local_address().value());
  }
}

GYRE_ON_EVERY_BACKEND(AwaitedFiles);

TEST_P(AwaitedFiles, AreWrittenReadRenamedAndRemovedWhole) {
  const std::string text = noise(100'000);
  const std::string name = path("ö 文.txt");
  EXPECT_OK(loop().run(co::write_file(path("draft"), text)));
  EXPECT_OK(loop().run(co::rename(path("draft"), name)));
  EXPECT_EQ(loop().run(co::status(name)).value().size, text.size());
  EXPECT_TRUE(loop().run(co::read_file(name, text.size())).value() == text);
  EXPECT_EQ(outcome(loop().run(co::read_file(name, text.size() - 1))), "EFBIG");
  EXPECT_EQ(outcome(loop().run(co::File::open(name, OpenMode::create_new))), "EEXIST");
  EXPECT_OK(loop().run(co::remove_file(name)));
  EXPECT_EQ(outcome(loop().run(co::read_file(name))), "ENOENT");
  EXPECT_EQ(outcome(loop().run(co::read_file(name + '\0'))), "EINVAL");
  EXPECT_EQ(outcome(loop().run(co::read_file(path("")))), "EISDIR");
}

TEST_P(AwaitedFiles, KeepTheirPositionApartFromOffsets) {
  auto file = loop().run(co::File::open(path("file"), OpenMode::create_new)).value();
  EXPECT_OK(loop().run(file.write(as_bytes("abc"))));
  EXPECT_OK(loop().run(file.write(as_bytes("B"), 1)));
  EXPECT_OK(loop().run(file.write(as_bytes("def"))));
  EXPECT_OK(loop().run(file.truncate(5)));
  EXPECT_OK(loop().run(file.flush()));
  EXPECT_EQ(loop().run(file.status()).value().size, 5U);
  std::array<std::byte, 8> buffer{};
  EXPECT_EQ(as_text(std::span(buffer).first(loop().run(file.read(buffer, 0)).value())), "aBcde");
  EXPECT_EQ(loop().run(file.read(buffer)).value(), 0U);
  EXPECT_OK(loop().run(file.close()));
  EXPECT_EQ(outcome(loop().run(file.read(buffer))), "EBADF");
}

TEST_P(AwaitedFiles, StayOpenForACallThatOutlivesThem) {
  auto file = loop().run(co::File::open(path("file"), OpenMode::append)).value();
  auto write = file.write(as_bytes("late"));
  file = {};
  EXPECT_OK(loop().run(std::move(write)));
  EXPECT_EQ(loop().run(co::read_file(path("file"))).value(), "late");
}

GYRE_ON_EVERY_BACKEND(Lookups);

// Only a name that the machine knows by itself.
TEST_P(Lookups, FindThisMachine) {
  const auto found = loop().run(co::look_up("localhost", 80, {.family = Family::ipv4}));
  EXPECT_EQ(found.value().front(), loopback(80));
  EXPECT_EQ(outcome(loop().run(co::look_up(std::string(256, 'x')))), "EINVAL");
  auto listener = co::Listener::listen(loop(), loopback()).value();
  EXPECT_OK(loop().run(co::Stream::connect("localhost", listener->local_address()->port)));
}

TEST_P(Lookups, AreLeftBehindByATimeOut) {
  Latch released;
  Lane& lane = loop().pool().lane(StandardLane::dns);
  lane.resize(1);
  run_task([&]() -> Task<> {
    TaskGroup group(loop());
    group.spawn(run_on(lane, [&] { released.wait(); }));
    co_await sleep_for(0s);
    co_await log_outcome(log, timeout(0s, co::look_up("localhost")));
    released.open();
    co_await group.join();
  });
  EXPECT_EQ(log, Log{"ETIMEDOUT"});
}

}  // namespace
}  // namespace gyre
