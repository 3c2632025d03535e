#include "native/dns/lookup.hpp"

#include <arpa/inet.h>
#include <netdb.h>

#include <array>
#include <memory>

namespace gyre {
namespace {

using AddressList = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

std::unexpected<Error> resolver_failure(int code, const char* syscall) {
  switch (code) {
    case EAI_SYSTEM: return fail_errno(syscall);
#ifdef EAI_ADDRFAMILY
    case EAI_ADDRFAMILY: return fail(Errc::eai_addrfamily, syscall);
#endif
#ifdef EAI_NODATA
    case EAI_NODATA: return fail(Errc::eai_nodata, syscall);
#endif
    case EAI_AGAIN: return fail(Errc::eai_again, syscall);
    case EAI_BADFLAGS: return fail(Errc::eai_badflags, syscall);
    case EAI_FAMILY: return fail(Errc::eai_family, syscall);
    case EAI_MEMORY: return fail(Errc::eai_memory, syscall);
    case EAI_NONAME: return fail(Errc::eai_noname, syscall);
    case EAI_OVERFLOW: return fail(Errc::eai_overflow, syscall);
    case EAI_SERVICE: return fail(Errc::eai_service, syscall);
    case EAI_SOCKTYPE: return fail(Errc::eai_socktype, syscall);
    default: return fail(Errc::eai_fail, syscall);
  }
}

Result<AddressList> addresses_of(const char* host, const char* port, int family, int flags) {
  addrinfo hints{};
  hints.ai_family = family;
  hints.ai_socktype = SOCK_STREAM;  // Or each address comes once for every type.
  hints.ai_flags = flags;
  addrinfo* found = nullptr;
  const int code = getaddrinfo(host, port, &hints, &found);
  if (code != 0) return resolver_failure(code, "getaddrinfo");
  return AddressList(found, &freeaddrinfo);
}

const void* ip_of(const addrinfo& entry) {
  if (entry.ai_family == AF_INET) return &reinterpret_cast<sockaddr_in*>(entry.ai_addr)->sin_addr;
  return &reinterpret_cast<sockaddr_in6*>(entry.ai_addr)->sin6_addr;
}

}  // namespace

Result<std::vector<std::string>> look_up(const std::string& host, int family, unsigned hints) {
  constexpr std::size_t longest_name = 255;
  if (host.size() > longest_name) return fail(Errc::einval, "getaddrinfo");
  const int flags = ((hints & v4_mapped) != 0 ? AI_V4MAPPED : 0) |
                    ((hints & all_addresses) != 0 ? AI_ALL : 0) |
                    ((hints & configured_only) != 0 ? AI_ADDRCONFIG : 0);
  const int wanted = family == 4 ? AF_INET : (family == 6 ? AF_INET6 : AF_UNSPEC);
  const auto found = addresses_of(host.c_str(), nullptr, wanted, flags);
  if (!found) return std::unexpected(found.error());
  std::vector<std::string> addresses;
  for (const addrinfo* entry = found->get(); entry != nullptr; entry = entry->ai_next) {
    std::array<char, INET6_ADDRSTRLEN> text{};
    if (inet_ntop(entry->ai_family, ip_of(*entry), text.data(), text.size()) != nullptr) {
      addresses.emplace_back(text.data());
    }
  }
  if (addresses.empty()) return fail(Errc::eai_nodata, "getaddrinfo");
  return addresses;
}

Result<std::pair<std::string, std::string>> look_up_service(const std::string& ip,
                                                            const std::string& port) {
  const auto parsed =
      addresses_of(ip.c_str(), port.c_str(), AF_UNSPEC, AI_NUMERICHOST | AI_NUMERICSERV);
  if (!parsed) return std::unexpected(parsed.error());
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> service{};
  const int code = getnameinfo((*parsed)->ai_addr, (*parsed)->ai_addrlen, host.data(), host.size(),
                               service.data(), service.size(), NI_NAMEREQD);
  if (code != 0) return resolver_failure(code, "getnameinfo");
  return std::pair<std::string, std::string>(host.data(), service.data());
}

}  // namespace gyre
