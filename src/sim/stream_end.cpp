// Reading, writing, ending and resetting a connection in memory.
#include "sim/stream_end.hpp"

#include <algorithm>
#include <utility>

namespace gyre::sim {
namespace {

// About what Linux holds for a connection on one machine.
constexpr std::size_t tcp_capacity = std::size_t{2560} << 10U;
constexpr std::size_t local_capacity = std::size_t{208} << 10U;

}  // namespace

StreamEnd::StreamEnd(SocketAddress local, SocketAddress remote, Instant opens)
    : local_(std::move(local)),
      remote_(std::move(remote)),
      capacity_(is_tcp() ? tcp_capacity : local_capacity),
      opens_(opens),
      last_arrival_(opens) {}

StreamEnd::~StreamEnd() {
  if (peer_ != nullptr) peer_->peer_ = nullptr;
}

void StreamEnd::join(StreamEnd& one, StreamEnd& other) {
  one.peer_ = &other;
  other.peer_ = &one;
}

Instant StreamEnd::next_arrival() const {
  return incoming_.empty() ? std::min(ends_, resets_) : incoming_.front().arrives;
}

Events StreamEnd::events(Instant now) const {
  if (now < opens_) return 0;
  const bool over = ends_ <= now && (shut_down_ || (!is_tcp() && peer_ == nullptr));
  if (over || refused_ || resets_ <= now) return readable | writable | hung_up;
  // As in the kernel, a writer is not woken for every few bytes of room.
  const bool roomy = peer_ == nullptr || peer_->unread_ <= capacity_ / 3 * 2;
  return (next_arrival() <= now ? readable : 0) | (roomy ? writable : 0);
}

Instant StreamEnd::next_change(Instant now) const {
  Instant first = never;
  for (const Instant change : {opens_, next_arrival(), resets_}) {
    if (change > now) first = std::min(first, change);
  }
  return first;
}

Result<std::size_t> StreamEnd::read(Instant now, std::span<std::byte> into) {
  if (next_arrival() > now) return fail(Errc::eagain, "read");
  std::size_t size = 0;
  while (size < into.size() && !incoming_.empty() && incoming_.front().arrives <= now) {
    Segment& segment = incoming_.front();
    const std::size_t part = std::min(into.size() - size, segment.bytes.size() - segment.taken);
    std::copy_n(segment.bytes.data() + segment.taken, part, into.data() + size);
    size += part;
    segment.taken += part;
    if (segment.taken == segment.bytes.size()) incoming_.pop_front();
  }
  unread_ -= size;
  if (size == 0 && take_reset_error(now)) return fail(Errc::econnreset, "read");
  return size;
}

Result<std::size_t> StreamEnd::room(Instant now) {
  if (take_reset_error(now)) return fail(Errc::econnreset, "write");
  if (shut_down_ || refused_ || resets_ <= now || (peer_ == nullptr && !is_tcp())) {
    return fail(Errc::epipe, "write");
  }
  const std::size_t used = peer_ != nullptr ? peer_->unread_ : 0;
  if (used >= capacity_) return fail(Errc::eagain, "write");
  return capacity_ - used;
}

void StreamEnd::send(Bytes bytes, Instant arrives) {
  // TCP learns that its peer has gone only from the answer to a write.
  if (peer_ == nullptr) return receive_reset(arrives);
  peer_->incoming_.push_back({peer_->in_turn(arrives), {bytes.begin(), bytes.end()}});
  peer_->unread_ += bytes.size();
}

Result<void> StreamEnd::shutdown(Instant now, Instant arrives) {
  if (is_tcp() && (refused_ || resets_ <= now)) return fail(Errc::enotconn, "shutdown");
  shut_down_ = true;
  if (peer_ != nullptr) peer_->receive_end(arrives);
  return {};
}

void StreamEnd::close(Instant now, Instant arrives, bool abortive) {
  StreamEnd* const peer = std::exchange(peer_, nullptr);
  if (peer == nullptr) return;
  peer->peer_ = nullptr;
  if (abortive || (!incoming_.empty() && incoming_.front().arrives <= now)) {
    return peer->receive_reset(arrives);
  }
  peer->receive_end(arrives);
  if (!incoming_.empty()) peer->receive_reset(incoming_.front().arrives);
}

void StreamEnd::turn_away(Instant now) {
  if (peer_ != nullptr && now < opens_) peer_->refuse();
  close(now, now, true);
}

void StreamEnd::receive_end(Instant arrives) {
  if (ends_ == never) ends_ = in_turn(arrives);
}

// After the end of the stream a reset shows only as a broken pipe.
void StreamEnd::receive_reset(Instant arrives) {
  if (resets_ != never) return;
  resets_ = in_turn(arrives);
  reset_is_news_ = ends_ == never;
}

bool StreamEnd::take_reset_error(Instant now) {
  return resets_ <= now && std::exchange(reset_is_news_, false);
}

}  // namespace gyre::sim
