// Addresses, options, and what streams, listeners and UDP sockets share.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "gyre/descriptor.hpp"

namespace gyre {

class Network;

enum class Family : std::uint8_t { ipv4, ipv6, local };

struct SocketAddress {
  Family family = Family::ipv4;
  std::uint16_t port = 0;
  std::uint32_t scope = 0;            // IPv6: the index of an interface, or 0.
  std::array<std::uint8_t, 16> ip{};  // In network order; IPv4 fills the first four.
  std::string path;                   // Family::local. A leading NUL makes it abstract.

  // "127.0.0.1", "::1" or "fe80::1%eth0". Anything else, a host name too, is EINVAL.
  static Result<SocketAddress> parse(std::string_view ip, std::uint16_t port = 0);
  // A Unix socket's. Binding or connecting to one of over 108 bytes is EINVAL.
  static SocketAddress local(std::string_view path);

  // The IP address as parse() takes it, or the path.
  [[nodiscard]] std::string host() const;

  bool operator==(const SocketAddress&) const = default;
};

struct BindOptions {
  bool ipv6_only = false;
  bool reuse_port = false;     // The kernel spreads the load over all the sockets that set it.
  bool reuse_address = false;  // For UDP. TCP always has it.
};

// Flags are 0 or 1. The IP options follow the socket's family. A connection inherits no_delay and
// the keep_alive options from its listener, which saves a system call for each.
enum class SocketOption : std::uint8_t {
  no_delay,
  keep_alive,
  keep_alive_idle,      // Seconds before the first probe.
  keep_alive_interval,  // Seconds between probes.
  keep_alive_count,
  reset_on_close,  // Closing sends RST and drops unsent data.
  send_buffer_size,
  receive_buffer_size,
  type_of_service,
  broadcast,
  ttl,
  multicast_ttl,
  multicast_loop,
};

// A socket has no descriptor until it is opened, bound or connected, and until then its other
// methods fail with EBADF. It owns that descriptor, but never closes 0, 1 or 2. After a failed
// bind() or connect() it may have one all the same.
class Socket : public IoHandle {
 public:
  ~Socket() override;

  [[nodiscard]] Result<SocketAddress> local_address() const;
  [[nodiscard]] Result<SocketAddress> peer_address() const;
  Result<void> set_option(SocketOption option, int value);
  [[nodiscard]] Result<int> option(SocketOption option) const;

 protected:
  using IoHandle::IoHandle;

  [[nodiscard]] Network& network() const;
  // Both make the descriptor if there is none.
  Result<void> ensure_open(Family family, bool datagrams);
  Result<void> bind_to(const SocketAddress& address, BindOptions options, bool datagrams);
  // Takes over a descriptor of one of these kinds, or of any if none is given.
  Result<void> take_over(Descriptor descriptor, std::span<const DescriptorKind> kinds,
                         bool blocking);
  void close_descriptor();
};

}  // namespace gyre
