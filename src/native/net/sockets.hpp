// What connections, listeners and UDP sockets all offer JavaScript: addresses and options.
#pragma once

#include "native/stream/byte_stream.hpp"

namespace gyre {

struct AddressInfo {
  std::string address;
  const char* family = nullptr;
  int port = 0;

  static constexpr auto fields() {
    using A = AddressInfo;
    return std::tuple{js::Field{"address", &A::address}, js::Field{"family", &A::family},
                      js::Field{"port", &A::port}};
  }
};

// A negative port makes `host` the path of a Unix socket.
inline Result<SocketAddress> to_address(std::string_view host, int port) {
  if (port < 0) return SocketAddress::local(host);
  if (!std::in_range<std::uint16_t>(port) || host.contains('\0')) return fail(Errc::einval);
  return SocketAddress::parse(host, static_cast<std::uint16_t>(port));
}

// The bits are those of lib/internal/net/address.ts.
inline BindOptions to_bind_options(unsigned flags) {
  return {.ipv6_only = (flags & 1) != 0,
          .reuse_port = (flags & 2) != 0,
          .reuse_address = (flags & 4) != 0};
}

// For a Native whose socket() is one of libgyre's.
template <class T>
struct SocketCalls {
  static Status bind(T& self, std::string_view host, int port, unsigned flags) {
    if (self.socket().closed()) return Error{Errc::ebadf}.number();
    return status_of(to_address(host, port).and_then([&](const SocketAddress& address) {
      return self.socket().bind(address, to_bind_options(flags));
    }));
  }

  static std::pair<Status, std::optional<AddressInfo>> address(T& self, bool of_peer) {
    static constexpr std::array families{"IPv4", "IPv6", "local"};
    const auto found = of_peer ? self.socket().peer_address() : self.socket().local_address();
    if (!found) return {status_of(found), std::nullopt};
    return {0,
            AddressInfo{found->host(), families[std::to_underlying(found->family)], found->port}};
  }

  static Status set_option(T& self, SocketOption option, int value) {
    return status_of(self.socket().set_option(option, value));
  }

  // The value, or a negative Status.
  static int option(T& self, SocketOption option) {
    const auto value = self.socket().option(option);
    return value ? *value : status_of(value);
  }

  static Descriptor descriptor(T& self) { return self.socket().descriptor(); }

  static Status open(T& self, Descriptor descriptor) {
    if (self.socket().closed()) return Error{Errc::ebadf}.number();
    return status_of(self.socket().open(descriptor));
  }

  static void set_referenced(T& self, bool referenced) {
    referenced ? self.socket().ref() : self.socket().unref();
  }

  static bool referenced(T& self) { return self.socket().referenced(); }
};

}  // namespace gyre
