// Moving bytes, datagrams and descriptors through the kernel.
#include <fcntl.h>
#include <poll.h>
#include <sys/uio.h>

#include <algorithm>
#include <climits>
#include <cstring>

#include "os/address.hpp"
#include "os/posix/host.hpp"
#include "os/posix/network.hpp"
#include "os/posix/posix.hpp"

namespace gyre {
namespace {

// Per call, because a child that shares the socket may have cleared O_NONBLOCK.
constexpr int send_flags = MSG_DONTWAIT | MSG_NOSIGNAL;
// The kernel's own limit for one message.
constexpr std::size_t max_passed_descriptors = 253;

bool is_socket(const Channel& stream) {
  return stream.kind == DescriptorKind::tcp || stream.kind == DescriptorKind::local;
}

// As many of the buffers as one system call takes.
class Vectors {
 public:
  Vectors(std::span<const Bytes> buffers, std::size_t skip) {
    for (const Bytes buffer : buffers.first(std::min(buffers.size(), vectors_.size()))) {
      const Bytes rest = buffer.subspan(std::exchange(skip, 0));
      vectors_[size_++] = {const_cast<std::byte*>(rest.data()), rest.size()};
    }
  }

  msghdr message() { return {.msg_iov = vectors_.data(), .msg_iovlen = static_cast<Count>(size_)}; }

 private:
  using Count = decltype(msghdr::msg_iovlen);

  std::array<iovec, IOV_MAX> vectors_;
  std::size_t size_ = 0;
};

template <std::size_t descriptors>
struct Control {
  void attach(msghdr& message) {
    message.msg_control = bytes.data();
    message.msg_controllen = bytes.size();
  }

  alignas(cmsghdr) std::array<std::byte, CMSG_SPACE(descriptors * sizeof(Descriptor))> bytes{};
};

Result<std::size_t> read_with_descriptors(Descriptor socket, std::span<std::byte> into,
                                          std::vector<Descriptor>& received) {
  iovec vector{into.data(), into.size()};
  msghdr message{.msg_iov = &vector, .msg_iovlen = 1};
  Control<max_passed_descriptors> control;
  control.attach(message);
  const int flags = MSG_DONTWAIT | os::receive_uninherited_flag;
  const auto size = transfer("read", [&] { return recvmsg(socket, &message, flags); });
  if (!size) return size;

  for (cmsghdr* part = CMSG_FIRSTHDR(&message); part != nullptr;
       part = CMSG_NXTHDR(&message, part)) {
    if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS) continue;
    const std::size_t bytes = part->cmsg_len - CMSG_LEN(0);
    for (std::size_t offset = 0; offset < bytes; offset += sizeof(Descriptor)) {
      std::memcpy(&received.emplace_back(), CMSG_DATA(part) + offset, sizeof(Descriptor));
      if (os::receive_uninherited_flag == 0) fcntl(received.back(), F_SETFD, FD_CLOEXEC);
    }
  }
  return size;
}

// Out of line, so that the usual write does not make room for the vectors on its stack.
[[gnu::noinline]] Result<std::size_t> write_gathered(const Channel& stream,
                                                     std::span<const Bytes> buffers,
                                                     std::size_t skip, Descriptor passed) {
  Vectors vectors(buffers, skip);
  msghdr message = vectors.message();
  Control<1> control;
  if (passed != no_descriptor) {
    control.attach(message);
    cmsghdr* part = CMSG_FIRSTHDR(&message);
    part->cmsg_len = CMSG_LEN(sizeof passed);
    part->cmsg_level = SOL_SOCKET;
    part->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(part), &passed, sizeof passed);
  }
  return transfer("write", [&] {
    return is_socket(stream)
               ? sendmsg(stream.descriptor, &message, send_flags)
               : writev(stream.descriptor, message.msg_iov, static_cast<int>(message.msg_iovlen));
  });
}

}  // namespace

// recv() and send() skip the checks that the file layer makes on the way to a socket.
Result<std::size_t> SystemNetwork::read(const Channel& stream, std::span<std::byte> into,
                                        std::vector<Descriptor>* received) {
  if (received != nullptr) return read_with_descriptors(stream.descriptor, into, *received);
  return transfer("read", [&] {
    return is_socket(stream) ? recv(stream.descriptor, into.data(), into.size(), MSG_DONTWAIT)
                             : ::read(stream.descriptor, into.data(), into.size());
  });
}

Result<std::size_t> SystemNetwork::write(const Channel& stream, std::span<const Bytes> buffers,
                                         std::size_t skip, Descriptor passed) {
  if (buffers.size() != 1 || passed != no_descriptor) {
    return write_gathered(stream, buffers, skip, passed);
  }
  const Bytes bytes = buffers.front().subspan(skip);
  return transfer("write", [&] {
    return is_socket(stream) ? ::send(stream.descriptor, bytes.data(), bytes.size(), send_flags)
                             : ::write(stream.descriptor, bytes.data(), bytes.size());
  });
}

void SystemNetwork::wait_until_writable(Descriptor stream) {
  pollfd wanted{.fd = stream, .events = POLLOUT};
  uninterrupted([&] { return poll(&wanted, 1, -1); });
}

Result<Datagram> SystemNetwork::receive(Descriptor socket, std::span<std::byte> into) {
  SystemAddress sender;
  const auto size = transfer("recvmsg", [&] {
    return recvfrom(socket, into.data(), into.size(), MSG_DONTWAIT, sender.get(), &sender.size);
  });
  if (!size) return std::unexpected(size.error());
  return Datagram{into.first(*size), sender.portable()};
}

Result<std::size_t> SystemNetwork::send(Descriptor socket, std::span<const Bytes> buffers,
                                        const SocketAddress* to) {
  if (buffers.size() > IOV_MAX) return fail(Errc::emsgsize, "send");
  Vectors vectors(buffers, 0);
  msghdr message = vectors.message();
  Result<SystemAddress> target;
  if (to != nullptr) {
    target = SystemAddress::from(*to, "send");
    if (!target) return std::unexpected(target.error());
    message.msg_name = target->get();
    message.msg_namelen = target->size;
  }
  return transfer("send", [&] { return sendmsg(socket, &message, send_flags); });
}

}  // namespace gyre
