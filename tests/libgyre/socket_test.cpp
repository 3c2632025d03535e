// Addresses, connecting, listening and UDP.
#include "fixture.hpp"

namespace gyre {
namespace {

TEST(SocketAddress, ReadsAndWritesNumericAddressesOnly) {
  for (const char* text : {"127.0.0.1", "::1", "::ffff:1.2.3.4"}) {
    EXPECT_EQ(SocketAddress::parse(text).value().host(), text);
  }
  using namespace std::string_view_literals;
  for (const auto text : {""sv, "localhost"sv, "1.2.3"sv, "1.2.3.4%lo"sv, "1.2.3.4\0x"sv}) {
    EXPECT_EQ(outcome(SocketAddress::parse(text)), "EINVAL") << text;
  }
}

GYRE_ON_EVERY_BACKEND(Connecting);

TEST_P(Connecting, HoldsWritesAndAShutdownUntilItSucceeds) {
  Server server(loop(), loopback());
  Stream client(loop());
  ASSERT_OK(client.connect(*server.listener.local_address(), note_outcome("connect")));
  EXPECT_EQ(outcome(client.connect(loopback(), {})), "EALREADY");
  const Write write(client, "early");
  ASSERT_OK(client.shutdown(note_outcome("shutdown")));
  run_until([&] { return !server.accepted.empty(); });
  const Sink sink(server.accepted.front());
  run_until([&] { return !sink.end.empty(); });
  EXPECT_EQ(sink.text, "early");
  EXPECT_EQ(log, (Log{"connect ok in poll", "shutdown ok in poll"}));
  EXPECT_EQ(server.accepted.front().peer_address().value(), client.local_address().value());
}

TEST_P(Connecting, IsRefusedFromPollOverTcp) {
  Listener deaf(loop());
  ASSERT_OK(deaf.bind(loopback()));
  Stream client(loop());
  ASSERT_OK(client.connect(*deaf.local_address(), note_outcome("connect")));
  const Write write(client, "x");
  ASSERT_OK(client.shutdown(note_outcome("shutdown")));
  loop().run();
  EXPECT_EQ(log, (Log{"connect ECONNREFUSED in poll", "shutdown ECANCELED in poll"}));
  EXPECT_EQ(write.result, "ECANCELED");
}

TEST_P(Connecting, IsCanceledByClosing) {
  const Server server(loop(), loopback());
  Stream client(loop());
  ASSERT_OK(client.connect(*server.listener.local_address(), note_outcome("connect")));
  client.close(note("closed"));
  iterate();
  EXPECT_EQ(log, (Log{"connect ECANCELED in close", "closed"}));
}

GYRE_ON_EVERY_BACKEND(Listeners);

TEST_P(Listeners, AcceptABoundedBatchInEachIteration) {
  Server server(loop(), local_address());
  server.listener.set_batch(8);
  server.call(20);
  iterate(1);
  EXPECT_EQ(server.accepted.size(), 8U);
  server.listener.pause();
  EXPECT_TRUE(sleeps_soundly());
  EXPECT_EQ(server.accepted.size(), 8U);
  server.listen();
  iterate(2);
  EXPECT_EQ(server.accepted.size(), 20U);
}

TEST_P(Listeners, GiveUpTheirPortAsTheyClose) {
  Server first(loop(), loopback());
  const SocketAddress address = first.listener.local_address().value();
  iterate();
  EXPECT_EQ(outcome(Listener(loop()).bind(address)), "EADDRINUSE");
  first.listener.close();
  const Server second(loop(), address);
}

TEST_P(Listeners, PassTheirOptionsOn) {
  Server server(loop(), loopback());
  ASSERT_OK(server.listener.set_option(SocketOption::no_delay, 1));
  ASSERT_OK(server.listener.set_option(SocketOption::keep_alive_idle, 77));
  server.call(1);
  run_until([&] { return server.accepted.size() == 1; });
  EXPECT_EQ(server.accepted.front().option(SocketOption::no_delay).value(), 1);
  EXPECT_EQ(server.accepted.front().option(SocketOption::keep_alive_idle).value(), 77);
}

GYRE_ON_EVERY_BACKEND(Udp);

TEST_P(Udp, KeepsDatagramsWholeAndNamesTheirSender) {
  UdpSocket server(loop());
  UdpSocket client(loop());
  ASSERT_OK(server.bind(loopback()));
  ASSERT_OK(client.bind(loopback()));
  ASSERT_OK(server.receive_start(keep([&](const Result<Datagram>& datagram) {
    EXPECT_EQ(datagram->sender, client.local_address().value());
    log.push_back(text_of(datagram->bytes));
  })));
  const SocketAddress to = server.local_address().value();
  const std::string largest = noise(65507);
  EXPECT_EQ(client.try_send(std::array{bytes_of("ab"), bytes_of("cd")}, &to).value(), 4U);
  EXPECT_EQ(client.try_send({}, &to).value(), 0U);
  EXPECT_OK(client.try_send(std::array{bytes_of(largest)}, &to));
  EXPECT_EQ(outcome(client.try_send(std::array{bytes_of(largest), bytes_of("x")}, &to)),
            "EMSGSIZE");
  run_until([&] { return log.size() == 3; });
  EXPECT_TRUE(log == (Log{"abcd", "", largest}));
}

TEST_P(Udp, ReportsQueuedSendsInOrderFromPending) {
  UdpSocket server(loop());
  ASSERT_OK(server.bind(loopback()));
  UdpSocket client(loop());
  const std::array buffers{bytes_of("abc")};
  std::array<SendRequest, 2> requests;
  requests[0].to = server.local_address().value();
  for (SendRequest& request : requests) {
    request.buffers = buffers;
    request.done = keep([&](Result<std::size_t> sent) {
      log.push_back(outcome(sent) + " in " + phase_name(loop().phase()));
    });
    client.send(request);
  }
  EXPECT_EQ(client.sends_queued(), 2U);
  EXPECT_EQ(client.bytes_queued(), 6U);
  loop().run();
  EXPECT_EQ(log, (Log{"ok in pending", "EDESTADDRREQ in pending"}));
  EXPECT_EQ(client.bytes_queued(), 0U);
}

TEST_P(Udp, ReceivesABoundedBatchInEachIteration) {
  UdpSocket socket(loop());
  ASSERT_OK(socket.bind(loopback()));
  ASSERT_OK(socket.connect(*socket.local_address()));
  int received = 0;
  ASSERT_OK(socket.receive_start(keep([&](const Result<Datagram>& /*datagram*/) {
    if (++received < 1000) std::ignore = socket.try_send({}, nullptr);
  })));
  ASSERT_OK(socket.try_send({}, nullptr));
  run_until([&] { return received > 0; });
  EXPECT_LE(received, 32);
}

TEST_P(Udp, GoesOnReceivingAfterARefusal) {
  UdpSocket deaf(loop());  // It holds the port, and takes datagrams from none but itself.
  ASSERT_OK(deaf.bind(loopback()));
  ASSERT_OK(deaf.connect(*deaf.local_address()));
  UdpSocket socket(loop());
  ASSERT_OK(socket.connect(*deaf.local_address()));
  ASSERT_OK(socket.receive_start(
      keep([&](const Result<Datagram>& datagram) { log.push_back(outcome(datagram)); })));
  ASSERT_OK(socket.try_send({}, nullptr));
  run_until([&] { return !log.empty(); });
  EXPECT_EQ(log, Log{"ECONNREFUSED"});
  EXPECT_TRUE(socket.active());
  ASSERT_OK(socket.disconnect());
  EXPECT_EQ(outcome(socket.peer_address()), "ENOTCONN");
}

TEST_P(Udp, JoinsAndLeavesGroups) {
  UdpSocket socket(loop());
  ASSERT_OK(socket.bind(loopback()));
  Membership membership{.group = *SocketAddress::parse("239.255.0.1"), .interface = loopback()};
  EXPECT_OK(socket.join(membership));
  EXPECT_OK(socket.leave(membership));
  EXPECT_FALSE(socket.leave(membership));
  membership.source = loopback();
  EXPECT_OK(socket.join(membership));
  membership.source = *SocketAddress::parse("::1");
  EXPECT_EQ(outcome(socket.join(membership)), "EINVAL");
  EXPECT_OK(socket.set_multicast_interface(loopback()));
  EXPECT_OK(socket.set_option(SocketOption::multicast_ttl, 0));
  EXPECT_EQ(socket.option(SocketOption::multicast_ttl).value(), 0);
}

}  // namespace
}  // namespace gyre
