// gyre:native/net: connecting, listening, and the syntax of IP addresses.
#include "engine/module.hpp"
#include "native/net/sockets.hpp"
#include "native/stream/socket_stream.hpp"

namespace gyre {
namespace {

// A listening socket. It is pinned until it has closed.
class Acceptor final : public js::Native {
 public:
  static constexpr js::NativeType type{"Acceptor"};
  using OnConnection = js::Function<Status, SocketStream*, bool>;  // The last says "over TCP".

  Acceptor(js::Runtime& runtime, OnConnection on_connection, js::Function<> on_closed)
      : Native(runtime, type),
        socket_(runtime.loop()),
        on_connection_(std::move(on_connection)),
        on_closed_(std::move(on_closed)) {
    pin();
  }

  Listener& socket() { return socket_; }

  Status listen(int backlog) {
    if (socket_.closed()) return Error{Errc::ebadf}.number();
    return status_of(socket_.listen(bind<&Acceptor::accept>(this), backlog));
  }

  void set_batch(unsigned batch) { socket_.set_batch(batch); }
  void close() { socket_.close(bind<&Acceptor::finish_close>(this)); }

  [[nodiscard]] const char* holds_loop_as() const override {
    if (!socket_.holds_loop()) return nullptr;
    return socket_.kind() == DescriptorKind::local ? "PipeWrap" : "TCPServerWrap";
  }

 private:
  void accept(Result<Connection> connection) {
    if (!connection) return on_connection_.dispatch(*this, status_of(connection), nullptr, false);
    const bool tcp = connection->kind == DescriptorKind::tcp;
    // Like every stream it belongs to the collector, which waits for it to close.
    auto* stream =
        new SocketStream(runtime(), tcp ? SocketStream::Role::tcp : SocketStream::Role::pipe);
    stream->socket().adopt(*connection);
    on_connection_.dispatch(*this, 0, stream, tcp);
  }

  void finish_close() {
    on_closed_.dispatch(*this);
    unpin();
  }

  Listener socket_;
  OnConnection on_connection_;
  js::Function<> on_closed_;
};

std::unique_ptr<Acceptor> make_acceptor(js::Runtime& runtime, js::Value owner,
                                        Acceptor::OnConnection on_connection,
                                        js::Function<> on_closed) {
  auto made = std::make_unique<Acceptor>(runtime, std::move(on_connection), std::move(on_closed));
  made->set_owner(owner);
  return made;
}

Status connect(SocketStream& stream, std::string_view host, int port) {
  return status_of(to_address(host, port).and_then([&](const SocketAddress& address) {
    return stream.connect(address);
  }));
}

// Gives up the descriptor of a stream that has only been bound.
Descriptor release(SocketStream& stream) {
  const bool in_use = stream.socket().holds_loop() || stream.closed();
  return in_use ? no_descriptor : stream.socket().release();
}

// The usual spelling of an address, whose 16 bytes (4 for IPv4) are left in `out`.
std::optional<std::string> parse_ip(std::string_view text, std::span<std::byte> out) {
  const auto address = to_address(text, 0);
  if (!address) return std::nullopt;
  const auto bytes = std::as_bytes(std::span(address->ip));
  std::ranges::copy(bytes.first(std::min(bytes.size(), out.size())), out.begin());
  return address->host();
}

}  // namespace

void define_net(js::Module& module) {
  using Streams = SocketCalls<SocketStream>;
  module.function<&Streams::bind>("bind");
  module.function<&Streams::address>("address");
  module.function<&Streams::set_option>("setOption");
  module.function<&Streams::option>("option");
  module.function<&connect>("connect");
  module.function<&release>("release");

  using Acceptors = SocketCalls<Acceptor>;
  module.function<&make_acceptor>("makeAcceptor");
  module.function<&Acceptors::bind>("acceptorBind");
  module.function<&Acceptors::open>("acceptorOpen");
  module.function<&Acceptors::address>("acceptorAddress");
  module.function<&Acceptors::set_option>("acceptorSetOption");
  module.function<&Acceptors::descriptor>("acceptorDescriptor");
  module.function<&Acceptors::set_referenced>("acceptorSetReferenced");
  module.function<&Acceptors::referenced>("acceptorReferenced");
  module.function<&Acceptor::set_batch>("acceptorSetBatch");
  module.function<&Acceptor::listen>("acceptorListen");
  module.function<&Acceptor::close>("acceptorClose");

  module.function<&parse_ip>("parseIp");
}

}  // namespace gyre
