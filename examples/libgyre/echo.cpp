// An echo server: `echo [PORT]`. It drops a client that is silent for a minute.
#include <cstdio>
#include <gyre/gyre.hpp>

using namespace std::chrono_literals;
using gyre::Result;
using gyre::Task;

Task<Result<void>> echo(gyre::co::Stream peer) {
  std::array<std::byte, 4096> buffer;
  for (;;) {
    const auto size = co_await gyre::timeout(1min, peer.read(buffer));
    if (!size) co_return std::unexpected(size.error());
    if (*size == 0) co_return {};
    const auto sent = co_await peer.write(std::span(buffer).first(*size));
    if (!sent) co_return sent;
  }
}

Task<gyre::Error> serve(gyre::Loop& loop, std::uint16_t port) {
  auto listener = gyre::co::Listener::listen(loop, *gyre::SocketAddress::parse("127.0.0.1", port));
  if (!listener) co_return listener.error();
  std::printf("listening on port %d\n", (*listener)->local_address()->port);
  std::fflush(stdout);

  gyre::TaskGroup clients(loop);  // A client's failure ends that client alone.
  auto peer = co_await listener->accept();
  while (peer) {
    clients.spawn(echo(std::move(*peer)));
    peer = co_await listener->accept();
  }
  co_await clients.cancel_and_join();
  co_return peer.error();
}

int main(int count, char** arguments) {
  const unsigned long port = count > 1 ? std::strtoul(arguments[1], nullptr, 10) : 7000;
  gyre::Loop loop;
  const gyre::Error error = loop.run(serve(loop, static_cast<std::uint16_t>(port)));
  std::fprintf(stderr, "echo: %s: %s\n", error.syscall, error.message());
  return 1;
}
