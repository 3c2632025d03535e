// The ByteStream over a descriptor: TCP, a Unix socket, a pipe or a terminal.
#pragma once

#include "native/stream/byte_stream.hpp"

namespace gyre {

class SocketStream final : public ByteStream {
 public:
  static constexpr js::NativeType type{"SocketStream", &ByteStream::type};

  // What the program takes it for, which it says before there is a descriptor.
  enum class Role : std::uint8_t { tcp, pipe, tty };

  SocketStream(js::Runtime& runtime, Role role)
      : ByteStream(runtime, type), socket_(runtime.loop()), role_(role) {}

  // For opening, connecting, options, and a child's Stdio::pipe. Do not read, write or close it.
  [[nodiscard]] Stream& socket() { return socket_; }

  // The owner is told the outcome, unless this fails.
  Result<void> connect(const SocketAddress& address) {
    if (closed()) return fail(Errc::ebadf, "connect");
    return socket_.connect(address, bind<&SocketStream::tell_connected>(this));
  }

  Result<void> read_start() override {
    if (closed()) return fail(Errc::ebadf, "read");
    return socket_.read_start(bind<&SocketStream::deliver>(this));
  }
  void read_stop() override { socket_.read_stop(); }

  void set_referenced(bool referenced) override { referenced ? socket_.ref() : socket_.unref(); }
  [[nodiscard]] bool referenced() const override { return socket_.referenced(); }
  [[nodiscard]] std::size_t bytes_queued() const override { return socket_.bytes_queued(); }

  [[nodiscard]] const char* holds_loop_as() const override {
    static constexpr std::array names{"TCPSocketWrap", "PipeWrap", "TTYWrap"};
    // Standard output is referenced for ever, and holds the loop only while it writes.
    const bool holds = closed() || role_ != Role::tcp ? socket_.holds_loop() : referenced();
    return holds ? names[std::to_underlying(role_)] : nullptr;
  }

 private:
  Result<std::size_t> write_now(std::span<const Bytes> buffers, Descriptor descriptor) override {
    return socket_.try_write(buffers, descriptor);
  }
  void write_later(WriteRequest& request) override { socket_.write(request); }
  Result<void> begin_shutdown(Done done) override { return socket_.shutdown(done); }
  void begin_close() override { socket_.close(bind<&SocketStream::finish_close>(this)); }
  void limit_reads(std::size_t size) override {
    socket_.set_read_size(std::max<std::size_t>(size, 1));
  }

  void tell_connected(Result<void> result) {
    runtime().state<StreamState>().hooks.connected.dispatch(*this, status_of(result));
  }

  Stream socket_;
  Role role_;
};

}  // namespace gyre
