// Socket addresses to and from text, and to and from the kernel's structures.
#include "os/address.hpp"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstring>

namespace gyre {
namespace {

constexpr std::size_t path_offset = offsetof(sockaddr_un, sun_path);

// Only macOS and FreeBSD have the field.
void record_length(auto& storage, std::size_t size) {
  if constexpr (requires { storage.ss_len; }) storage.ss_len = static_cast<std::uint8_t>(size);
}

template <class Specific>
SystemAddress wrap(const Specific& specific, std::size_t size = sizeof(Specific)) {
  SystemAddress address{.size = static_cast<socklen_t>(size)};
  std::memcpy(&address.storage, &specific, sizeof specific);
  record_length(address.storage, size);
  return address;
}

template <class Specific>
Specific unwrap(const SystemAddress& address) {
  Specific specific;
  std::memcpy(&specific, &address.storage, sizeof specific);
  return specific;
}

// A zone that names no interface is ignored, as it is in Node.
std::uint32_t scope_of(const std::string& zone) {
  std::uint32_t index = if_nametoindex(zone.c_str());
  if (index == 0) std::from_chars(zone.data(), zone.data() + zone.size(), index);
  return index;
}

}  // namespace

Result<SocketAddress> SocketAddress::parse(std::string_view ip, std::uint16_t port) {
  if (ip.contains('\0')) return fail(Errc::einval);
  SocketAddress address{.family = ip.contains(':') ? Family::ipv6 : Family::ipv4, .port = port};
  const bool six = address.family == Family::ipv6;
  const std::size_t percent = six ? ip.find('%') : std::string_view::npos;
  const std::string digits(ip.substr(0, percent));
  if (inet_pton(six ? AF_INET6 : AF_INET, digits.c_str(), address.ip.data()) != 1) {
    return fail(Errc::einval);
  }
  if (percent != std::string_view::npos) {
    address.scope = scope_of(std::string(ip.substr(percent + 1)));
  }
  return address;
}

SocketAddress SocketAddress::local(std::string_view path) {
  return {.family = Family::local, .path = std::string(path)};
}

std::string SocketAddress::host() const {
  if (family == Family::local) return path;
  std::array<char, INET6_ADDRSTRLEN> digits{};
  inet_ntop(family == Family::ipv6 ? AF_INET6 : AF_INET, ip.data(), digits.data(), digits.size());
  std::string text = digits.data();
  if (scope == 0) return text;
  std::array<char, IF_NAMESIZE> name{};
  text += '%';
  text += if_indextoname(scope, name.data()) != nullptr ? name.data() : std::to_string(scope);
  return text;
}

Result<SystemAddress> SystemAddress::from(const SocketAddress& address, const char* syscall) {
  if (address.family == Family::ipv4) {
    sockaddr_in four{.sin_family = AF_INET, .sin_port = htons(address.port)};
    std::memcpy(&four.sin_addr, address.ip.data(), sizeof four.sin_addr);
    return wrap(four);
  }
  if (address.family == Family::ipv6) {
    sockaddr_in6 six{
        .sin6_family = AF_INET6, .sin6_port = htons(address.port), .sin6_scope_id = address.scope};
    std::memcpy(&six.sin6_addr, address.ip.data(), sizeof six.sin6_addr);
    return wrap(six);
  }
  sockaddr_un local{.sun_family = AF_UNIX};
  const std::string& path = address.path;
  if (path.empty() || path.size() > sizeof local.sun_path) return fail(Errc::einval, syscall);
  path.copy(local.sun_path, path.size());
  return wrap(local, path_offset + path.size());
}

SocketAddress SystemAddress::portable() const {
  SocketAddress address;
  if (storage.ss_family == AF_INET) {
    const auto four = unwrap<sockaddr_in>(*this);
    address.port = ntohs(four.sin_port);
    std::memcpy(address.ip.data(), &four.sin_addr, sizeof four.sin_addr);
  } else if (storage.ss_family == AF_INET6) {
    const auto six = unwrap<sockaddr_in6>(*this);
    address.family = Family::ipv6;
    address.port = ntohs(six.sin6_port);
    address.scope = six.sin6_scope_id;
    std::memcpy(address.ip.data(), &six.sin6_addr, sizeof six.sin6_addr);
  } else {
    std::string_view path(reinterpret_cast<const char*>(&storage) + path_offset,
                          std::max<std::size_t>(size, path_offset) - path_offset);
    // An abstract name is all of its bytes, and a file's ends at a NUL.
    if (!path.starts_with('\0')) path = path.substr(0, path.find('\0'));
    address = SocketAddress::local(path);
  }
  return address;
}

}  // namespace gyre
