// The kernel's own sockets, pipes and terminals. It has no state of its own, so loops share one.
#pragma once

#include "os/berkeley.hpp"

namespace gyre {

class SystemNetwork : public BerkeleyNetwork {
 public:
  Result<Descriptor> open(Family family, bool datagrams) override;
  DescriptorKind classify(Descriptor descriptor) override { return gyre::classify(descriptor); }
  Result<Descriptor> take_over(Descriptor descriptor, DescriptorKind kind) override;
  void close(Descriptor descriptor) override;

  Result<void> bind(const Channel& socket, const SocketAddress& address,
                    BindOptions options) override;
  void unbind(const std::string& path) override;
  Result<void> listen(Descriptor socket, int backlog) override;
  Result<Descriptor> accept(Descriptor listener) override;
  Result<void> shed(Descriptor listener) override;

  Result<void> connect(Descriptor socket, const SocketAddress& address) override;
  Result<void> connect_result(Descriptor socket) override;
  Result<void> disconnect(Descriptor socket) override;
  Result<void> shutdown(Descriptor socket) override;

  Result<std::size_t> read(const Channel& stream, std::span<std::byte> into,
                           std::vector<Descriptor>* received) override;
  Result<std::size_t> write(const Channel& stream, std::span<const Bytes> buffers, std::size_t skip,
                            Descriptor passed) override;
  void wait_until_writable(Descriptor stream) override;

  Result<Datagram> receive(Descriptor socket, std::span<std::byte> into) override;
  Result<std::size_t> send(Descriptor socket, std::span<const Bytes> buffers,
                           const SocketAddress* to) override;
};

}  // namespace gyre
