// Sockets, pipes, signals and child processes for tasks to await.
//
// Each class here owns the handle of the same name in namespace gyre, and can be moved. Closing or
// destroying one is safe at any time: what is being awaited on it fails with ECANCELED, and what is
// awaited later with EBADF. Buffers are the caller's, and must last until the await is over.
#pragma once

#include <memory>
#include <string_view>

#include "gyre/blocking.hpp"
#include "gyre/process.hpp"
#include "gyre/task.hpp"
#include "gyre/udp.hpp"

namespace gyre {

inline Bytes as_bytes(std::string_view text) { return std::as_bytes(std::span(text)); }
inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

namespace detail {

// A handle and the waits on it. It outlasts its owner for as long as a wait refers to it.
template <class H>
struct Shared {
  void close() {
    receivers.cancel();
    senders.cancel();
    handle.reset();
  }

  std::optional<H> handle;
  Waiters receivers;
  Waiters senders;
  // Whether to read before asking poll, which pays only if something is likely to be there.
  bool eager = true;
};

template <class H, class State = Shared<H>>
class Owner {
 public:
  Owner() = default;
  Owner(Owner&&) noexcept = default;
  Owner& operator=(Owner&& other) noexcept {
    if (this == &other) return *this;
    close();
    state_ = std::move(other.state_);
    return *this;
  }
  ~Owner() { close(); }

  void close() {
    if (state_) std::exchange(state_, nullptr)->close();
  }
  [[nodiscard]] bool is_open() const { return state_ != nullptr; }
  // For options, addresses and counters. It must be open.
  H* operator->() const {
    if (!state_) misuse("a closed or moved handle was used");
    return &*state_->handle;
  }

 protected:
  template <class... Arguments>
  H& make(Arguments&&... arguments) {
    state_ = std::make_shared<State>();
    return state_->handle.emplace(std::forward<Arguments>(arguments)...);
  }

  std::shared_ptr<State> state_;
};

template <class T, class State>
class WaitOn : public WaitFor<T> {
 protected:
  WaitOn(std::shared_ptr<State> state, const char* syscall)
      : WaitFor<T>(syscall), state_(std::move(state)) {}

  // For start(). Each is true if it has made the wait fail.
  bool refuse_if_closed() {
    if (!state_ || !state_->handle) return this->refuse(Errc::ebadf);
    if (&handle().loop() != &this->loop()) misuse("a task awaited a handle of another loop");
    return false;
  }
  bool refuse_if_taken() {
    return refuse_if_closed() || (!state_->receivers.empty() && this->refuse(Errc::ebusy));
  }

  [[nodiscard]] auto& handle() const { return *state_->handle; }

  std::shared_ptr<State> state_;
};

struct SignalState : Shared<Signal> {
  std::uint64_t missed = 0;
};

struct ProcessState : Shared<Process> {
  std::optional<ExitStatus> status;
};

}  // namespace detail

namespace co {

// TCP, a Unix socket, a pipe or a terminal.
class Stream : public detail::Owner<gyre::Stream> {
  using State = detail::Shared<gyre::Stream>;

 public:
  class [[nodiscard]] Read final : public detail::WaitOn<std::size_t, State> {
   public:
    Read(std::shared_ptr<State> state, std::span<std::byte> into)
        : WaitOn(std::move(state), "read"), into_(into) {}

   private:
    bool start() override;
    void withdraw() override { handle().read_stop(); }
    bool attempt();
    void on_readable(Result<std::span<std::byte>> nothing);

    std::span<std::byte> into_;
  };

  class [[nodiscard]] Write final : public detail::WaitOn<void, State> {
   public:
    Write(std::shared_ptr<State> state, Bytes bytes)
        : WaitOn(std::move(state), "write"), bytes_(bytes) {}

   private:
    bool start() override;
    void withdraw() override { handle().withdraw(*request_); }
    void on_done(Result<void> result);

    Bytes bytes_;
    detail::Pinned<WriteRequest> request_;
  };

  Stream() = default;
  // Takes over what a gyre::Listener accepted.
  Stream(Loop& loop, Connection connection) { make(loop).adopt(connection); }
  // As gyre::Stream::open(): for standard input, or an end of make_pipe().
  static Result<Stream> open(Loop& loop, Descriptor descriptor, StreamOptions options = {});
  static Task<Result<Stream>> connect(SocketAddress address);
  // Tries the host's addresses in turn, and fails as the last did.
  static Task<Result<Stream>> connect(std::string host, std::uint16_t port);

  // Gives how many bytes it read, which is 0 only at the peer's end. A canceled read has taken
  // none. EBUSY while another task is reading.
  Read read(std::span<std::byte> into) { return {state_, into}; }
  // Fills the buffer, or fails with Errc::eof. Whatever it read before a failure is gone.
  Task<Result<void>> read_exactly(std::span<std::byte> into);

  // Gives a Result<void> once the kernel has all the bytes. Writes of several tasks go out whole
  // and in order. A canceled one may have sent its beginning.
  Write write(Bytes bytes) { return {state_, bytes}; }
  Write write(std::string_view text) { return write(as_bytes(text)); }
  // Ends the sending direction after the writes before it, even if the wait is canceled.
  Task<Result<void>> shutdown();

 private:
  friend class Process;
};

class Listener : public detail::Owner<gyre::Listener> {
  using State = detail::Shared<gyre::Listener>;

 public:
  class [[nodiscard]] Accept final : public detail::WaitOn<Stream, State> {
   public:
    explicit Accept(std::shared_ptr<State> state) : WaitOn(std::move(state), "accept") {}

   private:
    friend class Listener;

    bool start() override;
    void withdraw() override { handle().pause(); }
    static void on_connection(void* state, Result<Connection> connection);
  };

  static Result<Listener> listen(Loop& loop, const SocketAddress& address, BindOptions options = {},
                                 int backlog = 511);

  // Gives a Result<Stream>. A canceled accept leaves the connection in the kernel's queue. EBUSY
  // while another task is accepting.
  Accept accept() { return Accept(state_); }
};

struct Received {
  std::size_t size = 0;
  bool truncated = false;  // The buffer was too small, and the rest is gone.
  SocketAddress sender;
};

class UdpSocket : public detail::Owner<gyre::UdpSocket> {
  using State = detail::Shared<gyre::UdpSocket>;

 public:
  class [[nodiscard]] Receive final : public detail::WaitOn<Received, State> {
   public:
    Receive(std::shared_ptr<State> state, std::span<std::byte> into)
        : WaitOn(std::move(state), "recvmsg"), into_(into) {}

   private:
    bool start() override;
    void withdraw() override { handle().receive_stop(); }
    void on_datagram(const Result<Datagram>& datagram);

    std::span<std::byte> into_;
  };

  class [[nodiscard]] Send final : public detail::WaitOn<void, State> {
   public:
    Send(std::shared_ptr<State> state, Bytes bytes, std::optional<SocketAddress> to)
        : WaitOn(std::move(state), "send"), bytes_(bytes), to_(std::move(to)) {}

   private:
    bool start() override;
    void withdraw() override { handle().withdraw(*request_); }
    void on_done(Result<std::size_t> sent);

    Bytes bytes_;
    std::optional<SocketAddress> to_;
    detail::Pinned<SendRequest> request_;
  };

  static Result<UdpSocket> bind(Loop& loop, const SocketAddress& address, BindOptions options = {});

  // Gives a Result<Received>. A canceled one has taken nothing. EBUSY while another task receives.
  Receive receive(std::span<std::byte> into) { return {state_, into}; }
  // Each gives a Result<void>. The first is for a socket that is connected.
  Send send(Bytes bytes) { return {state_, bytes, std::nullopt}; }
  Send send(Bytes bytes, const SocketAddress& to) { return {state_, bytes, to}; }
};

// It keeps the loop alive only while a task waits on it.
class Signal : public detail::Owner<gyre::Signal, detail::SignalState> {
 public:
  class [[nodiscard]] Arrival final : public detail::WaitOn<void, detail::SignalState> {
   public:
    explicit Arrival(std::shared_ptr<detail::SignalState> state)
        : WaitOn(std::move(state), "signal") {}

   private:
    friend class Signal;

    bool start() override;
    void withdraw() override { handle().unref(); }
    static void on_signal(void* state, int number);
  };

  static Result<Signal> watch(Loop& loop, int number);

  // Gives a Result<void> once for each arrival since watch(). EBUSY while another task waits.
  Arrival wait() { return Arrival(state_); }
};

// Which of a child's standard descriptors become streams. The others are as SpawnOptions has them.
struct Pipes {
  bool input = false;
  bool output = false;
  bool errors = false;
};

// Destroying it leaves the child running, so end that with `process->kill(SIGTERM)` and wait().
class Process : public detail::Owner<gyre::Process, detail::ProcessState> {
 public:
  class [[nodiscard]] Exit final : public detail::WaitOn<ExitStatus, detail::ProcessState> {
   public:
    explicit Exit(std::shared_ptr<detail::ProcessState> state)
        : WaitOn(std::move(state), "waitpid") {}

   private:
    friend class Process;

    bool start() override;
    static void on_exit(void* state, ExitStatus status);
  };

  static Result<Process> spawn(Loop& loop, SpawnOptions options, Pipes pipes = {});

  // Gives a Result<ExitStatus>, to any number of tasks. Canceling it does nothing to the child.
  Exit wait() { return Exit(state_); }

  // Each is open if Pipes asked for it.
  Stream input;
  Stream output;
  Stream errors;
};

// As blocking::look_up(), on the `dns` lane. If it is canceled, the task goes on at once, while the
// resolver finishes behind it and keeps the loop alive.
Task<Result<std::vector<SocketAddress>>> look_up(std::string host, std::uint16_t port = 0,
                                                 LookupOptions options = {});

}  // namespace co
}  // namespace gyre
