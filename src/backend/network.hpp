// The socket half of the seam: every call that a handle makes on a descriptor. None waits or calls
// back unless it says so. One that would have to wait fails with EAGAIN, and is tried again when
// the back end lists the channel as ready.
#pragma once

#include <vector>

#include "gyre/udp.hpp"

namespace gyre {

class Network {
 public:
  enum class End : std::uint8_t { local, peer };

  // Descriptors that it makes do not block, and are not inherited.
  virtual Result<Descriptor> open(Family family, bool datagrams) = 0;
  [[nodiscard]] virtual DescriptorKind classify(Descriptor descriptor) = 0;
  // Makes another's descriptor non-blocking where that is safe. Returns the one to use from now on.
  virtual Result<Descriptor> take_over(Descriptor descriptor, DescriptorKind kind) = 0;
  virtual void close(Descriptor descriptor) = 0;

  virtual Result<void> bind(const Channel& socket, const SocketAddress& address,
                            BindOptions options) = 0;
  // Removes the file that bind() made for a Unix socket.
  virtual void unbind(const std::string& path) = 0;
  virtual Result<void> listen(Descriptor socket, int backlog) = 0;
  virtual Result<Descriptor> accept(Descriptor listener) = 0;
  // Accepts a connection and closes it, though the process is out of descriptors.
  virtual Result<void> shed(Descriptor listener) = 0;

  // Success means that it is under way. Once the socket is writable, connect_result() tells more.
  virtual Result<void> connect(Descriptor socket, const SocketAddress& address) = 0;
  virtual Result<void> connect_result(Descriptor socket) = 0;
  virtual Result<void> disconnect(Descriptor socket) = 0;
  virtual Result<void> shutdown(Descriptor socket) = 0;

  // 0 at the end of the stream. Descriptors that arrive are appended to `received`, unless null.
  virtual Result<std::size_t> read(const Channel& stream, std::span<std::byte> into,
                                   std::vector<Descriptor>* received) = 0;
  // Leaves out the first `skip` bytes of the first buffer. It takes some bytes or fails, and sends
  // `passed` with them if that is a descriptor.
  virtual Result<std::size_t> write(const Channel& stream, std::span<const Bytes> buffers,
                                    std::size_t skip, Descriptor passed) = 0;
  // Blocks.
  virtual void wait_until_writable(Descriptor stream) = 0;

  virtual Result<Datagram> receive(Descriptor socket, std::span<std::byte> into) = 0;
  virtual Result<std::size_t> send(Descriptor socket, std::span<const Bytes> buffers,
                                   const SocketAddress* to) = 0;

  virtual Result<SocketAddress> address(Descriptor socket, End end) = 0;
  virtual Result<void> set_option(Descriptor socket, SocketOption option, int value) = 0;
  virtual Result<int> option(Descriptor socket, SocketOption option) = 0;
  virtual Result<void> set_membership(Descriptor socket, const Membership& membership,
                                      bool member) = 0;
  virtual Result<void> set_multicast_interface(Descriptor socket,
                                               const SocketAddress& interface) = 0;

 protected:
  ~Network() = default;
};

}  // namespace gyre
