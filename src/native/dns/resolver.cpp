#include "native/dns/resolver.hpp"

#include <ares.h>
#include <arpa/inet.h>
#include <netdb.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace gyre {
namespace {

// In the order of ares_status_t.
constexpr std::array error_names{"",
                                 "ENODATA",
                                 "EFORMERR",
                                 "ESERVFAIL",
                                 "ENOTFOUND",
                                 "ENOTIMP",
                                 "EREFUSED",
                                 "EBADQUERY",
                                 "EBADNAME",
                                 "EBADFAMILY",
                                 "EBADRESP",
                                 "ECONNREFUSED",
                                 "ETIMEOUT",
                                 "EOF",
                                 "EFILE",
                                 "ENOMEM",
                                 "EDESTRUCTION",
                                 "EBADSTR",
                                 "EBADFLAGS",
                                 "ENONAME",
                                 "EBADHINTS",
                                 "ENOTINITIALIZED",
                                 "ELOADIPHLPAPI",
                                 "EADDRGETNETWORKPARAMS",
                                 "ECANCELLED",
                                 "ESERVICE",
                                 "ENOSERVER"};
static_assert(error_names.size() == ARES_ENOSERVER + 1);

const char* error_name(int status) {
  if (status == ARES_SUCCESS) return nullptr;
  return std::cmp_less(status, error_names.size()) ? error_names[status] : "UNKNOWN";
}

Resolver::Outcome outcome_of(int status) {
  if (status != ARES_SUCCESS) return std::unexpected(ares_strerror(status));
  return {};
}

std::u16string widen(const unsigned char* bytes, std::size_t size) { return {bytes, bytes + size}; }

std::u16string widen(const char* text) {
  if (text == nullptr) return {};
  return widen(reinterpret_cast<const unsigned char*>(text), std::strlen(text));
}

std::u16string spell(int family, const void* address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return widen(inet_ntop(family, address, text.data(), text.size()));
}

void add_field(DnsRecord& record, const ares_dns_rr_t* from, ares_dns_rr_key_t key) {
  auto& [type, ttl, numbers, texts] = record;
  std::size_t size = 0;
  switch (ares_dns_rr_key_datatype(key)) {
    case ARES_DATATYPE_U8: return numbers.push_back(ares_dns_rr_get_u8(from, key));
    case ARES_DATATYPE_U16: return numbers.push_back(ares_dns_rr_get_u16(from, key));
    case ARES_DATATYPE_U32: return numbers.push_back(ares_dns_rr_get_u32(from, key));
    case ARES_DATATYPE_INADDR:
      return texts.push_back(spell(AF_INET, ares_dns_rr_get_addr(from, key)));
    case ARES_DATATYPE_INADDR6:
      return texts.push_back(spell(AF_INET6, ares_dns_rr_get_addr6(from, key)));
    case ARES_DATATYPE_NAME:
    case ARES_DATATYPE_STR: return texts.push_back(widen(ares_dns_rr_get_str(from, key)));
    case ARES_DATATYPE_BIN:
    case ARES_DATATYPE_BINP: {
      const unsigned char* bytes = ares_dns_rr_get_bin(from, key, &size);
      return texts.push_back(widen(bytes, size));
    }
    case ARES_DATATYPE_ABINP:
      for (std::size_t i = 0; i < ares_dns_rr_get_abin_cnt(from, key); i++) {
        const unsigned char* bytes = ares_dns_rr_get_abin(from, key, i, &size);
        texts.push_back(widen(bytes, size));
      }
      return;
    default: return;
  }
}

std::vector<DnsRecord> records_of(const ares_dns_record_t* reply) {
  std::vector<DnsRecord> records;
  for (std::size_t i = 0; i < ares_dns_record_rr_cnt(reply, ARES_SECTION_ANSWER); i++) {
    const ares_dns_rr_t* from = ares_dns_record_rr_get_const(reply, ARES_SECTION_ANSWER, i);
    if (ares_dns_rr_get_class(from) != ARES_CLASS_IN) continue;
    DnsRecord& record = records.emplace_back();
    record.type = ares_dns_rr_get_type(from);
    record.ttl = ares_dns_rr_get_ttl(from);
    std::size_t count = 0;
    const ares_dns_rr_key_t* keys = ares_dns_rr_get_keys(ares_dns_rr_get_type(from), &count);
    for (const ares_dns_rr_key_t key : std::span(keys, count)) add_field(record, from, key);
  }
  return records;
}

std::vector<DnsRecord> records_of(const hostent& host) {
  std::vector<std::u16string> names;
  for (char** alias = host.h_aliases; *alias != nullptr; alias++) names.push_back(widen(*alias));
  // A server's answer repeats the name among the aliases, and the hosts file's does not.
  if (!std::ranges::contains(names, widen(host.h_name))) {
    names.insert(names.begin(), widen(host.h_name));
  }
  std::vector<DnsRecord> records;
  records.reserve(names.size());
  for (auto& name : names) records.push_back({ARES_REC_TYPE_PTR, 0, {}, {std::move(name)}});
  return records;
}

}  // namespace

// c-ares owns it until its one callback.
struct Resolver::Query {
  Resolver& resolver;
  std::uint32_t id;

  static void finish(void* self, int status, std::vector<DnsRecord> records) {
    const std::unique_ptr<Query> query(static_cast<Query*>(self));
    query->resolver.finish({query->id, error_name(status), std::move(records)});
  }
};

struct Resolver::Connection {
  Connection(Resolver& owner, Descriptor descriptor)
      : resolver(owner),
        socket(descriptor),
        watcher(owner.timer_.loop(), bind<&Connection::on_ready>(this)) {}

  void on_ready(Events events) { resolver.process(socket, events); }

  Resolver& resolver;
  Descriptor socket;
  Watcher watcher;
};

Resolver::Resolver(Loop& loop, Callback<DnsAnswer> on_answer)
    : on_answer_(on_answer),
      timer_(loop, bind<&Resolver::expire>(this)),
      reporter_(loop, bind<&Resolver::report>(this)) {}

Resolver::~Resolver() {
  if (channel_ != nullptr) ares_destroy(channel_);
}

Resolver::Outcome Resolver::start(Options options) {
  ares_options settings{};
  // A server's refusal is the program's to see, and so is every change of a record: no cache.
  int mask = ARES_OPT_FLAGS | ARES_OPT_QUERY_CACHE | ARES_OPT_TRIES | ARES_OPT_SOCK_STATE_CB;
  settings.flags = ARES_FLAG_NOCHECKRESP;
  settings.tries = options.tries;
  settings.timeout = options.timeout;
  settings.maxtimeout = options.max_timeout;
  if (options.timeout >= 0) mask |= ARES_OPT_TIMEOUTMS;
  if (options.max_timeout > 0) mask |= ARES_OPT_MAXTIMEOUTMS;
  settings.sock_state_cb_data = this;
  settings.sock_state_cb = [](void* self, ares_socket_t socket, int read, int write) {
    static_cast<Resolver*>(self)->watch(socket,
                                        (read != 0 ? readable : 0) | (write != 0 ? writable : 0));
  };
  return outcome_of(ares_init_options(&channel_, &settings, mask));
}

void Resolver::query(std::uint32_t id, const std::string& name, int type) {
  if (name.contains('\0')) return finish({id, error_name(ARES_EBADNAME), {}});
  auto answered = [](void* query, ares_status_t status, std::size_t /*timeouts*/,
                     const ares_dns_record_t* reply) {
    Query::finish(query, status, records_of(reply));
  };
  ares_query_dnsrec(channel_, name.c_str(), ARES_CLASS_IN, static_cast<ares_dns_rec_type_t>(type),
                    answered, new Query{*this, id}, nullptr);
  arm();
}

void Resolver::reverse(std::uint32_t id, const SocketAddress& address) {
  auto answered = [](void* query, int status, int /*timeouts*/, hostent* host) {
    Query::finish(query, status, host != nullptr ? records_of(*host) : std::vector<DnsRecord>());
  };
  const bool ipv4 = address.family == Family::ipv4;
  ares_gethostbyaddr(channel_, address.ip.data(), ipv4 ? sizeof(in_addr) : sizeof(in6_addr),
                     ipv4 ? AF_INET : AF_INET6, answered, new Query{*this, id});
  arm();
}

void Resolver::cancel() {
  ares_cancel(channel_);
  arm();
}

std::string Resolver::servers() const {
  const std::unique_ptr<char, decltype(&ares_free_string)> list(ares_get_servers_csv(channel_),
                                                                &ares_free_string);
  return list ? list.get() : "";
}

Resolver::Outcome Resolver::set_servers(const std::string& servers) {
  return outcome_of(ares_set_servers_ports_csv(channel_, servers.c_str()));
}

void Resolver::set_local_address(const SocketAddress& address) {
  if (address.family == Family::ipv6) return ares_set_local_ip6(channel_, address.ip.data());
  std::uint32_t ip = 0;
  std::memcpy(&ip, address.ip.data(), sizeof ip);
  ares_set_local_ip4(channel_, ntohl(ip));
}

void Resolver::watch(Descriptor socket, Events events) {
  if (events == 0) {
    connections_.erase(socket);
    return;
  }
  auto& connection = connections_[socket];
  if (!connection) connection = std::make_unique<Connection>(*this, socket);
  connection->watcher.start(socket, events);
}

void Resolver::process(Descriptor socket, Events events) {
  ares_process_fd(channel_, (events & readable) != 0 ? socket : ARES_SOCKET_BAD,
                  (events & writable) != 0 ? socket : ARES_SOCKET_BAD);
  arm();
}

void Resolver::arm() {
  timeval wait{};
  if (ares_timeout(channel_, nullptr, &wait) == nullptr) return timer_.stop();
  timer_.start(std::chrono::seconds(wait.tv_sec) + std::chrono::microseconds(wait.tv_usec));
}

void Resolver::finish(DnsAnswer answer) {
  answers_.push_back(std::move(answer));
  reporter_.schedule();
}

void Resolver::report() {
  // Those that a callback adds wait for the next turn. The last may let the resolver be destroyed.
  const auto on_answer = on_answer_;
  for (DnsAnswer& answer : std::exchange(answers_, {})) on_answer(std::move(answer));
}

}  // namespace gyre
