// A chat server: `chat [PORT]`. Each line goes to everyone else, and Ctrl-C says goodbye to all.
#include <csignal>
#include <cstdio>
#include <gyre/gyre.hpp>
#include <list>

using namespace std::chrono_literals;
using gyre::Result;
using gyre::Task;

constexpr std::size_t longest_line = 4096;

struct Guest {
  std::string name;
  gyre::co::Stream stream;
  gyre::co::Queue<std::string> outbox{1024};
};

using Room = std::list<Guest>;

// A guest that has fallen too far behind is dropped, so that it holds up nobody.
void tell_others(Room& room, const Guest& speaker, const std::string& line) {
  for (Guest& guest : room) {
    if (&guest != &speaker && !guest.outbox.try_push(line)) guest.stream.close();
  }
}

// It always ends with an error, which is Errc::eof if the guest has simply left.
Task<Result<void>> hear(Room& room, Guest& guest) {
  std::array<std::byte, 256> buffer;
  std::string heard;
  while (heard.size() <= longest_line) {
    const auto size = co_await guest.stream.read(buffer);
    if (!size) co_return std::unexpected(size.error());
    if (*size == 0) co_return gyre::fail(gyre::Errc::eof);
    heard += gyre::as_text(std::span(buffer).first(*size));
    for (std::size_t end = 0; (end = heard.find('\n')) != std::string::npos;) {
      tell_others(room, guest, guest.name + ": " + heard.substr(0, end + 1));
      heard.erase(0, end + 1);
    }
    co_await gyre::sleep_for(0s);  // The others' outboxes drain meanwhile.
  }
  co_return gyre::fail(gyre::Errc::emsgsize);
}

Task<Result<void>> deliver(Guest& guest) {
  for (;;) {
    const auto line = co_await guest.outbox.pop();
    if (!line) co_return std::unexpected(line.error());
    const auto sent = co_await guest.stream.write(*line);
    if (!sent) co_return sent;
  }
}

Task<> host(Room& room, Room::iterator guest) {
  std::ignore = guest->outbox.try_push("you are " + guest->name + "\n");
  tell_others(room, *guest, guest->name + " has joined\n");
  gyre::TaskGroup halves(co_await gyre::this_loop(), gyre::OnFailure::cancel_others);
  halves.spawn(hear(room, *guest));
  halves.spawn(deliver(*guest));
  co_await halves.join();
  co_await gyre::shield(gyre::timeout(1s, guest->stream.write("goodbye\n")));
  tell_others(room, *guest, guest->name + " has left\n");
  room.erase(guest);
}

Task<Result<void>> admit(Room& room, gyre::co::Listener listener, gyre::TaskGroup& group) {
  for (unsigned number = 1;; ++number) {
    auto peer = co_await listener.accept();
    if (!peer) co_return std::unexpected(peer.error());
    const auto guest =
        room.emplace(room.end(), "guest " + std::to_string(number), std::move(*peer));
    group.spawn(host(room, guest));
  }
}

Task<> cancel_on(gyre::co::Signal signal, gyre::TaskGroup& group) {
  co_await signal.wait();
  group.cancel();
}

Task<Result<void>> serve(gyre::Loop& loop, std::uint16_t port) {
  auto listener = gyre::co::Listener::listen(loop, *gyre::SocketAddress::parse("127.0.0.1", port));
  if (!listener) co_return std::unexpected(listener.error());
  Room room;
  gyre::TaskGroup group(loop, gyre::OnFailure::cancel_others);
  if (auto interrupt = gyre::co::Signal::watch(loop, SIGINT)) {  // Windows has no signals.
    group.spawn(cancel_on(std::move(*interrupt), group));
  }
  std::printf("listening on port %d\n", (*listener)->local_address()->port);
  std::fflush(stdout);
  group.spawn(admit(room, std::move(*listener), group));
  co_return co_await group.join();
}

int main(int count, char** arguments) {
  const unsigned long port = count > 1 ? std::strtoul(arguments[1], nullptr, 10) : 7000;
  gyre::Loop loop;
  const auto served = loop.run(serve(loop, static_cast<std::uint16_t>(port)));
  if (!served)
    std::fprintf(stderr, "chat: %s: %s\n", served.error().syscall, served.error().message());
  return served ? 0 : 1;
}
