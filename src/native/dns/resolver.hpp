// A c-ares channel whose sockets and time-outs the loop drives. It uses no thread.
#pragma once

#include <expected>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "gyre/loop.hpp"
#include "gyre/socket.hpp"

struct ares_channeldata;

namespace gyre {

// The fields of a record, sorted by kind and otherwise in their order on the wire. Addresses are
// spelled out; other text and data have one character for each byte.
struct DnsRecord {
  int type = 0;
  std::uint32_t ttl = 0;
  std::vector<std::uint32_t> numbers;
  std::vector<std::u16string> texts;
};

struct DnsAnswer {
  std::uint32_t query = 0;      // As the caller numbered it.
  const char* error = nullptr;  // Node's name for it, such as "ENOTFOUND".
  std::vector<DnsRecord> records;
};

class Resolver {
 public:
  struct Options {
    int timeout = -1;  // For the first try, in milliseconds. Negative: the default.
    int tries = 4;
    int max_timeout = 0;  // For any try. Zero: the default.
  };
  // Fails with c-ares's description.
  using Outcome = std::expected<void, const char*>;

  // Each query is answered once, from the loop.
  Resolver(Loop& loop, Callback<DnsAnswer> on_answer);
  Resolver(const Resolver&) = delete;
  Resolver& operator=(const Resolver&) = delete;
  ~Resolver();

  // Reads the system's configuration. It must succeed before anything else is called.
  Outcome start(Options options);

  void query(std::uint32_t id, const std::string& name, int type);
  // Answers with PTR records, from the hosts file or from a server.
  void reverse(std::uint32_t id, const SocketAddress& address);
  void cancel();

  // "127.0.0.1:53,[::1]:5353"
  [[nodiscard]] std::string servers() const;
  Outcome set_servers(const std::string& servers);
  void set_local_address(const SocketAddress& address);

 private:
  struct Query;
  struct Connection;

  void watch(Descriptor socket, Events events);
  void process(Descriptor socket, Events events);
  void expire() { process(no_descriptor, 0); }
  void arm();
  void finish(DnsAnswer answer);
  void report();

  ares_channeldata* channel_ = nullptr;
  Callback<DnsAnswer> on_answer_;
  Timer timer_;
  Pending reporter_;
  std::map<Descriptor, std::unique_ptr<Connection>> connections_;
  // c-ares may answer inside the call that asks, and JavaScript must not run inside c-ares.
  std::vector<DnsAnswer> answers_;
};

}  // namespace gyre
