// gyre:native/dns: the system's resolver in the pool, and c-ares on the loop.
#include "engine/module.hpp"

#include "gyre/blocking.hpp"
#include "native/dns/resolver.hpp"
#include "native/net/sockets.hpp"

namespace gyre {
namespace {

// `family` is 4, 6, or 0 for both. The hints are numbered as Node numbers them on Linux.
Result<std::vector<std::string>> look_up_host(const std::string& host, int family, unsigned hints) {
  LookupOptions options{.v4_mapped = (hints & 8U) != 0,
                        .all = (hints & 16U) != 0,
                        .configured_only = (hints & 32U) != 0};
  if (family == 4 || family == 6) options.family = family == 4 ? Family::ipv4 : Family::ipv6;
  auto found = blocking::look_up(host, 0, options);
  if (!found) return std::unexpected(found.error());
  std::vector<std::string> addresses;
  for (SocketAddress& address : *found) {
    address.scope = 0;  // Node leaves the zone out.
    addresses.push_back(address.host());
  }
  return addresses;
}

Result<std::pair<std::string, std::string>> look_up_service(const std::string& ip,
                                                            const std::string& port) {
  const auto number = static_cast<std::uint16_t>(std::strtoul(port.c_str(), nullptr, 10));
  const auto address = SocketAddress::parse(ip, number);
  if (!address) return fail(Errc::einval, "getnameinfo");
  const auto found = blocking::look_up_name(*address);
  if (!found) return std::unexpected(found.error());
  return std::pair(found->host, found->service);
}

struct Record : DnsRecord {
  static constexpr auto fields() {
    return std::tuple{js::Field{"type", &Record::type}, js::Field{"ttl", &Record::ttl},
                      js::Field{"numbers", &Record::numbers}, js::Field{"texts", &Record::texts}};
  }
};

// It is pinned once for each query in flight.
class DnsChannel final : public js::Native {
 public:
  static constexpr js::NativeType type{"DnsChannel"};
  using OnAnswer = js::Function<std::uint32_t, std::optional<std::string>, std::vector<Record>>;

  DnsChannel(js::Runtime& runtime, OnAnswer on_answer)
      : Native(runtime, type),
        on_answer_(std::move(on_answer)),
        resolver_(runtime.loop(), bind<&DnsChannel::answer>(this)) {}

  Resolver& resolver() { return resolver_; }

  void query(std::uint32_t id, const std::string& name, std::uint16_t record_type) {
    pin();
    resolver_.query(id, name, record_type);
  }

  Status reverse(std::uint32_t id, std::string_view ip) {
    return status_of(to_address(ip, 0).transform([&](const SocketAddress& address) {
      pin();
      resolver_.reverse(id, address);
    }));
  }

  void cancel() { resolver_.cancel(); }
  [[nodiscard]] std::string servers() const { return resolver_.servers(); }

  // Answers with the reason if it fails.
  std::optional<std::string> set_servers(const std::string& servers) {
    const auto outcome = resolver_.set_servers(servers);
    return outcome ? std::optional<std::string>() : outcome.error();
  }

  Status set_local_address(std::string_view ip) {
    return status_of(to_address(ip, 0).transform(
        [&](const SocketAddress& address) { resolver_.set_local_address(address); }));
  }

 private:
  void answer(DnsAnswer answer) {
    std::vector<Record> records;
    records.reserve(answer.records.size());
    for (DnsRecord& record : answer.records) records.push_back({std::move(record)});
    std::optional<std::string> error;
    if (answer.error != nullptr) error = answer.error;
    on_answer_.dispatch(*this, answer.query, std::move(error), std::move(records));
    unpin();
  }

  OnAnswer on_answer_;
  Resolver resolver_;
};

js::Outcome<std::unique_ptr<DnsChannel>> make_channel(js::Runtime& runtime, js::Value owner,
                                                      DnsChannel::OnAnswer on_answer, int timeout,
                                                      int tries, int max_timeout) {
  auto channel = std::make_unique<DnsChannel>(runtime, std::move(on_answer));
  const auto started = channel->resolver().start({timeout, tries, max_timeout});
  if (!started) return std::unexpected(js::Failure{.message = started.error()});
  channel->set_owner(owner);
  return channel;
}

}  // namespace

void define_dns(js::Module& module) {
  module.blocking<&look_up_host, StandardLane::dns>("lookup");
  module.blocking<&look_up_service, StandardLane::dns>("lookupService");

  module.function<&make_channel>("makeChannel");
  module.function<&DnsChannel::query>("query");
  module.function<&DnsChannel::reverse>("reverse");
  module.function<&DnsChannel::cancel>("cancel");
  module.function<&DnsChannel::servers>("servers");
  module.function<&DnsChannel::set_servers>("setServers");
  module.function<&DnsChannel::set_local_address>("setLocalAddress");
}

}  // namespace gyre
