// Names and addresses, by the system's resolver.
#include <array>
#include <cstring>
#include <memory>

#include "gyre/blocking.hpp"
#include "os/address.hpp"
#include "os/os.hpp"

namespace gyre::blocking {
namespace {

constexpr std::size_t longest_name = 255;

// A list, because some systems give two of these names one number.
constexpr std::pair<int, Errc> resolver_errors[] = {
    {EAI_AGAIN, Errc::eai_again},
    {EAI_BADFLAGS, Errc::eai_badflags},
    {EAI_FAIL, Errc::eai_fail},
    {EAI_FAMILY, Errc::eai_family},
    {EAI_MEMORY, Errc::eai_memory},
    {EAI_NONAME, Errc::eai_noname},
    {EAI_SERVICE, Errc::eai_service},
    {EAI_SOCKTYPE, Errc::eai_socktype},
#ifdef EAI_ADDRFAMILY
    {EAI_ADDRFAMILY, Errc::eai_addrfamily},
#endif
#ifdef EAI_NODATA
    {EAI_NODATA, Errc::eai_nodata},
#endif
#ifdef EAI_OVERFLOW
    {EAI_OVERFLOW, Errc::eai_overflow},
#endif
};

std::unexpected<Error> resolver_failure(int code, const char* syscall) {
  for (const auto& [number, name] : resolver_errors) {
    if (number == code) return fail(name, syscall);
  }
  return os::socket_failure(syscall);  // EAI_SYSTEM, or one of Winsock's own.
}

}  // namespace

Result<std::vector<SocketAddress>> look_up(const std::string& host, std::uint16_t port,
                                           LookupOptions options) {
  if (host.size() > longest_name || host.contains('\0') || options.family == Family::local) {
    return fail(Errc::einval, "getaddrinfo");
  }
  os::prepare_process();
  addrinfo hints{};
  hints.ai_family = options.family ? domain_of(*options.family) : AF_UNSPEC;
  hints.ai_socktype = SOCK_STREAM;  // Or each address comes once for every type.
  hints.ai_flags = (options.v4_mapped ? AI_V4MAPPED : 0) | (options.all ? AI_ALL : 0) |
                   (options.configured_only ? AI_ADDRCONFIG : 0);
  addrinfo* first = nullptr;
  const int code = getaddrinfo(host.c_str(), nullptr, &hints, &first);
  if (code != 0) return resolver_failure(code, "getaddrinfo");
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, &freeaddrinfo);

  std::vector<SocketAddress> addresses;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    if (entry->ai_family != AF_INET && entry->ai_family != AF_INET6) continue;
    SystemAddress found;
    std::memcpy(&found.storage, entry->ai_addr, entry->ai_addrlen);
    addresses.emplace_back(found.portable()).port = port;
  }
  if (addresses.empty()) return fail(Errc::eai_nodata, "getaddrinfo");
  return addresses;
}

Result<HostAndService> look_up_name(const SocketAddress& address) {
  if (address.family == Family::local) return fail(Errc::einval, "getnameinfo");
  os::prepare_process();
  SystemAddress known = *SystemAddress::from(address, "getnameinfo");
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> service{};
  const int code = getnameinfo(known.get(), known.size, host.data(), host.size(), service.data(),
                               service.size(), NI_NAMEREQD);
  if (code != 0) return resolver_failure(code, "getnameinfo");
  return HostAndService{host.data(), service.data()};
}

}  // namespace gyre::blocking
