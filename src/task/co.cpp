// The waits on sockets, signals, children and the resolver. Each starts its handle and stops it
// again when it ends, which costs no system call if the task is back before the next poll.
#include "gyre/co.hpp"

#include <algorithm>

namespace gyre::co {
namespace {

using StreamState = detail::Shared<gyre::Stream>;

// A connect or a shutdown. Neither can be taken back, so its callback finds the wait by its place
// in the list, where it may no longer be.
class Milestone final : public detail::WaitOn<void, StreamState> {
 public:
  Milestone(std::shared_ptr<StreamState> state, const SocketAddress* peer)
      : WaitOn(std::move(state), peer != nullptr ? "connect" : "shutdown"), peer_(peer) {}

 private:
  bool start() override {
    if (refuse_if_closed()) return true;
    const gyre::Stream::Done done(on_done, state_.get());
    const auto begun = peer_ != nullptr ? handle().connect(*peer_, done) : handle().shutdown(done);
    if (!begun) return give(begun);
    state_->senders.push_back(*this);
    return false;
  }

  // The writes before it have ended by now, and none can follow it.
  static void on_done(void* state, Result<void> result) {
    detail::Waiters& senders = static_cast<StreamState*>(state)->senders;
    if (senders.empty()) return;
    auto& wait = static_cast<Milestone&>(senders.front());
    wait.give(result);
    wait.finish();
  }

  const SocketAddress* peer_;
};

Task<Result<void>> shut_down(std::shared_ptr<StreamState> state) {
  Milestone ended(state, nullptr);
  co_return co_await ended;
}

Task<Result<void>> fill(std::shared_ptr<StreamState> state, std::span<std::byte> into) {
  while (!into.empty()) {
    Stream::Read read(state, into);
    const auto size = co_await read;
    if (!size) co_return std::unexpected(size.error());
    if (*size == 0) co_return fail(Errc::eof, "read");
    into = into.subspan(*size);
  }
  co_return Result<void>();
}

// The resolver cannot be interrupted and may take half a minute, so its job owns itself.
class Lookup final : public detail::WaitFor<std::vector<SocketAddress>> {
 public:
  Lookup(std::string host, std::uint16_t port, LookupOptions options)
      : WaitFor("getaddrinfo"), host_(std::move(host)), port_(port), options_(options) {}

 private:
  struct Query final : Job {
    explicit Query(Lookup& lookup)
        : asker(&lookup), host(lookup.host_), port(lookup.port_), options(lookup.options_) {}

    void run() noexcept override { found = blocking::look_up(host, port, options); }
    void complete(bool /*canceled*/) noexcept override {
      const std::unique_ptr<Query> self(this);
      if (asker == nullptr) return;
      asker->give(std::move(found));
      asker->finish();
    }

    Lookup* asker;
    std::string host;
    std::uint16_t port;
    LookupOptions options;
    Result<std::vector<SocketAddress>> found = fail(Errc::ecanceled, "getaddrinfo");
  };

  bool start() override {
    query_ = new Query(*this);
    loop().submit(loop().pool().lane(StandardLane::dns), *query_);
    return false;
  }

  void withdraw() override {
    query_->asker = nullptr;
    loop().cancel(*query_);
  }

  std::string host_;
  std::uint16_t port_;
  LookupOptions options_;
  Query* query_ = nullptr;
};

}  // namespace

Task<Result<std::vector<SocketAddress>>> look_up(std::string host, std::uint16_t port,
                                                 LookupOptions options) {
  Lookup lookup(std::move(host), port, options);
  co_return co_await lookup;
}

Result<Stream> Stream::open(Loop& loop, Descriptor descriptor, StreamOptions options) {
  Stream stream;
  if (const auto opened = stream.make(loop).open(descriptor, options); !opened) {
    return std::unexpected(opened.error());
  }
  stream.state_->eager = false;
  return stream;
}

Task<Result<Stream>> Stream::connect(SocketAddress address) {
  Loop& loop = co_await this_loop();
  Stream stream;
  stream.make(loop);
  stream.state_->eager = false;
  Milestone established(stream.state_, &address);
  const auto connected = co_await established;
  if (!connected) co_return std::unexpected(connected.error());
  co_return std::move(stream);
}

Task<Result<Stream>> Stream::connect(std::string host, std::uint16_t port) {
  if (const auto numeric = SocketAddress::parse(host, port)) co_return co_await connect(*numeric);
  const auto found = co_await look_up(std::move(host), port);
  if (!found) co_return std::unexpected(found.error());
  Result<Stream> stream;
  for (const SocketAddress& address : *found) {
    stream = co_await connect(address);
    if (stream || stream.error() == Errc::ecanceled) break;
  }
  co_return std::move(stream);
}

Task<Result<void>> Stream::read_exactly(std::span<std::byte> into) { return fill(state_, into); }

Task<Result<void>> Stream::shutdown() { return shut_down(state_); }

bool Stream::Read::start() {
  if (refuse_if_taken()) return true;
  if (into_.empty()) return refuse(Errc::einval);
  if (state_->eager && attempt()) return true;
  handle().set_read_size(0);
  if (const auto begun = handle().read_start(bind<&Read::on_readable>(this)); !begun) {
    return give(std::unexpected(begun.error()));
  }
  state_->receivers.push_back(*this);
  return false;
}

// Only a socket is read on a guess: someone may have made a pipe or a terminal blocking.
bool Stream::Read::attempt() {
  const auto size = handle().try_read(into_);
  const DescriptorKind kind = handle().kind();
  state_->eager =
      size == into_.size() && (kind == DescriptorKind::tcp || kind == DescriptorKind::local);
  return (size || size.error() != Errc::eagain) && give(size);
}

void Stream::Read::on_readable(Result<std::span<std::byte>> /*nothing*/) {
  if (!attempt()) return;
  withdraw();
  finish();
}

bool Stream::Write::start() {
  if (refuse_if_closed()) return true;
  const auto sent = handle().try_write(bytes_);
  if (!sent) return give(std::unexpected(sent.error()));
  if (*sent == bytes_.size()) return give({});
  WriteRequest& request = request_.emplace();
  request.buffers = {&bytes_, 1};
  request.written = *sent;
  request.done = bind<&Write::on_done>(this);
  handle().write(request);
  state_->senders.push_back(*this);
  return false;
}

void Stream::Write::on_done(Result<void> result) {
  give(result);
  finish();
}

Result<Listener> Listener::listen(Loop& loop, const SocketAddress& address, BindOptions options,
                                  int backlog) {
  Listener listener;
  auto ready = listener.make(loop).bind(address, options);
  if (ready) ready = listener->listen({Accept::on_connection, listener.state_.get()}, backlog);
  if (!ready) return std::unexpected(ready.error());
  listener->pause();
  return listener;
}

bool Listener::Accept::start() {
  if (refuse_if_taken()) return true;
  handle().resume();
  state_->receivers.push_back(*this);
  return false;
}

void Listener::Accept::on_connection(void* state, Result<Connection> connection) {
  auto& wait = static_cast<Accept&>(static_cast<State*>(state)->receivers.front());
  if (connection) {
    wait.give(Stream(wait.loop(), *connection));
  } else {
    wait.give(std::unexpected(connection.error()));
  }
  wait.withdraw();
  wait.finish();
}

Result<UdpSocket> UdpSocket::bind(Loop& loop, const SocketAddress& address, BindOptions options) {
  UdpSocket socket;
  if (const auto bound = socket.make(loop).bind(address, options); !bound) {
    return std::unexpected(bound.error());
  }
  return socket;
}

bool UdpSocket::Receive::start() {
  if (refuse_if_taken()) return true;
  if (const auto begun = handle().receive_start(gyre::bind<&Receive::on_datagram>(this)); !begun) {
    return give(std::unexpected(begun.error()));
  }
  state_->receivers.push_back(*this);
  return false;
}

void UdpSocket::Receive::on_datagram(const Result<Datagram>& datagram) {
  if (datagram) {
    const std::size_t size = std::min(datagram->bytes.size(), into_.size());
    std::ranges::copy(datagram->bytes.first(size), into_.begin());
    give(Received{size, size < datagram->bytes.size(), datagram->sender});
  } else {
    give(std::unexpected(datagram.error()));
  }
  withdraw();
  finish();
}

bool UdpSocket::Send::start() {
  if (refuse_if_closed()) return true;
  const auto sent = handle().try_send({&bytes_, 1}, to_ ? &*to_ : nullptr);
  if (sent) return give({});
  if (sent.error() != Errc::eagain) return give(std::unexpected(sent.error()));
  SendRequest& request = request_.emplace();
  request.buffers = {&bytes_, 1};
  request.to = to_;
  request.done = gyre::bind<&Send::on_done>(this);
  handle().send(request);
  state_->senders.push_back(*this);
  return false;
}

void UdpSocket::Send::on_done(Result<std::size_t> sent) {
  give(sent ? Result<void>() : std::unexpected(sent.error()));
  finish();
}

Result<Signal> Signal::watch(Loop& loop, int number) {
  Signal signal;
  signal.state_ = std::make_shared<detail::SignalState>();
  signal.state_->handle.emplace(loop, Callback<int>(Arrival::on_signal, signal.state_.get()));
  signal->unref();
  if (const auto started = signal->start(number); !started) return std::unexpected(started.error());
  return signal;
}

bool Signal::Arrival::start() {
  if (refuse_if_taken()) return true;
  if (state_->missed > 0) {
    --state_->missed;
    return give({});
  }
  handle().ref();
  state_->receivers.push_back(*this);
  return false;
}

void Signal::Arrival::on_signal(void* state, int /*number*/) {
  auto& signal = *static_cast<detail::SignalState*>(state);
  if (signal.receivers.empty()) {
    ++signal.missed;
    return;
  }
  auto& wait = static_cast<Arrival&>(signal.receivers.front());
  wait.give({});
  wait.withdraw();
  wait.finish();
}

Result<Process> Process::spawn(Loop& loop, SpawnOptions options, Pipes pipes) {
  Process process;
  const auto join = [&](std::size_t descriptor, Stream& stream) {
    options.stdio.resize(std::max(options.stdio.size(), descriptor + 1));
    options.stdio[descriptor] = {.pipe = &stream.make(loop)};
  };
  if (pipes.input) join(0, process.input);
  if (pipes.output) join(1, process.output);
  if (pipes.errors) join(2, process.errors);
  process.state_ = std::make_shared<detail::ProcessState>();
  process.state_->handle.emplace(loop, Callback<ExitStatus>(Exit::on_exit, process.state_.get()));
  if (const auto begun = process->spawn(options); !begun) return std::unexpected(begun.error());
  return process;
}

bool Process::Exit::start() {
  if (refuse_if_closed()) return true;
  if (state_->status) return give(*state_->status);
  state_->receivers.push_back(*this);
  return false;
}

void Process::Exit::on_exit(void* state, ExitStatus status) {
  auto& process = *static_cast<detail::ProcessState*>(state);
  process.status = status;
  while (!process.receivers.empty()) {
    auto& wait = static_cast<Exit&>(process.receivers.front());
    wait.give(status);
    wait.finish_soon();
  }
}

}  // namespace gyre::co
