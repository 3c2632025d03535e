// A stream's life, and its reading. stream_write.cpp has the other direction.
#include "gyre/stream.hpp"

#include <algorithm>
#include <utility>

#include "backend/network.hpp"
#include "loop/core.hpp"

namespace gyre {
namespace {

// A megabyte. What is left is announced again by the next poll, after everyone else's turn.
constexpr int max_reads_per_turn = 16;

}  // namespace

Stream::~Stream() { close_received(); }

Result<void> Stream::open(Descriptor descriptor, StreamOptions options) {
  using enum DescriptorKind;
  static constexpr std::array kinds{file, tty, pipe, local, tcp};
  auto taken = take_over(descriptor, kinds, options.blocking);
  if (taken) configure(options);
  return taken;
}

void Stream::adopt(Connection connection, StreamOptions options) {
  GYRE_CHECK(!closed());
  attach(connection.descriptor, connection.kind);
  configure(options);
}

void Stream::configure(StreamOptions options) {
  blocking_ = options.blocking;
  close_received();
  if (options.ipc && kind() == DescriptorKind::local) {
    received_ = std::make_unique<std::vector<Descriptor>>();
  }
}

void Stream::close_received() {
  if (!received_) return;
  for (const Descriptor descriptor : *received_) network().close(descriptor);
  received_.reset();
}

Descriptor Stream::release() {
  GYRE_CHECK(!connecting_ && queued_.empty() && ending_ != Ending::asked);
  read_stop();
  ending_ = Ending::no;
  return detach();
}

Result<void> Stream::bind(const SocketAddress& address, BindOptions options) {
  return bind_to(address, options, false);
}

Result<void> Stream::connect(const SocketAddress& address, Done done) {
  if (connecting_) return fail(Errc::ealready, "connect");
  if (auto opened = ensure_open(address.family, false); !opened) return opened;
  if (auto begun = network().connect(descriptor(), address); !begun) {
    // What the other end had to say is always reported later; a fault of the call is not.
    const Error error = begun.error();
    const bool answered =
        address.family == Family::local ? error != Errc::einval : error == Errc::econnrefused;
    if (!answered) return begun;
    refusal_ = error.code;
    defer();
  }
  connecting_ = true;
  connected_ = done;
  update();
  return {};
}

Result<void> Stream::read_start(Reader reader) {
  if (descriptor() == no_descriptor) return fail(closed() ? Errc::einval : Errc::enotconn, "read");
  reader_ = reader;
  set_active(true);
  update();
  return {};
}

void Stream::read_stop() {
  set_active(false);
  update();
}

void Stream::set_read_size(std::size_t size) {
  read_size_ = static_cast<std::uint32_t>(std::min(size, max_read));
}

Result<std::size_t> Stream::try_read(std::span<std::byte> into) {
  if (descriptor() == no_descriptor) return fail(Errc::ebadf, "read");
  if (connecting_) return fail(Errc::eagain, "read");
  if (into.empty()) return fail(Errc::einval, "read");  // Its 0 would pass for the end.
  const auto size = network().read(channel(), into, received_.get());
  if (size) bytes_read_ += *size;
  return size;
}

Descriptor Stream::take_descriptor() {
  if (!received_ || received_->empty()) return no_descriptor;
  const Descriptor oldest = received_->front();
  received_->erase(received_->begin());
  return oldest;
}

// Here and below, a step that calls back returns false if the stream was destroyed or closed by it.
void Stream::on_ready(Events events) {
  if (connecting_) {
    if ((events & writable) == 0 || refused()) return;
    if (!finish_connect(network().connect_result(descriptor()))) return;
  } else if ((events & readable) != 0 && !read_some((events & hung_up) != 0)) {
    return;
  }
  if ((events & writable) == 0) return;
  flush();
  report_writes();
}

void Stream::on_turn() {
  if (refused() && !finish_connect(fail(refusal_, "connect"))) return;
  report_writes();
}

void Stream::on_close() {
  close_descriptor();
  close_received();
}

void Stream::on_closed() {
  LoopCore& loop = core();
  if (connecting_) finish_connect(fail(Errc::ecanceled, "connect"));
  if (!survived(loop)) return;
  cancel_writes();
  report_writes();
}

bool Stream::finish_connect(Result<void> result) {
  connecting_ = false;
  refusal_ = {};
  if (!result) {
    cancel_writes();
    set_active(false);
    if (ending_ == Ending::asked) ending_ = Ending::canceled;
  }
  update();
  LoopCore& loop = core();
  const Done done = connected_;
  done(result);
  return survived(loop) && !closed();
}

bool Stream::read_some(bool to_the_end) {
  LoopCore& loop = core();
  for (int reads = 0; reads < max_reads_per_turn && active(); ++reads) {
    const Reader reader = reader_;
    if (read_size_ == 0) {
      reader({});
      return survived(loop) && !closed();
    }

    const std::span<std::byte> buffer = loop.read_buffer().first(read_size_);
    const auto size = network().read(channel(), buffer, received_.get());
    if (!size && size.error() == Errc::eagain) break;

    const bool ended = !size || *size == 0;
    if (ended) {
      read_stop();
      reader(size ? fail(Errc::eof, "read") : std::unexpected(size.error()));
    } else {
      bytes_read_ += *size;
      reader(buffer.first(*size));
    }
    if (!survived(loop) || closed()) return false;
    if (ended) break;

    // After a short read another would most likely find nothing, and on a pipe or terminal that
    // someone has made blocking it would wait. If there is more, the next poll says so.
    const bool is_socket = kind() == DescriptorKind::tcp || kind() == DescriptorKind::local;
    if (!to_the_end && (*size < buffer.size() || !is_socket)) break;
  }
  return true;
}

// Derives what to wait for, and whether to hold the loop, from the stream's state.
void Stream::update() {
  want(readable, active() && !connecting_);
  want(writable, connecting_ ? !refused() : !queued_.empty());
  set_busy(connecting_ || !queued_.empty() || !finished_.empty() || ending_ == Ending::asked);
}

}  // namespace gyre
