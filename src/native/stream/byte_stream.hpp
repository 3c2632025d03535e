// A two-way stream of bytes that JavaScript holds: a socket, a pipe, a terminal, or a layer such as
// TLS over another stream. Its owner is a StreamHandle of lib/internal/net/stream-handle.ts, which
// gets what is read unless a native consumer has taken its place.
#pragma once

#include "engine/held.hpp"
#include "gyre/stream.hpp"
#include "native/stream/idle_timer.hpp"

namespace gyre {

class ByteStream;

// What the library's handles return: 0, or the negative number of an error.
using Status = int;

template <class T>
Status status_of(const Result<T>& result) {
  return result ? 0 : result.error().number();
}

// Takes a stream's input. Either of the two may be destroyed first. Its methods are called from the
// loop, with no HandleScope open, and may detach it or close the stream.
class StreamConsumer {
 public:
  StreamConsumer() = default;
  StreamConsumer(const StreamConsumer&) = delete;
  StreamConsumer& operator=(const StreamConsumer&) = delete;
  virtual ~StreamConsumer() { detach(); }

  // Replaces the stream's consumer. Neither call starts or stops the reading.
  void attach(ByteStream& stream);
  // Gives the input back to JavaScript.
  void detach();
  // Null when detached.
  [[nodiscard]] ByteStream* source() const { return source_; }

  // Never empty, and valid until this returns.
  virtual void on_data(std::span<std::byte> bytes) = 0;
  // Errc::eof or a failure; reading has stopped. By default the stream's owner is told.
  virtual void on_end(Error reason);
  // The stream has finished closing and has detached this consumer. Its owner is told next.
  virtual void on_source_closed() {}

 private:
  ByteStream* source_ = nullptr;
};

// It is pinned from construction until it has closed. Like a handle of the loop, it never calls
// back from inside one of its own methods.
class ByteStream : public js::Native {
 public:
  static constexpr js::NativeType type{"ByteStream"};
  using Done = Callback<Result<void>>;

  // Something that lives until the stream does, unless it deletes itself first.
  struct Dependent : ListNode {
    virtual ~Dependent() = default;
  };

  ~ByteStream() override;

  virtual Result<void> read_start() = 0;
  virtual void read_stop() = 0;

  // These three are as gyre::Stream's. After close() the first and last fail with EBADF, and
  // write() may not be called. Gather is the easy way to write.
  Result<std::size_t> try_write(std::span<const Bytes> buffers,
                                Descriptor descriptor = no_descriptor);
  void write(WriteRequest& request);
  Result<void> shutdown(Done done);

  // Requests in flight complete with ECANCELED; then the consumer and the owner are told.
  void close();
  [[nodiscard]] bool closed() const { return closed_; }

  virtual void set_referenced(bool referenced) = 0;
  [[nodiscard]] virtual bool referenced() const = 0;

  // The owner is told when nothing has been read or written for this long. Zero turns it off. It
  // is cheap enough to change twice for every request.
  void set_idle_limit(Duration limit);

  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }
  // Accepted by try_write() and write(), whether or not they have left yet.
  [[nodiscard]] std::uint64_t bytes_written() const { return bytes_written_; }
  [[nodiscard]] virtual std::size_t bytes_queued() const = 0;

  [[nodiscard]] StreamConsumer* consumer() const { return consumer_; }
  void keep(Dependent& dependent) { dependents_.push_back(dependent); }

  // The calls into the owner, from the loop. A consumer may use them to pass on what is not its
  // own.
  void tell_data(Bytes bytes);
  void tell_end(Error reason);
  void tell_written(Result<void> result);
  void tell_shut_down(Result<void> result);

  // The owner's input is copied here from now on, in place of a new buffer for each read.
  void read_into(js::Held<std::byte> target);

 protected:
  ByteStream(js::Runtime& runtime, const js::NativeType& derived);

  // An implementation calls these from the loop: with each read, and once after begin_close().
  void deliver(Result<std::span<std::byte>> input);
  void finish_close();

 private:
  friend class StreamConsumer;

  virtual Result<std::size_t> write_now(std::span<const Bytes> buffers, Descriptor descriptor) = 0;
  virtual void write_later(WriteRequest& request) = 0;
  virtual Result<void> begin_shutdown(Done done) = 0;
  virtual void begin_close() = 0;
  // A wish that deliver() be given no more than this at a time.
  virtual void limit_reads(std::size_t /*size*/) {}

  void note_activity();
  void on_idle();

  StreamConsumer* consumer_ = nullptr;
  std::unique_ptr<IdleTimer> idle_;
  std::unique_ptr<js::Held<std::byte>> read_target_;
  List<Dependent> dependents_;
  std::uint64_t bytes_read_ = 0;
  std::uint64_t bytes_written_ = 0;
  std::size_t queued_when_last_seen_ = 0;
  bool closed_ = false;
};

// The functions of stream-handle.ts that every stream of a runtime calls, with its owner as `this`.
struct StreamHooks {
  js::Function<js::Typed<"ArrayBuffer | number">> data;  // A number after read_into().
  js::Function<Status> end;
  js::Function<Status> written;
  js::Function<Status> shut_down;
  js::Function<Status> connected;
  js::Function<> idle;
  js::Function<> closed;

  static constexpr auto fields() {
    using H = StreamHooks;
    return std::tuple{js::Field{"data", &H::data},           js::Field{"end", &H::end},
                      js::Field{"written", &H::written},     js::Field{"shutDown", &H::shut_down},
                      js::Field{"connected", &H::connected}, js::Field{"idle", &H::idle},
                      js::Field{"closed", &H::closed}};
  }
};

struct StreamState final : js::State {
  explicit StreamState(js::Runtime& /*runtime*/) {}
  StreamHooks hooks;
};

}  // namespace gyre
