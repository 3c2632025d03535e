// gyre:native/os: what the kernel says of the machine, where that takes more than reading /proc.
#include "engine/module.hpp"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netpacket/packet.h>
#include <pwd.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <format>
#include <map>

#include "gyre/thread.hpp"

namespace gyre {
namespace {

struct Identity {
  std::string type, hostname, release, version, machine;
  static constexpr auto fields() {
    return std::tuple{
        js::Field{"type", &Identity::type}, js::Field{"hostname", &Identity::hostname},
        js::Field{"release", &Identity::release}, js::Field{"version", &Identity::version},
        js::Field{"machine", &Identity::machine}};
  }
};

Result<Identity> identity() {
  utsname names{};
  if (::uname(&names) != 0) return fail_errno("uv_os_uname");
  return Identity{names.sysname, names.nodename, names.release, names.version, names.machine};
}

struct User {
  std::uint32_t uid, gid;
  js::Bytes username, homedir, shell;
  static constexpr auto fields() {
    return std::tuple{js::Field{"uid", &User::uid}, js::Field{"gid", &User::gid},
                      js::Field{"username", &User::username}, js::Field{"homedir", &User::homedir},
                      js::Field{"shell", &User::shell}};
  }
};

Result<User> user() {
  constexpr const char* syscall = "uv_os_get_passwd";
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> storage;
  int status = ERANGE;
  while (status == ERANGE || status == EINTR) {
    storage.resize(2 * storage.size() + 4096);
    status = ::getpwuid_r(::geteuid(), &entry, storage.data(), storage.size(), &found);
  }
  if (status != 0) return std::unexpected(Error::from_errno(status, syscall));
  if (found == nullptr) return fail(Errc::enoent, syscall);
  auto bytes = [](std::string_view text) { return js::Bytes(std::as_bytes(std::span(text))); };
  return User{entry.pw_uid, entry.pw_gid, bytes(entry.pw_name), bytes(entry.pw_dir),
              bytes(entry.pw_shell)};
}

struct Address {
  std::string name, address, netmask, mac;
  int prefix = 0;
  bool internal = false;
  std::optional<std::uint32_t> scope;  // Only IPv6 has one.
  static constexpr auto fields() {
    return std::tuple{
        js::Field{"name", &Address::name},       js::Field{"address", &Address::address},
        js::Field{"netmask", &Address::netmask}, js::Field{"mac", &Address::mac},
        js::Field{"prefix", &Address::prefix},   js::Field{"internal", &Address::internal},
        js::Field{"scope", &Address::scope}};
  }
};

std::span<const std::byte> octets(int family, const sockaddr* address) {
  if (family == AF_INET) {
    return std::as_bytes(std::span(&reinterpret_cast<const sockaddr_in*>(address)->sin_addr, 1));
  }
  return std::as_bytes(std::span(&reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr, 1));
}

std::string spelled(int family, const sockaddr* address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  ::inet_ntop(family, octets(family, address).data(), text.data(), text.size());
  return text.data();
}

Address describe(const ifaddrs& entry) {
  const int family = entry.ifa_addr->sa_family;
  Address described{.name = entry.ifa_name,
                    .address = spelled(family, entry.ifa_addr),
                    .netmask = spelled(family, entry.ifa_netmask),
                    .internal = (entry.ifa_flags & IFF_LOOPBACK) != 0};
  for (std::byte octet : octets(family, entry.ifa_netmask)) {
    described.prefix += std::popcount(std::to_integer<unsigned>(octet));
  }
  if (family == AF_INET6) {
    described.scope = reinterpret_cast<const sockaddr_in6*>(entry.ifa_addr)->sin6_scope_id;
  }
  return described;
}

// Those of the interfaces that are up.
Result<std::vector<Address>> addresses() {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) return fail_errno("uv_interface_addresses");
  std::vector<Address> all;
  std::map<std::string, std::string> macs;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    constexpr unsigned working = IFF_UP | IFF_RUNNING;
    if ((entry->ifa_flags & working) != working || entry->ifa_addr == nullptr) continue;
    const int family = entry->ifa_addr->sa_family;
    if (family == AF_PACKET) {
      const auto* mac = reinterpret_cast<const sockaddr_ll*>(entry->ifa_addr)->sll_addr;
      macs[entry->ifa_name] = std::format("{:02x}:{:02x}:{:02x}:{:02x}:{:02x}:{:02x}", mac[0],
                                          mac[1], mac[2], mac[3], mac[4], mac[5]);
    } else if ((family == AF_INET || family == AF_INET6) && entry->ifa_netmask != nullptr) {
      all.push_back(describe(*entry));
    }
  }
  ::freeifaddrs(first);
  for (Address& address : all) {
    // An alias such as "eth0:1" shares its interface's hardware.
    const std::string device = address.name.substr(0, address.name.find(':'));
    address.mac = macs.try_emplace(device, "00:00:00:00:00:00").first->second;
  }
  return all;
}

Result<int> priority(int pid) {
  errno = 0;  // -1 is a priority too.
  const int value = ::getpriority(PRIO_PROCESS, pid);
  if (errno != 0) return fail_errno("uv_os_getpriority");
  return value;
}

Result<void> set_priority(int pid, int value) {
  if (::setpriority(PRIO_PROCESS, pid, value) != 0) return fail_errno("uv_os_setpriority");
  return {};
}

const char* describe_error(int number) { return Error::from_number(number).message(); }

}  // namespace

void define_os(js::Module& module) {
  module.function<&identity>("identity");
  module.function<&user>("user");
  module.function<&addresses>("addresses");
  module.function<&priority>("priority");
  module.function<&set_priority>("setPriority");
  module.function<&usable_cores>("usableCores");
  module.function<&describe_error>("describeError");
}

}  // namespace gyre
