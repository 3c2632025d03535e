// Winsock's non-blocking calls. Connecting goes through a completion port, so its back end adds it.
#pragma once

#include "os/berkeley.hpp"

namespace gyre {

class WinsockNetwork : public BerkeleyNetwork {
 public:
  Result<Descriptor> open(Family family, bool datagrams) override;
  DescriptorKind classify(Descriptor descriptor) final { return gyre::classify(descriptor); }
  Result<Descriptor> take_over(Descriptor descriptor, DescriptorKind kind) final;

  Result<void> bind(const Channel& socket, const SocketAddress& address, BindOptions options) final;
  void unbind(const std::string& /*path*/) final {}
  Result<void> listen(Descriptor socket, int backlog) final;
  Result<Descriptor> accept(Descriptor listener) override;
  // The limit is on memory, not on a count of descriptors, so a spare one would not help.
  Result<void> shed(Descriptor /*listener*/) final { return fail(Errc::emfile, "accept"); }

  // For datagrams.
  Result<void> connect(Descriptor socket, const SocketAddress& address) override;
  Result<void> disconnect(Descriptor socket) final;
  Result<void> shutdown(Descriptor socket) final;

  Result<std::size_t> read(const Channel& stream, std::span<std::byte> into,
                           std::vector<Descriptor>* received) override;
  Result<std::size_t> write(const Channel& stream, std::span<const Bytes> buffers, std::size_t skip,
                            Descriptor passed) override;
  void wait_until_writable(Descriptor stream) final;

  Result<Datagram> receive(Descriptor socket, std::span<std::byte> into) override;
  Result<std::size_t> send(Descriptor socket, std::span<const Bytes> buffers,
                           const SocketAddress* to) override;

 protected:
  ~WinsockNetwork() = default;
};

namespace os {

// It does not block, no child inherits it, and it can join a completion port.
Result<Descriptor> open_socket(int domain, int type);

}  // namespace os
}  // namespace gyre
