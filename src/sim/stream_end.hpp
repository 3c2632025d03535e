// One end of a connection in memory, which answers as a Linux socket would. Whatever is sent has a
// time at which it arrives, and nothing overtakes what was sent before it.
#pragma once

#include <deque>
#include <vector>

#include "gyre/socket.hpp"
#include "loop/deadline.hpp"

namespace gyre::sim {

class StreamEnd {
 public:
  // It is connected from `opens` on.
  StreamEnd(SocketAddress local, SocketAddress remote, Instant opens);
  StreamEnd(const StreamEnd&) = delete;
  StreamEnd& operator=(const StreamEnd&) = delete;
  ~StreamEnd();

  static void join(StreamEnd& one, StreamEnd& other);

  [[nodiscard]] const SocketAddress& local() const { return local_; }
  [[nodiscard]] const SocketAddress& remote() const { return remote_; }
  [[nodiscard]] bool is_tcp() const { return local_.family != Family::local; }
  [[nodiscard]] Instant opens() const { return opens_; }
  [[nodiscard]] bool refused() const { return refused_; }
  void refuse() { refused_ = true; }

  [[nodiscard]] Events events(Instant now) const;
  // When a read has, or will have, something to report.
  [[nodiscard]] Instant next_arrival() const;
  // The first time after `now` at which events() may change by itself.
  [[nodiscard]] Instant next_change(Instant now) const;

  Result<std::size_t> read(Instant now, std::span<std::byte> into);
  // How many bytes a write may send, which is some.
  Result<std::size_t> room(Instant now);
  void set_capacity(std::size_t bytes) { capacity_ = bytes; }
  void send(Bytes bytes, Instant arrives);
  Result<void> shutdown(Instant now, Instant arrives);
  [[nodiscard]] bool has_shut_down() const { return shut_down_; }
  // An abortive close resets the connection, as any does that leaves bytes unread.
  void close(Instant now, Instant arrives, bool abortive);
  // Closes an end whose listener has gone without accepting it.
  void turn_away(Instant now);

 private:
  struct Segment {
    Instant arrives;
    std::vector<std::byte> bytes;
    std::size_t taken = 0;
  };

  Instant in_turn(Instant arrives) { return last_arrival_ = std::max(last_arrival_, arrives); }
  void receive_end(Instant arrives);
  void receive_reset(Instant arrives);
  bool take_reset_error(Instant now);

  SocketAddress local_;
  SocketAddress remote_;
  StreamEnd* peer_ = nullptr;  // Null once it has closed.
  std::deque<Segment> incoming_;
  std::size_t unread_ = 0;
  std::size_t capacity_;  // For what this end has sent and the peer has not read.
  Instant opens_;
  Instant last_arrival_;
  Instant ends_ = never;
  Instant resets_ = never;
  bool reset_is_news_ = false;
  bool refused_ = false;
  bool shut_down_ = false;
};

}  // namespace gyre::sim
