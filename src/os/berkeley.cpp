// A socket's addresses, options and multicast groups, under the kernel's names for each family.
#include "os/berkeley.hpp"

#include <cstring>

#include "os/address.hpp"

namespace gyre {
namespace {

struct OptionName {
  int level;
  int name;
};

template <class T>
Result<void> set(Descriptor socket, OptionName option, const T& value) {
  const auto* bytes = reinterpret_cast<const char*>(&value);
  if (setsockopt(socket, option.level, option.name, bytes, sizeof value) == 0) return {};
  return os::socket_failure("setsockopt");
}

template <class T>
Result<T> get(Descriptor socket, OptionName option) {
  T value{};
  socklen_t size = sizeof value;
  if (getsockopt(socket, option.level, option.name, reinterpret_cast<char*>(&value), &size) != 0) {
    return os::socket_failure("getsockopt");
  }
  return value;
}

OptionName by_family(Descriptor socket, int four, int six) {
  const bool is_six = os::socket_domain(socket) == AF_INET6;
  return is_six ? OptionName{IPPROTO_IPV6, six} : OptionName{IPPROTO_IP, four};
}

OptionName name_of(Descriptor socket, SocketOption option) {
  using enum SocketOption;
  switch (option) {
    case no_delay: return {IPPROTO_TCP, TCP_NODELAY};
    case keep_alive: return {SOL_SOCKET, SO_KEEPALIVE};
    case keep_alive_idle: return {IPPROTO_TCP, os::keep_alive_idle_option};
    case keep_alive_interval: return {IPPROTO_TCP, TCP_KEEPINTVL};
    case keep_alive_count: return {IPPROTO_TCP, TCP_KEEPCNT};
    case reset_on_close: return {SOL_SOCKET, SO_LINGER};
    case send_buffer_size: return {SOL_SOCKET, SO_SNDBUF};
    case receive_buffer_size: return {SOL_SOCKET, SO_RCVBUF};
    case type_of_service: return by_family(socket, IP_TOS, IPV6_TCLASS);
    case broadcast: return {SOL_SOCKET, SO_BROADCAST};
    case ttl: return by_family(socket, IP_TTL, IPV6_UNICAST_HOPS);
    case multicast_ttl: return by_family(socket, IP_MULTICAST_TTL, IPV6_MULTICAST_HOPS);
    case multicast_loop: return by_family(socket, IP_MULTICAST_LOOP, IPV6_MULTICAST_LOOP);
  }
  return {-1, -1};  // Which the kernel refuses.
}

// The wildcard if there is no address.
in_addr to_ipv4(const std::optional<SocketAddress>& address) {
  in_addr four{};
  if (address) std::memcpy(&four, address->ip.data(), sizeof four);
  return four;
}

Result<void> set_ipv4_membership(Descriptor socket, const Membership& membership, bool member) {
  const in_addr group = to_ipv4(membership.group);
  const in_addr interface = to_ipv4(membership.interface);
  if (!membership.source) {
    return set(socket, {IPPROTO_IP, member ? IP_ADD_MEMBERSHIP : IP_DROP_MEMBERSHIP},
               ip_mreq{.imr_multiaddr = group, .imr_interface = interface});
  }
  ip_mreq_source request{};  // Systems order its fields differently.
  request.imr_multiaddr = group;
  request.imr_interface = interface;
  request.imr_sourceaddr = to_ipv4(membership.source);
  return set(socket, {IPPROTO_IP, member ? IP_ADD_SOURCE_MEMBERSHIP : IP_DROP_SOURCE_MEMBERSHIP},
             request);
}

Result<void> set_ipv6_membership(Descriptor socket, const Membership& membership, bool member) {
  const auto stored = [](const SocketAddress& ip) {
    return SystemAddress::from(ip, "setsockopt")->storage;
  };
  const std::uint32_t interface = membership.interface ? membership.interface->scope : 0;
  if (!membership.source) {
    return set(socket, {IPPROTO_IPV6, member ? MCAST_JOIN_GROUP : MCAST_LEAVE_GROUP},
               group_req{.gr_interface = interface, .gr_group = stored(membership.group)});
  }
  return set(socket, {IPPROTO_IPV6, member ? MCAST_JOIN_SOURCE_GROUP : MCAST_LEAVE_SOURCE_GROUP},
             group_source_req{.gsr_interface = interface,
                              .gsr_group = stored(membership.group),
                              .gsr_source = stored(*membership.source)});
}

}  // namespace

Result<SocketAddress> BerkeleyNetwork::address(Descriptor socket, End end) {
  SystemAddress address;
  const bool local = end == End::local;
  if ((local ? getsockname : getpeername)(socket, address.get(), &address.size) != 0) {
    return os::socket_failure(local ? "getsockname" : "getpeername");
  }
  return address.portable();
}

Result<void> BerkeleyNetwork::set_flag(Descriptor socket, int level, int name, bool on) {
  return set(socket, {level, name}, on ? 1 : 0);
}

Result<void> BerkeleyNetwork::set_option(Descriptor socket, SocketOption option, int value) {
  const OptionName name = name_of(socket, option);
  if (option != SocketOption::reset_on_close) return set(socket, name, value);
  return set(socket, name, linger{.l_onoff = value != 0});
}

Result<int> BerkeleyNetwork::option(Descriptor socket, SocketOption option) {
  const OptionName name = name_of(socket, option);
  if (option != SocketOption::reset_on_close) return get<int>(socket, name);
  const auto lingering = get<linger>(socket, name);
  if (!lingering) return std::unexpected(lingering.error());
  return lingering->l_onoff != 0 && lingering->l_linger == 0 ? 1 : 0;
}

Result<void> BerkeleyNetwork::set_membership(Descriptor socket, const Membership& membership,
                                             bool member) {
  const Family family = membership.group.family;
  const auto differs = [family](const auto& other) { return other && other->family != family; };
  if (family == Family::local || differs(membership.interface) || differs(membership.source)) {
    return fail(Errc::einval, "setsockopt");
  }
  return family == Family::ipv4 ? set_ipv4_membership(socket, membership, member)
                                : set_ipv6_membership(socket, membership, member);
}

Result<void> BerkeleyNetwork::set_multicast_interface(Descriptor socket,
                                                      const SocketAddress& interface) {
  if (interface.family == Family::ipv6) {
    return set(socket, {IPPROTO_IPV6, IPV6_MULTICAST_IF}, interface.scope);
  }
  return set(socket, {IPPROTO_IP, IP_MULTICAST_IF}, to_ipv4(interface));
}

}  // namespace gyre
