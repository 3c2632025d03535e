// Binding, listening, connecting and closing, and which connections stay within the program.
#include <algorithm>

#include "sim/network.hpp"

namespace gyre::sim {
namespace {

// Ports for listeners lie below the kernel's own range, where outgoing connections take none. The
// callers' are never really bound.
constexpr unsigned first_free_port = 20000;
constexpr unsigned free_ports = 12000;
constexpr unsigned max_port_attempts = 100;
constexpr unsigned first_caller_port = 40000;
constexpr unsigned caller_ports = 20000;

bool is_wildcard(const SocketAddress& address) { return address.ip == SocketAddress().ip; }

SocketAddress loopback(Family family, std::uint16_t port) {
  return *SocketAddress::parse(family == Family::ipv4 ? "127.0.0.1" : "::1", port);
}

// An IPv6 listener knows its IPv4 callers by mapped addresses.
SocketAddress in_family(Family family, const SocketAddress& address) {
  if (family == address.family) return address;
  return *SocketAddress::parse("::ffff:" + address.host(), address.port);
}

bool is_inherited(SocketOption option) {
  using enum SocketOption;
  return option == no_delay || option == keep_alive || option == keep_alive_idle ||
         option == keep_alive_interval || option == keep_alive_count;
}

}  // namespace

SocketAddress as_seen_locally(SocketAddress bound) {
  const bool vague = bound.family != Family::local && is_wildcard(bound);
  return vague ? loopback(bound.family, bound.port) : bound;
}

bool is_this_machine(const SocketAddress& address) {
  if (address.family == Family::local || is_wildcard(address)) return true;
  return address.family == Family::ipv4 ? address.ip[0] == 127
                                        : address.ip == loopback(Family::ipv6, 0).ip;
}

bool MemoryNetwork::Entry::is_reached_at(const SocketAddress& target) const {
  if (!bound || bound->port != target.port) return false;
  if (*bound == target) return true;
  if (bound->family == Family::local || !is_wildcard(*bound) || !is_this_machine(target)) {
    return false;
  }
  return bound->family == target.family || (target.family == Family::ipv4 && !ipv6_only && listens);
}

MemoryNetwork::Entry* MemoryNetwork::owner_of(const SocketAddress& target, bool datagrams) {
  if (company_ > 0) return nullptr;
  for (auto& [descriptor, socket] : entries_) {
    const bool takes_them = datagrams ? socket.kind == DescriptorKind::udp : socket.listens;
    if (takes_them && socket.is_reached_at(target)) return &socket;
  }
  return nullptr;
}

Result<Descriptor> MemoryNetwork::open(Family family, bool datagrams) {
  const auto opened = kernel().open(family, datagrams);
  if (opened) entry(*opened).made_here = true;
  return opened;
}

void MemoryNetwork::close(Descriptor descriptor) {
  if (auto node = entries_.extract(descriptor)) {
    Entry& socket = node.mapped();
    const Instant now = course_.now();
    if (socket.stream) {
      const bool abortive = socket.options[SocketOption::reset_on_close] != 0;
      const bool is_news = abortive || !socket.stream->has_shut_down();
      socket.stream->close(now, is_news ? arrival(*socket.stream) : now, abortive);
    }
    for (const auto& caller : socket.callers) caller->turn_away(now);
  }
  kernel().close(descriptor);
}

Result<void> MemoryNetwork::bind(const Channel& channel, const SocketAddress& address,
                                 BindOptions options) {
  const bool any_port = address.family != Family::local && address.port == 0;
  auto bound = any_port && course_.schedule() && !options.reuse_port && !options.reuse_address
                   ? bind_free_port(channel, address, options)
                   : kernel().bind(channel, address, options);
  if (!bound) return bound;
  Entry& socket = entry(channel.descriptor);
  socket.ipv6_only = options.ipv6_only;
  if (auto local = kernel().address(channel.descriptor, End::local)) socket.bound = *local;
  return {};
}

// Programs print their ports, so a schedule has the same ones each time if they are free.
Result<void> MemoryNetwork::bind_free_port(const Channel& channel, SocketAddress address,
                                           BindOptions options) {
  // Not as TCP, whose SO_REUSEADDR would let another simulation take the port before listen().
  Channel exclusive(channel.owner);
  exclusive.descriptor = channel.descriptor;
  const std::uint64_t offset =
      mix(0, static_cast<std::uint64_t>(course_.schedule()->start.count()));
  for (unsigned attempt = 0; attempt < max_port_attempts; ++attempt) {
    address.port = first_free_port + (offset % free_ports + ports_tried_++) % free_ports;
    auto bound = kernel().bind(exclusive, address, options);
    if (bound) own_ports_.insert(address.port);
    if (bound || bound.error() != Errc::eaddrinuse) return bound;
  }
  address.port = 0;
  return kernel().bind(channel, address, options);
}

Result<void> MemoryNetwork::listen(Descriptor descriptor, int backlog) {
  if (auto listening = kernel().listen(descriptor, backlog); !listening) return listening;
  Entry& socket = entry(descriptor);
  socket.listens = true;
  if (auto local = kernel().address(descriptor, End::local)) socket.bound = *local;
  return {};
}

Result<Descriptor> MemoryNetwork::accept(Descriptor descriptor) {
  Entry& listener = entry(descriptor);
  if (listener.next_arrival() > course_.now()) {
    const auto accepted = kernel().accept(descriptor);
    if (accepted) course_.observer().on_outside(outside_socket);
    return accepted;
  }

  const auto accepted = open(listener.bound->family, false);
  if (!accepted) return accepted;
  entry(*accepted).stream = std::move(listener.callers.front());
  listener.callers.pop_front();
  for (const auto& [option, value] : listener.options) {
    if (is_inherited(option)) std::ignore = set_option(*accepted, option, value);
  }
  return accepted;
}

Result<void> MemoryNetwork::shed(Descriptor descriptor) {
  Entry& listener = entry(descriptor);
  const Instant now = course_.now();
  if (listener.next_arrival() > now) return kernel().shed(descriptor);
  listener.callers.front()->close(now, now, false);
  listener.callers.pop_front();
  return {};
}

Result<void> MemoryNetwork::connect(Descriptor descriptor, const SocketAddress& address) {
  Entry& client = entry(descriptor);
  if (client.kind == DescriptorKind::udp) {
    auto connected = kernel().connect(descriptor, address);
    if (auto local = kernel().address(descriptor, End::local)) client.bound = *local;
    return connected;
  }
  if (client.stream) {
    return fail(client.stream->refused() ? Errc::econnrefused : Errc::eisconn, "connect");
  }
  const SocketAddress target = as_seen_locally(address);
  Entry* const listener = owner_of(target, false);
  if (listener == nullptr) return call_outside(descriptor, address);
  call(client, *listener, target);
  return {};
}

void MemoryNetwork::call(Entry& client, Entry& listener, const SocketAddress& target) {
  SocketAddress from = SocketAddress::local("");
  Instant opens = course_.now();
  if (target.family != Family::local) {
    from = is_this_machine(target) ? loopback(target.family, 0) : target;
    from.port = first_caller_port + calls_++ % caller_ports;
    opens += course_.delay(Variation::slow_delivery);
  }
  if (client.bound) from = as_seen_locally(*client.bound);

  const Family family = listener.bound->family;
  auto near = std::make_unique<StreamEnd>(from, target, opens);
  auto far = std::make_unique<StreamEnd>(in_family(family, target), in_family(family, from), opens);
  StreamEnd::join(*near, *far);
  move_to_memory(client, std::move(near));
  listener.callers.insert(std::ranges::upper_bound(listener.callers, opens, {}, &StreamEnd::opens),
                          std::move(far));
  course_.act();
}

// This machine refuses at once, which repeats well enough: programs try ::1 before 127.0.0.1, and
// call the servers that they have closed. Another simulation may have such a port by now.
Result<void> MemoryNetwork::call_outside(Descriptor descriptor, const SocketAddress& target) {
  const bool nearby = target.family != Family::local && is_this_machine(target);
  if (!nearby || had_company_ || !own_ports_.contains(target.port)) {
    if (auto begun = kernel().connect(descriptor, target); !begun) return begun;
    if (!nearby || kernel().connect_result(descriptor)) {
      course_.observer().on_outside(outside_socket);
      return {};
    }
  }
  const Instant answered = course_.now() + course_.delay(Variation::slow_delivery);
  auto refused = std::make_unique<StreamEnd>(loopback(target.family, 0), target, answered);
  refused->refuse();
  move_to_memory(entry(descriptor), std::move(refused));
  return {};
}

Result<void> MemoryNetwork::connect_result(Descriptor descriptor) {
  const StreamEnd* stream = stream_of(descriptor);
  if (stream == nullptr) return kernel().connect_result(descriptor);
  if (stream->refused()) return fail(Errc::econnrefused, "connect");
  return {};
}

Result<SocketAddress> MemoryNetwork::address(Descriptor descriptor, End end) {
  const StreamEnd* stream = stream_of(descriptor);
  if (stream == nullptr) return kernel().address(descriptor, end);
  if (end == End::local) return stream->local();
  if (stream->refused()) return fail(Errc::enotconn, "getpeername");
  return stream->remote();
}

Result<void> MemoryNetwork::set_option(Descriptor descriptor, SocketOption option, int value) {
  if (auto set = kernel().set_option(descriptor, option, value); !set) return set;
  Entry& socket = entry(descriptor);
  socket.options[option] = value;
  if (socket.stream && option == SocketOption::send_buffer_size) {
    socket.stream->set_capacity(kernel().option(descriptor, option).value_or(value));
  }
  return {};
}

}  // namespace gyre::sim
