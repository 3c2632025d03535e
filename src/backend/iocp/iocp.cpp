// The back end for Windows, over an I/O completion port. port_socket.hpp tells how it learns what
// is ready. A channel that was announced is looked at again by the next poll, which keeps it listed
// for as long as it stays ready.
#include <algorithm>
#include <memory>
#include <unordered_map>

#include "backend/channel_table.hpp"
#include "backend/iocp/port_socket.hpp"
#include "backend/makers.hpp"
#include "os/windows/network.hpp"

namespace gyre {
namespace {

class IocpBackend final : public Backend, private WinsockNetwork {
 public:
  explicit IocpBackend(HANDLE port) : port_(port) {}
  ~IocpBackend() override {
    while (!sockets_.empty()) forget(sockets_.begin()->first);
    List<Channel> none;
    while (!retired_.empty()) collect(forever, none);
    CloseHandle(port_);
  }

  [[nodiscard]] const char* name() const override { return "iocp"; }
  [[nodiscard]] Instant now() const override { return std::chrono::steady_clock::now(); }
  [[nodiscard]] WallTime wall_clock() const override { return std::chrono::system_clock::now(); }
  [[nodiscard]] Network& network() override { return *this; }

  void add(Channel& channel) override {
    table_.add(channel);
    auto& socket = sockets_[channel.descriptor];
    if (socket) return;
    const bool watched = channel.kind == DescriptorKind::unknown;
    const DescriptorKind kind = watched ? classify(channel.descriptor) : channel.kind;
    socket = std::make_unique<PortSocket>(port_, channel.descriptor, kind == DescriptorKind::udp);
  }

  // A socket of the loop's own is remembered until close(), since it cannot join the port twice.
  void remove(Channel& channel) override {
    table_.remove(channel);
    const bool watched = channel.kind == DescriptorKind::unknown;
    if (watched && table_[channel.descriptor].first == nullptr) forget(channel.descriptor);
  }

  void update(Channel& channel) override { table_.mark_changed(channel.descriptor); }

  void poll(Duration limit, List<Channel>& ready) override {
    table_.apply_changes([&](Descriptor descriptor, ChannelTable::Slot& slot) {
      PortSocket* socket = find(descriptor);
      if (socket == nullptr || slot.first == nullptr) return;
      const bool listening = slot.first->holds_address && slot.first->kind == DescriptorKind::tcp;
      if (announce(descriptor, socket->arm(slot.wanted(), listening), ready)) limit = {};
    });
    collect(limit, ready);
  }

  void wake() noexcept override {
    PostQueuedCompletionStatus(port_, 0, PortSocket::wake_key, nullptr);
  }

 private:
  PortSocket* find(Descriptor descriptor) {
    const auto found = sockets_.find(descriptor);
    return found != sockets_.end() ? found->second.get() : nullptr;
  }

  void forget(Descriptor descriptor) {
    auto entry = sockets_.extract(descriptor);
    if (!entry) return;
    PortSocket* socket = entry.mapped().get();
    socket->retire();
    if (socket->busy()) retired_.emplace(socket, std::move(entry.mapped()));
  }

  bool announce(Descriptor descriptor, Events events, List<Channel>& ready) {
    if (events == 0) return false;
    table_.mark_changed(descriptor);
    return table_.announce(descriptor, events, ready);
  }

  void collect(Duration limit, List<Channel>& ready) {
    using std::chrono::milliseconds;
    const auto rounded_up =
        std::chrono::ceil<milliseconds>(std::min<Duration>(limit, milliseconds(INT_MAX)));
    ULONG count = 0;
    if (GetQueuedCompletionStatusEx(port_, packets_.data(), static_cast<ULONG>(packets_.size()),
                                    &count, static_cast<DWORD>(rounded_up.count()),
                                    FALSE) == FALSE) {
      GYRE_CHECK(GetLastError() == WAIT_TIMEOUT);
      return;
    }
    for (const OVERLAPPED_ENTRY& packet : std::span(packets_).first(count)) {
      if (auto* request = static_cast<PortSocket::Request*>(packet.lpOverlapped)) {
        PortSocket& socket = request->owner;
        announce(socket.descriptor(), socket.finish(*request), ready);
        if (socket.retired() && !socket.busy()) retired_.erase(&socket);
      } else if (PortSocket* socket = find(static_cast<Descriptor>(packet.lpCompletionKey))) {
        announce(socket->descriptor(), socket->find_room(), ready);
      }
    }
  }

  // The rest is the Network's calls that the port has a part in.

  // A socket that was released and closed elsewhere may have left its number to this one.
  Result<Descriptor> fresh(Result<Descriptor> made) {
    if (made) forget(*made);
    return made;
  }

  Result<Descriptor> open(Family family, bool datagrams) override {
    return fresh(WinsockNetwork::open(family, datagrams));
  }

  void close(Descriptor descriptor) override {
    forget(descriptor);
    closesocket(descriptor);
  }

  Result<Descriptor> accept(Descriptor listener) override {
    if (const auto connection = find(listener)->take_connection()) return fresh(*connection);
    const auto failure = find(listener)->take_failure("accept");
    const auto accepted = failure ? std::unexpected(*failure) : WinsockNetwork::accept(listener);
    const bool died_waiting = !accepted && accepted.error() == Errc::econnreset;
    return died_waiting ? fail(Errc::econnaborted, "accept") : fresh(accepted);
  }

  Result<void> connect(Descriptor socket, const SocketAddress& address) override {
    PortSocket& own = *find(socket);
    return own.datagrams() ? WinsockNetwork::connect(socket, address) : own.connect(address);
  }

  Result<void> connect_result(Descriptor socket) override { return find(socket)->connect_result(); }

  Result<std::size_t> read(const Channel& stream, std::span<std::byte> into,
                           std::vector<Descriptor>* received) override {
    const auto failure = find(stream.descriptor)->take_failure("read");
    return failure ? std::unexpected(*failure) : WinsockNetwork::read(stream, into, received);
  }

  // Windows calls an unreachable port a reset, and reports it on unconnected sockets too.
  Result<Datagram> receive(Descriptor socket, std::span<std::byte> into) override {
    const auto failure = find(socket)->take_failure("recvmsg");
    auto datagram = failure ? std::unexpected(*failure) : WinsockNetwork::receive(socket, into);
    if (datagram || datagram.error() != Errc::econnreset) return datagram;
    return fail(address(socket, End::peer) ? Errc::econnrefused : Errc::eagain, "recvmsg");
  }

  Result<std::size_t> noting_fullness(Descriptor socket, Result<std::size_t> sent) {
    if (!sent && sent.error() == Errc::eagain) find(socket)->mark_full();
    return sent;
  }

  Result<std::size_t> write(const Channel& stream, std::span<const Bytes> buffers, std::size_t skip,
                            Descriptor passed) override {
    return noting_fullness(stream.descriptor, WinsockNetwork::write(stream, buffers, skip, passed));
  }

  Result<std::size_t> send(Descriptor socket, std::span<const Bytes> buffers,
                           const SocketAddress* to) override {
    return noting_fullness(socket, WinsockNetwork::send(socket, buffers, to));
  }

  HANDLE port_;
  ChannelTable table_;
  std::unordered_map<Descriptor, std::unique_ptr<PortSocket>> sockets_;
  std::unordered_map<PortSocket*, std::unique_ptr<PortSocket>> retired_;  // Awaiting their packets.
  std::array<OVERLAPPED_ENTRY, 1024> packets_;
};

}  // namespace

Result<std::unique_ptr<Backend>> make_iocp_backend() {
  HANDLE port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, nullptr, 0, 1);
  if (port == nullptr) return os::windows_failure("CreateIoCompletionPort");
  return std::make_unique<IocpBackend>(port);
}

}  // namespace gyre
