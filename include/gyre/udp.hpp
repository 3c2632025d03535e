// UDP sockets.
#pragma once

#include <optional>

#include "gyre/socket.hpp"

namespace gyre {

struct Datagram {
  std::span<std::byte> bytes;  // May be empty. In the loop's buffer, until the callback returns.
  SocketAddress sender;
};

// One queued datagram. The caller keeps it, the array of buffers and their bytes alive until `done`
// runs, which gets the datagram's size and may destroy or reuse the request.
struct SendRequest : ListNode {
  std::span<const Bytes> buffers;
  std::optional<SocketAddress> to;  // Empty on a connected socket.
  Callback<Result<std::size_t>> done;

  Result<std::size_t> result;  // The socket's own.
};

struct Membership {
  SocketAddress group;
  std::optional<SocketAddress> interface;  // By address for IPv4, by scope for IPv6.
  std::optional<SocketAddress> source;     // For source-specific multicast.
};

class UdpSocket final : public Socket {
 public:
  // An error, such as ECONNREFUSED on a connected socket, does not stop the receiving.
  using Receiver = Callback<const Result<Datagram>&>;

  explicit UdpSocket(Loop& loop) : Socket(loop) {}

  // Takes over a UDP socket. On failure it stays the caller's.
  Result<void> open(Descriptor descriptor);
  Result<void> bind(const SocketAddress& address, BindOptions options = {});
  Result<void> connect(const SocketAddress& address);
  Result<void> disconnect();

  Result<void> receive_start(Receiver receiver);
  void receive_stop();

  // Sends one datagram now; `to` is null on a connected socket. EAGAIN if the kernel is full or
  // sends are queued. Like connect() and send(), it makes the descriptor if there is none.
  Result<std::size_t> try_send(std::span<const Bytes> buffers, const SocketAddress* to);
  // Every failure is reported through the request's `done`. The socket must not be closed.
  void send(SendRequest& request);
  // Takes back a send whose `done` has not run, and now never will. It may have gone out.
  void withdraw(SendRequest& request);
  // Of the sends whose `done` has not run.
  [[nodiscard]] std::size_t sends_queued() const { return sends_queued_; }
  [[nodiscard]] std::size_t bytes_queued() const { return bytes_queued_; }

  Result<void> join(const Membership& membership);
  Result<void> leave(const Membership& membership);
  Result<void> set_multicast_interface(const SocketAddress& interface);

 private:
  void on_ready(Events events) override;
  void on_turn() override { report_sends(); }
  void on_close() override { close_descriptor(); }
  void on_closed() override;

  Result<std::size_t> transmit(std::span<const Bytes> buffers, const SocketAddress* to);
  void flush();
  void report_sends();

  Receiver receiver_;
  List<SendRequest> queued_;
  List<SendRequest> finished_;
  std::size_t sends_queued_ = 0;
  std::size_t bytes_queued_ = 0;
};

}  // namespace gyre
