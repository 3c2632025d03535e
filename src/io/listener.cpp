// Accepting connections, in bounded batches and without spinning when they cannot be accepted.
#include "backend/network.hpp"
#include "gyre/stream.hpp"
#include "loop/core.hpp"

namespace gyre {
namespace {

constexpr std::chrono::milliseconds back_off_time{100};

bool out_of_descriptors(Error error) { return error == Errc::emfile || error == Errc::enfile; }

}  // namespace

Listener::Listener(Loop& loop) : Socket(loop), back_off_(loop, gyre::bind<&Listener::retry>(this)) {
  back_off_.unref();
}

Listener::~Listener() { Listener::on_close(); }

Result<void> Listener::bind(const SocketAddress& address, BindOptions options) {
  auto bound = bind_to(address, options, false);
  if (bound && !address.path.starts_with('\0')) path_ = address.path;
  return bound;
}

Result<void> Listener::open(Descriptor descriptor) {
  static constexpr std::array kinds{DescriptorKind::tcp, DescriptorKind::local};
  return take_over(descriptor, kinds, false);
}

Result<void> Listener::listen(Acceptor acceptor, int backlog) {
  if (auto listening = network().listen(descriptor(), backlog); !listening) return listening;
  acceptor_ = acceptor;
  if (!channel().holds_address) {  // The back end looks at that only when a channel is added.
    core().backend().remove(channel());
    channel().holds_address = true;
    core().backend().add(channel());
  }
  resume();
  return {};
}

void Listener::resume() {
  set_active(true);
  want(readable, true);
}

void Listener::pause() {
  back_off_.stop();
  set_active(false);
  want(readable, false);
}

void Listener::on_ready(Events /*events*/) {
  LoopCore& loop = core();
  for (unsigned attempts = 0; attempts < batch_ && active(); ++attempts) {
    const Acceptor acceptor = acceptor_;
    const auto accepted = network().accept(descriptor());
    if (accepted) {
      acceptor(Connection{*accepted, kind()});
      if (!survived(loop)) return;
      continue;
    }

    Error error = accepted.error();
    if (out_of_descriptors(error)) {
      const auto shed = network().shed(descriptor());
      if (shed) {
        ++dropped_;
        continue;
      }
      error = shed.error();
    }
    if (error == Errc::econnaborted) continue;
    if (error == Errc::eagain) return;

    // The connection is still waiting, so every poll would come straight back here.
    want(readable, false);
    back_off_.start(back_off_time);
    if (!out_of_descriptors(error)) acceptor(std::unexpected(error));
    return;
  }
}

void Listener::retry() { want(readable, true); }

void Listener::on_close() {
  back_off_.stop();
  // The name goes first. Once the socket is closed, the file may be another server's.
  if (!path_.empty()) network().unbind(path_);
  path_.clear();
  close_descriptor();
}

}  // namespace gyre
