// The sockets of a simulated loop. Each has a real descriptor, which holds its address and options
// and lets the outside reach it. Between two of them, though, nothing passes through the kernel.
#pragma once

#include <map>
#include <set>

#include "backend/backend.hpp"
#include "backend/network.hpp"
#include "sim/course.hpp"
#include "sim/stream_end.hpp"

namespace gyre::sim {

class MemoryNetwork final : public Network {
 public:
  MemoryNetwork(Course& course, Backend& real) : course_(course), real_(real) {}

  // As a Backend's.
  void add(Channel& channel);
  void remove(Channel& channel);
  void update(Channel& channel);
  // Lists the channels that are ready in memory, after those that the kernel has listed.
  void collect(List<Channel>& ready);
  [[nodiscard]] std::uint64_t number_of(const Channel& channel) const {
    return entries_.at(channel.descriptor).number;
  }
  [[nodiscard]] Instant next_event() const;
  // Whether the loop is waiting on a connection, pipe or terminal whose other end is not its own.
  [[nodiscard]] bool awaits_outside() const;
  // While other processes or threads take part, new connections are real, so that they can be
  // handed to them.
  void count_company(int change);

  Result<Descriptor> open(Family family, bool datagrams) override;
  DescriptorKind classify(Descriptor descriptor) override { return kernel().classify(descriptor); }
  Result<Descriptor> take_over(Descriptor descriptor, DescriptorKind kind) override {
    return kernel().take_over(descriptor, kind);
  }
  void close(Descriptor descriptor) override;

  Result<void> bind(const Channel& channel, const SocketAddress& address,
                    BindOptions options) override;
  void unbind(const std::string& path) override { kernel().unbind(path); }
  Result<void> listen(Descriptor descriptor, int backlog) override;
  Result<Descriptor> accept(Descriptor descriptor) override;
  Result<void> shed(Descriptor descriptor) override;

  Result<void> connect(Descriptor descriptor, const SocketAddress& address) override;
  Result<void> connect_result(Descriptor descriptor) override;
  Result<void> disconnect(Descriptor descriptor) override {
    return kernel().disconnect(descriptor);
  }
  Result<void> shutdown(Descriptor descriptor) override;

  Result<std::size_t> read(const Channel& stream, std::span<std::byte> into,
                           std::vector<Descriptor>* received) override;
  Result<std::size_t> write(const Channel& stream, std::span<const Bytes> buffers, std::size_t skip,
                            Descriptor passed) override;
  void wait_until_writable(Descriptor descriptor) override;

  Result<Datagram> receive(Descriptor descriptor, std::span<std::byte> into) override;
  Result<std::size_t> send(Descriptor descriptor, std::span<const Bytes> buffers,
                           const SocketAddress* to) override;

  Result<SocketAddress> address(Descriptor descriptor, End end) override;
  Result<void> set_option(Descriptor descriptor, SocketOption option, int value) override;
  Result<int> option(Descriptor descriptor, SocketOption option) override {
    return kernel().option(descriptor, option);
  }
  Result<void> set_membership(Descriptor descriptor, const Membership& membership,
                              bool member) override {
    return kernel().set_membership(descriptor, membership, member);
  }
  Result<void> set_multicast_interface(Descriptor descriptor,
                                       const SocketAddress& interface) override {
    return kernel().set_multicast_interface(descriptor, interface);
  }

 private:
  static constexpr const char* outside_socket = "an outside socket";

  struct Letter {
    Instant arrives;
    SocketAddress sender;
    std::vector<std::byte> bytes;
  };

  // All that is known of one descriptor.
  struct Entry {
    std::uint64_t number = 0;  // Unlike the descriptor, it is the same in every run.
    DescriptorKind kind = DescriptorKind::unknown;
    bool made_here = false;
    bool listens = false;
    bool ipv6_only = false;
    bool sends_outside = false;
    std::optional<SocketAddress> bound;
    std::map<SocketOption, int> options;
    std::vector<Channel*> channels;
    std::unique_ptr<StreamEnd> stream;  // If set, the kernel is not asked about the descriptor.
    std::deque<std::unique_ptr<StreamEnd>> callers;  // By when they open.
    std::deque<Letter> letters;

    [[nodiscard]] Instant next_arrival() const;
    [[nodiscard]] bool is_reached_at(const SocketAddress& target) const;
  };

  [[nodiscard]] Network& kernel() const { return real_.network(); }
  Entry& entry(Descriptor descriptor);
  [[nodiscard]] StreamEnd* stream_of(Descriptor descriptor) const;
  [[nodiscard]] Entry* owner_of(const SocketAddress& target, bool datagrams);
  Instant arrival(const StreamEnd& sender);

  Result<void> bind_free_port(const Channel& channel, SocketAddress address, BindOptions options);
  void call(Entry& client, Entry& listener, const SocketAddress& target);
  Result<void> call_outside(Descriptor descriptor, const SocketAddress& target);
  void move_to_memory(Entry& socket, std::unique_ptr<StreamEnd> stream);
  void transmit(StreamEnd& stream, Bytes bytes);
  bool post(Descriptor descriptor, std::span<const Bytes> buffers, const SocketAddress* to);

  Course& course_;
  Backend& real_;
  std::map<Descriptor, Entry> entries_;
  std::uint64_t numbered_ = 0;
  unsigned ports_tried_ = 0;
  unsigned calls_ = 0;
  std::set<std::uint16_t> own_ports_;  // Those that bind_free_port() has given out.
  int company_ = 0;
  bool had_company_ = false;
};

// The address that a peer on this machine sees of a socket that is bound to `bound`.
SocketAddress as_seen_locally(SocketAddress bound);
bool is_this_machine(const SocketAddress& address);

}  // namespace gyre::sim
