// Bytes and datagrams between the program's own sockets: when they arrive, and in what pieces.
#include <algorithm>
#include <utility>

#include "sim/network.hpp"

namespace gyre::sim {
namespace {

using namespace std::chrono_literals;

// Between the pieces of one write: time enough for a reader that is about to start to see each.
constexpr Duration piece_gap = 50us;
constexpr std::size_t max_pieces = 256;
constexpr std::size_t max_datagram = 65507;
constexpr std::size_t max_letters = 4096;  // Like the kernel, a full socket drops the rest.

std::vector<std::byte> joined(std::span<const Bytes> buffers, std::size_t skip, std::size_t limit) {
  std::vector<std::byte> all;
  for (const Bytes buffer : buffers) {
    const Bytes rest = buffer.subspan(std::exchange(skip, 0));
    const Bytes part = rest.first(std::min(rest.size(), limit - all.size()));
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

// Odd amounts count from the end, so that small ones find both length prefixes and terminators.
std::size_t split_point(std::uint32_t amount, std::size_t size) {
  const std::size_t distance = 1 + amount / 2 % (size - 1);
  return amount % 2 == 0 ? distance : size - distance;
}

}  // namespace

// A Unix socket has no network to be late or to cut a write.
Instant MemoryNetwork::arrival(const StreamEnd& sender) {
  const Duration delay = sender.is_tcp() ? course_.delay(Variation::slow_delivery) : Duration{};
  return course_.now() + delay;
}

void MemoryNetwork::transmit(StreamEnd& stream, Bytes bytes) {
  Instant arrives = arrival(stream);
  if (stream.is_tcp() && bytes.size() > 1) {
    const auto split = course_.vary(Variation::split);
    if (course_.vary(Variation::shred)) {
      const std::size_t piece = (bytes.size() + max_pieces - 1) / max_pieces;
      for (; bytes.size() > piece; bytes = bytes.subspan(piece), arrives += piece_gap) {
        stream.send(bytes.first(piece), arrives);
      }
    } else if (split) {
      const std::size_t point = split_point(*split, bytes.size());
      stream.send(bytes.first(point), arrives);
      bytes = bytes.subspan(point);
      arrives = std::max(arrives, arrival(stream)) + piece_gap;
    }
  }
  stream.send(bytes, arrives);
}

Result<std::size_t> MemoryNetwork::read(const Channel& stream, std::span<std::byte> into,
                                        std::vector<Descriptor>* received) {
  StreamEnd* const end = stream_of(stream.descriptor);
  return end != nullptr ? end->read(course_.now(), into) : kernel().read(stream, into, received);
}

Result<std::size_t> MemoryNetwork::write(const Channel& stream, std::span<const Bytes> buffers,
                                         std::size_t skip, Descriptor passed) {
  StreamEnd* const end = stream_of(stream.descriptor);
  if (stream_of(passed) != nullptr || (end != nullptr && passed != no_descriptor)) {
    return fail(Errc::enotsup, "write");
  }
  if (end == nullptr) return kernel().write(stream, buffers, skip, passed);
  const auto room = end->room(course_.now());
  if (!room) return room;
  const std::vector<std::byte> bytes = joined(buffers, skip, *room);
  transmit(*end, bytes);
  course_.act();
  return bytes.size();
}

// The reader is on this very thread, so the only way to make room is to have more.
void MemoryNetwork::wait_until_writable(Descriptor descriptor) {
  StreamEnd* const end = stream_of(descriptor);
  if (end == nullptr) return kernel().wait_until_writable(descriptor);
  end->set_capacity(SIZE_MAX);
}

Result<void> MemoryNetwork::shutdown(Descriptor descriptor) {
  StreamEnd* const end = stream_of(descriptor);
  if (end == nullptr) return kernel().shutdown(descriptor);
  return end->shutdown(course_.now(), arrival(*end));
}

Result<Datagram> MemoryNetwork::receive(Descriptor descriptor, std::span<std::byte> into) {
  Entry& socket = entry(descriptor);
  if (socket.next_arrival() > course_.now()) {
    auto datagram = kernel().receive(descriptor, into);
    if (datagram) course_.observer().on_outside(outside_socket);
    return datagram;
  }
  const Letter letter = std::move(socket.letters.front());
  socket.letters.pop_front();
  into = into.first(std::min(into.size(), letter.bytes.size()));
  std::copy_n(letter.bytes.begin(), into.size(), into.begin());
  return Datagram{into, letter.sender};
}

Result<std::size_t> MemoryNetwork::send(Descriptor descriptor, std::span<const Bytes> buffers,
                                        const SocketAddress* to) {
  std::size_t size = 0;
  for (const Bytes buffer : buffers) size += buffer.size();
  if (size <= max_datagram && post(descriptor, buffers, to)) return size;
  const auto sent = kernel().send(descriptor, buffers, to);
  if (sent) {
    entry(descriptor).sends_outside = true;
    course_.observer().on_outside(outside_socket);
  }
  return sent;
}

// False unless one of the program's own sockets takes the datagram.
bool MemoryNetwork::post(Descriptor descriptor, std::span<const Bytes> buffers,
                         const SocketAddress* to) {
  const auto target = to != nullptr ? *to : kernel().address(descriptor, End::peer);
  Entry* const receiver = target ? owner_of(as_seen_locally(*target), true) : nullptr;
  if (receiver == nullptr || receiver->channels.empty()) return false;
  Entry& socket = entry(descriptor);
  if (!socket.bound && !bind(*socket.channels.front(), {.family = target->family}, {}))
    return false;
  const SocketAddress sender = as_seen_locally(*socket.bound);
  const auto partner = kernel().address(receiver->channels.front()->descriptor, End::peer);
  if (sender.family != target->family || (partner && *partner != sender)) return false;

  const Instant arrives = course_.now() + course_.delay(Variation::slow_delivery);
  std::deque<Letter>& letters = receiver->letters;
  if (letters.size() < max_letters)
    letters.push_back({arrives, sender, joined(buffers, 0, SIZE_MAX)});
  course_.act();
  return true;
}

}  // namespace gyre::sim
