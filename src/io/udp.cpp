// UDP sockets: receiving in bounded batches, and a queue for what the kernel cannot take yet.
#include "gyre/udp.hpp"

#include "backend/network.hpp"
#include "loop/core.hpp"

namespace gyre {
namespace {

constexpr int max_datagrams_per_turn = 32;

std::size_t total_size(const SendRequest& request) {
  std::size_t size = 0;
  for (const Bytes buffer : request.buffers) size += buffer.size();
  return size;
}

}  // namespace

Result<void> UdpSocket::open(Descriptor descriptor) {
  static constexpr std::array kinds{DescriptorKind::udp};
  return take_over(descriptor, kinds, false);
}

Result<void> UdpSocket::bind(const SocketAddress& address, BindOptions options) {
  return bind_to(address, options, true);
}

Result<void> UdpSocket::connect(const SocketAddress& address) {
  if (auto opened = ensure_open(address.family, true); !opened) return opened;
  return network().connect(descriptor(), address);
}

Result<void> UdpSocket::disconnect() { return network().disconnect(descriptor()); }

Result<void> UdpSocket::receive_start(Receiver receiver) {
  if (descriptor() == no_descriptor) return fail(Errc::ebadf, "recvmsg");
  receiver_ = receiver;
  set_active(true);
  want(readable, true);
  return {};
}

void UdpSocket::receive_stop() {
  set_active(false);
  want(readable, false);
}

Result<std::size_t> UdpSocket::try_send(std::span<const Bytes> buffers, const SocketAddress* to) {
  if (sends_queued_ > 0) return fail(Errc::eagain, "send");
  return transmit(buffers, to);
}

void UdpSocket::send(SendRequest& request) {
  GYRE_CHECK(!closed());
  const bool first = queued_.empty();
  queued_.push_back(request);
  ++sends_queued_;
  bytes_queued_ += total_size(request);
  set_busy(true);
  if (first) flush();
  if (!finished_.empty()) defer();
}

void UdpSocket::withdraw(SendRequest& request) {
  request.unlink();
  bytes_queued_ -= total_size(request);
  set_busy(--sends_queued_ > 0);
  want(writable, !queued_.empty());
}

Result<void> UdpSocket::join(const Membership& membership) {
  return network().set_membership(descriptor(), membership, true);
}

Result<void> UdpSocket::leave(const Membership& membership) {
  return network().set_membership(descriptor(), membership, false);
}

Result<void> UdpSocket::set_multicast_interface(const SocketAddress& interface) {
  return network().set_multicast_interface(descriptor(), interface);
}

void UdpSocket::on_ready(Events events) {
  LoopCore& loop = core();
  const int budget = (events & readable) != 0 ? max_datagrams_per_turn : 0;
  for (int received = 0; received < budget && active(); ++received) {
    const auto datagram = network().receive(descriptor(), loop.read_buffer());
    if (!datagram && datagram.error() == Errc::eagain) break;
    const Receiver receiver = receiver_;
    receiver(datagram);
    if (!survived(loop) || closed()) return;
  }
  if ((events & writable) == 0) return;
  flush();
  report_sends();
}

void UdpSocket::on_closed() {
  for (SendRequest& request : queued_) request.result = fail(Errc::ecanceled, "send");
  finished_.take_all(queued_);
  report_sends();
}

Result<std::size_t> UdpSocket::transmit(std::span<const Bytes> buffers, const SocketAddress* to) {
  if (to == nullptr && descriptor() == no_descriptor) return fail(Errc::edestaddrreq, "send");
  if (to != nullptr) {
    if (auto opened = ensure_open(to->family, true); !opened) {
      return std::unexpected(opened.error());
    }
  }
  return network().send(descriptor(), buffers, to);
}

void UdpSocket::flush() {
  for (int sent = 0; sent < max_datagrams_per_turn && !queued_.empty(); ++sent) {
    SendRequest& request = queued_.front();
    request.result = transmit(request.buffers, request.to ? &*request.to : nullptr);
    if (!request.result && request.result.error() == Errc::eagain) break;
    request.unlink();
    finished_.push_back(request);
  }
  want(writable, !queued_.empty());
}

// A callback that closes the socket leaves the rest of the batch to be reported all the same.
void UdpSocket::report_sends() {
  LoopCore& loop = core();
  List<SendRequest> batch;
  batch.take_all(finished_);
  while (SendRequest* request = batch.pop_front()) {
    bytes_queued_ -= total_size(*request);
    set_busy(--sends_queued_ > 0);
    const auto done = request->done;
    done(request->result);
    if (!survived(loop)) return;
  }
}

}  // namespace gyre
