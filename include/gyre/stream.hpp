// Byte streams (TCP, Unix sockets, pipes and terminals) and the listeners that accept them.
#pragma once

#include <vector>

#include "gyre/loop.hpp"
#include "gyre/socket.hpp"

namespace gyre {

// A connected descriptor that is ready for a Stream. Whoever receives one must adopt it; a Stream
// made for the purpose and destroyed refuses the connection.
struct Connection {
  Descriptor descriptor = no_descriptor;
  DescriptorKind kind = DescriptorKind::unknown;
};

// One queued write. The caller keeps it, the array of buffers and their bytes alive and unchanged
// until `done` runs, which may destroy or reuse it. Writes complete in order.
struct WriteRequest : ListNode {
  std::span<const Bytes> buffers;
  Callback<Result<void>> done;
  // Leading bytes that are not to be sent: set it to what try_write() took. The stream advances it.
  std::size_t written = 0;
  // A copy of it travels with the first byte, over a Unix socket, unless `written` is past that
  // byte. Keep it open until `done`.
  Descriptor descriptor = no_descriptor;

  // The stream's own.
  std::size_t size = 0;
  std::size_t next_buffer = 0;
  std::size_t next_buffer_start = 0;
  Result<void> result;
};

struct StreamOptions {
  // Writes wait in place until the kernel has taken everything, and the descriptor's flags, which
  // other processes may share, are left alone. For standard output.
  bool blocking = false;
  // Descriptors that arrive over a Unix socket are kept for take_descriptor().
  bool ipc = false;
};

class Stream final : public Socket {
 public:
  // Gets bytes, never none, in a buffer of the loop's that is valid until it returns. Or an error,
  // Errc::eof at the peer's end, after which reading has stopped; writing may go on.
  using Reader = Callback<Result<std::span<std::byte>>>;
  using Done = Callback<Result<void>>;

  static constexpr std::size_t max_read = std::size_t{64} * 1024;

  explicit Stream(Loop& loop) : Socket(loop) {}
  ~Stream() override;

  // Takes over a descriptor of any kind but `udp` and `unknown` (EINVAL). On failure it stays the
  // caller's. A terminal is opened anew, so that the shell's own stays blocking.
  Result<void> open(Descriptor descriptor, StreamOptions options = {});
  // The same at no cost, for what a Listener accepted. The stream must have no descriptor.
  void adopt(Connection connection, StreamOptions options = {});
  // Gives up the descriptor, for example to a Listener. No request may be in flight.
  Descriptor release();

  // Chooses the local address, before connect().
  Result<void> bind(const SocketAddress& address, BindOptions options = {});
  // Unless this fails, `done` runs once: from poll, or from pending if the answer was known at
  // once, as for a Unix socket that is not there. Reads, writes and a shutdown may be asked for
  // meanwhile; if it fails, the latter two complete with ECANCELED.
  Result<void> connect(const SocketAddress& address, Done done);
  [[nodiscard]] bool connecting() const { return connecting_; }

  // Replaces the reader if there is one. Stopping and starting within an iteration costs nothing.
  Result<void> read_start(Reader reader);
  void read_stop();
  // The most that one callback gets, up to max_read. With 0 it is called with no bytes for as long
  // as there may be some, and fetches them with try_read().
  void set_read_size(std::size_t size);
  // Reads what the kernel has now: EAGAIN if that is nothing, and 0 at the peer's end.
  Result<std::size_t> try_read(std::span<std::byte> into);
  // The oldest descriptor received and not yet taken, or `no_descriptor`. It is here by the time
  // the byte it came with is read. The caller owns it; those left are closed with the stream.
  Descriptor take_descriptor();

  // Writes what the kernel takes now, and returns how much: 0 if it is full, or if the stream is
  // connecting or has writes queued. `descriptor` has been sent if that is not 0.
  Result<std::size_t> try_write(std::span<const Bytes> buffers,
                                Descriptor descriptor = no_descriptor);
  Result<std::size_t> try_write(Bytes bytes) { return try_write({&bytes, 1}); }
  // Queues a write. Every failure is reported through its `done`. The stream must not be closed.
  void write(WriteRequest& request);
  // Takes back a write whose `done` has not run, and now never will. Its `written` bytes are sent.
  void withdraw(WriteRequest& request);
  // Ends the sending direction once the queued writes are out; later ones fail with EPIPE. Unless
  // this fails (ENOTCONN the second time), `done` runs once.
  Result<void> shutdown(Done done);
  // See StreamOptions::blocking. This call changes no flag of the descriptor.
  void set_blocking(bool blocking) { blocking_ = blocking; }

  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }
  // Taken by the kernel.
  [[nodiscard]] std::uint64_t bytes_written() const { return bytes_written_; }
  // Waiting for the kernel to take them.
  [[nodiscard]] std::size_t bytes_queued() const { return bytes_queued_; }

 private:
  enum class Ending : std::uint8_t { no, asked, canceled, done };

  void on_ready(Events events) override;
  void on_turn() override;
  void on_close() override;
  void on_closed() override;

  bool finish_connect(Result<void> result);
  bool read_some(bool to_the_end);
  Result<std::size_t> send(std::span<const Bytes> buffers, std::size_t skip, Descriptor descriptor);
  void flush();
  void finish_write(WriteRequest& request, Result<void> result);
  void cancel_writes();
  bool report_writes();
  void update();
  void configure(StreamOptions options);
  void close_received();
  [[nodiscard]] bool refused() const { return refusal_ != Errc{}; }

  Reader reader_;
  Done connected_;
  Done ended_;
  List<WriteRequest> queued_;
  List<WriteRequest> finished_;
  std::unique_ptr<std::vector<Descriptor>> received_;  // Null without StreamOptions::ipc.
  std::uint64_t bytes_read_ = 0;
  std::uint64_t bytes_written_ = 0;
  std::size_t bytes_queued_ = 0;
  Errc refusal_{};  // Of a connect that failed at once.
  std::uint32_t read_size_ : 24 = max_read;
  Ending ending_ : 2 = Ending::no;
  bool connecting_ : 1 = false;
  bool blocking_ : 1 = false;
};

// Accepts TCP or Unix connections.
class Listener final : public Socket {
 public:
  using Acceptor = Callback<Result<Connection>>;

  explicit Listener(Loop& loop);
  ~Listener() override;

  // A Unix socket's file is removed when the listener that bound it closes.
  Result<void> bind(const SocketAddress& address, BindOptions options = {});
  // Takes over a socket that is bound, and perhaps listening. On failure it stays the caller's.
  Result<void> open(Descriptor descriptor);

  // Starts accepting. With no descriptors left in the process, it drops the waiting
  // connections instead of spinning or reporting an error.
  Result<void> listen(Acceptor acceptor, int backlog = 511);
  // Leaves new connections in the kernel's queue.
  void pause();
  // After listen() and pause(). It makes no system call.
  void resume();
  // The most connections accepted in one iteration: 128 unless set. Keep it small when processes
  // share the socket.
  void set_batch(unsigned batch) { batch_ = batch > 0 ? batch : 1; }
  // Connections dropped for want of descriptors.
  [[nodiscard]] std::uint64_t dropped() const { return dropped_; }

 private:
  void on_ready(Events events) override;
  void on_close() override;
  void retry();

  Acceptor acceptor_;
  Timer back_off_;
  std::string path_;
  std::uint64_t dropped_ = 0;
  unsigned batch_ = 128;
};

}  // namespace gyre
