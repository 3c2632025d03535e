// A socket on a completion port. The port reports requests that have finished, while the loop asks
// what is ready, so each kind of readiness is a request that moves no bytes:
//
//   readable    a receive of no bytes, or AcceptEx on a listener
//   writable    ConnectEx while connecting, and after a send that found no room, FD_WRITE
//
// So the kernel never holds a buffer of the caller's, and an idle connection pins no memory.
#pragma once

#include <array>
#include <optional>

#include "os/address.hpp"

namespace gyre {

class PortSocket {
 public:
  // A packet with no request and this key is a wake-up. Any other key is a socket that has room.
  static constexpr ULONG_PTR wake_key = 0;

  // The kernel writes to it until its packet has been taken, even after the socket is closed.
  struct Request : OVERLAPPED {
    explicit Request(PortSocket& socket) : OVERLAPPED{}, owner(socket) {}
    PortSocket& owner;
    bool in_flight = false;
  };

  PortSocket(HANDLE port, Descriptor descriptor, bool datagrams)
      : port_(port), descriptor_(descriptor), datagrams_(datagrams) {}
  PortSocket(const PortSocket&) = delete;
  ~PortSocket() { GYRE_CHECK(!busy()); }

  [[nodiscard]] Descriptor descriptor() const { return descriptor_; }
  [[nodiscard]] bool datagrams() const { return datagrams_; }
  [[nodiscard]] bool busy() const { return probe_.in_flight || connect_.in_flight; }
  [[nodiscard]] bool retired() const { return retired_; }

  // Returns those of the events that hold now, and sees that a packet will announce the others.
  Events arm(Events wanted, bool listening);
  // These take its packets, and return what has become ready.
  Events finish(Request& request);
  Events find_room();
  // Cancels its requests, which still send their packets. The socket itself stays open.
  void retire();

  Result<void> connect(const SocketAddress& address);
  [[nodiscard]] Result<void> connect_result() const { return connected_; }
  void mark_full() { full_ = true; }
  // What a finished probe has taken from the socket, and the next call on it has to give.
  std::optional<Descriptor> take_connection();
  std::optional<Error> take_failure(const char* syscall);

 private:
  // AcceptEx wants 16 bytes more than an address.
  static constexpr DWORD address_room = sizeof(sockaddr_in6) + 16;

  static void CALLBACK on_room(void* self, BOOLEAN timed_out);

  Result<void> join_port();
  Result<void> launch(Request& request, bool finished, const char* syscall);
  Result<void> probe();
  Result<void> begin_accept();
  Result<void> finish_accept();
  void drop_candidate();
  bool watch_for_room();

  HANDLE port_;
  Descriptor descriptor_;
  bool datagrams_;
  Request probe_{*this};
  Request connect_{*this};
  Result<void> connected_;
  std::optional<Error> failure_;
  Descriptor candidate_ = no_descriptor;  // AcceptEx's. It is connected once the probe is over.
  std::array<std::byte, 2 * address_room> addresses_{};
  HANDLE room_event_ = nullptr;
  HANDLE room_wait_ = nullptr;
  bool joined_ = false;
  bool full_ = false;
  bool retired_ = false;
};

}  // namespace gyre
