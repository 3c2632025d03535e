#include "native/tls/tls_stream.hpp"

#include <numeric>

namespace gyre::tls {
namespace {

constexpr std::size_t record_size = SSL3_RT_MAX_PLAIN_LENGTH;
// How far encryption may run ahead of a transport that is full.
constexpr std::size_t slice_size = 7 * record_size;
// A handshake that waits for the program reads on, to see the peer leave, up to this much.
constexpr std::size_t most_unread = std::size_t{64} * 1024;

using Record = std::array<std::byte, record_size>;

const Hooks& tls_hooks(js::Runtime& runtime) { return runtime.state<HookState>().hooks; }

std::size_t total_size(std::span<const Bytes> buffers) {
  return std::transform_reduce(buffers.begin(), buffers.end(), std::size_t{0}, std::plus(),
                               std::ranges::size);
}

// Cuts a list of buffers into records, joining small buffers so that they share one.
class RecordCutter {
 public:
  // NOLINTNEXTLINE(*-member-init): only what has been written to `joined_` is read.
  explicit RecordCutter(std::span<const Bytes> buffers) : later_(buffers) {}

  void skip(std::size_t size) {
    while (size > 0) size -= take(size).size();
  }

  // Valid until the next call. Empty at the end.
  Bytes next() {
    Bytes piece = take(record_size);
    if (piece.size() == record_size || later_.empty()) return piece;
    std::size_t size = 0;
    for (; !piece.empty(); piece = take(record_size - size)) {
      std::ranges::copy(piece, &joined_[size]);
      size += piece.size();
    }
    return Bytes(joined_).first(size);
  }

 private:
  Bytes take(std::size_t most) {
    for (; current_.empty() && !later_.empty(); later_ = later_.subspan(1)) current_ = later_[0];
    const Bytes piece = current_.first(std::min(most, current_.size()));
    current_ = current_.subspan(piece.size());
    return piece;
  }

  Bytes current_;
  std::span<const Bytes> later_;
  Record joined_;
};

}  // namespace

TlsStream::TlsStream(js::Runtime& runtime, SSL* ssl, bool server)
    : ByteStream(runtime, type),
      protocol_(std::in_place, ssl, server),
      turn_(runtime.loop(), bind<&TlsStream::advance>(this)),
      must_speak_(!server) {}

// Setting up

void TlsStream::lay_over(ByteStream& transport) {
  if (started_ || closed() || in_transport_ > 0 || &transport == this) return;
  transport.pin();
  if (transport_ != nullptr) transport_->unpin();
  transport_ = &transport;
  attach(transport);
  if (!referenced_) transport.set_referenced(false);
}

void TlsStream::prepend(Bytes input) {
  if (closed()) return;
  protocol_->append(input);
  advance_soon();
}

void TlsStream::start(Interests interests) {
  if (closed() || transport_ == nullptr || std::exchange(started_, true)) return;
  protocol_->interests = interests;
  follow_demand();
  if (must_speak_ || protocol_->unread() > 0 || transport_end_) advance_soon();
}

void TlsStream::answer_hello() {
  if (closed() || !protocol_->awaits_answer()) return;
  protocol_->answer_hello();
  must_speak_ = true;
  advance_soon();
}

void TlsStream::admit() {
  if (closed() || !protocol_->established() || std::exchange(admitted_, true)) return;
  Gather out(runtime());
  out.copy(std::exchange(withheld_, {}));
  send(out);
  advance_soon();
}

crypto::Attempt<void> TlsStream::renegotiate() {
  if (closed() || !admitted_ || protocol_->running()) {
    return crypto::refuse("ERR_TLS_INVALID_STATE",
                          "TLS socket connection must be securely established");
  }
  if (SSL_renegotiate(protocol_->ssl()) != 1) return crypto::openssl_error();
  must_speak_ = true;
  advance_soon();
  return {};
}

void TlsStream::use_shared_keys() {
  if (!closed()) protocol_->use_shared_keys(bind<&TlsStream::ask_for_key>(this));
}

void TlsStream::ask_for_key(KeyRequest& request) {
  key_request_ = &request;
  std::optional<std::string> label;
  if (request.label != nullptr) label = request.label;
  tls_hooks(runtime()).key_wanted.dispatch(*this, std::move(label));
  key_request_ = nullptr;
}

void TlsStream::give_key(Bytes key, std::string identity) {
  if (key_request_ == nullptr) return;
  key_request_->key.assign(key.begin(), key.end());
  key_request_->identity = std::move(identity);
}

void TlsStream::set_referenced(bool referenced) {
  referenced_ = referenced;
  if (transport_ != nullptr) transport_->set_referenced(referenced);
}

// Does all that can be done. Only the loop calls it, since it calls back.
void TlsStream::advance() {
  if (started_) pump();
  if (!closed()) drain_queue();
  if (!closed() && ending_ == Ending::asked) pass_on_shutdown();
  if (closed()) return;
  protocol_->keep_unread();
  follow_demand();
}

void TlsStream::advance_soon() {
  if (!closed()) turn_.schedule();
}

// Reading

Result<void> TlsStream::read_start() {
  if (closed()) return fail(Errc::ebadf, "read");
  if (std::exchange(reading_, true) || !started_) return {};
  follow_demand();
  if (protocol_->unread() > 0 || SSL_has_pending(protocol_->ssl()) != 0 || transport_end_) {
    advance_soon();
  }
  return {};
}

void TlsStream::read_stop() {
  reading_ = false;
  if (!closed()) follow_demand();
}

void TlsStream::follow_demand() {
  const bool negotiating = !admitted_ || SSL_in_init(protocol_->ssl()) != 0;
  const bool wanted = started_ && !input_ended_ && !transport_end_ && (reading_ || negotiating) &&
                      protocol_->unread() <= most_unread;
  if (!started_ || (wanted && transport_reading_)) return;
  transport_reading_ = wanted;
  if (!wanted) return transport_->read_stop();
  if (const auto begun = transport_->read_start(); !begun) {
    transport_end_ = begun.error();
    advance_soon();
  }
}

void TlsStream::on_data(std::span<std::byte> bytes) {
  if (closed() || input_ended_) return;
  protocol_->lend(bytes);
  advance();
}

void TlsStream::on_end(Error reason) {
  transport_end_ = reason;
  advance();
}

void TlsStream::pump() {
  while (!closed() && !input_ended_) {
    const bool established = protocol_->established();
    if (established && !admitted_) return;
    if (!protocol_->awaits_answer()) {
      const bool has_input = protocol_->unread() > 0 || SSL_has_pending(protocol_->ssl()) != 0;
      const bool may_go = reading_ || SSL_in_init(protocol_->ssl()) != 0;
      if ((must_speak_ || (has_input && may_go)) && step()) continue;
    }
    if (closed() || input_ended_ || !transport_end_) return;
    if (reading_ || !established) end_input(*transport_end_);
    return;
  }
}

// One call of OpenSSL, and what follows from it. False if another would be in vain.
bool TlsStream::step() {
  Record plain;
  std::size_t size = 0;
  const bool established = protocol_->established();
  const bool speaks = std::exchange(must_speak_, false);
  Gather out(runtime());
  const int result = protocol_->run(out, [&](SSL* ssl) {
    // After the first, a handshake may be mixed with data, which only a read can cope with.
    if (!established || speaks) return SSL_do_handshake(ssl);
    if (reading_) return SSL_read_ex(ssl, plain.data(), plain.size(), &size);
    std::size_t seen = 0;
    return SSL_peek_ex(ssl, plain.data(), 1, &seen);
  });
  const int outcome = result == 1 ? SSL_ERROR_NONE : SSL_get_error(protocol_->ssl(), result);
  std::optional<crypto::Problem> problem;
  if (outcome == SSL_ERROR_SSL || outcome == SSL_ERROR_SYSCALL) {
    problem = crypto::openssl_error("The TLS connection failed").error();
  } else if (size == 0) {
    ERR_clear_error();
  }

  if (!admitted_ && protocol_->established() && SSL_is_server(protocol_->ssl()) == 0) {
    for (const Bytes part : out.buffers()) withheld_.append_range(part);
  } else {
    send(out);
  }

  const bool noticed = protocol_->has_notices();
  for (Notice& notice : protocol_->take_notices()) {
    if (closed()) break;
    tls_hooks(runtime()).notice.dispatch(*this, notice.kind, std::move(notice.content),
                                         std::move(notice.session_id));
  }
  if (closed()) return false;
  if (size > 0) {
    deliver(std::span(plain).first(size));
    return true;
  }
  if (problem) {
    input_ended_ = true;
    write_failure_ = Error{Errc::eproto, "write"};
    tls_hooks(runtime()).failed.dispatch(*this, std::move(*problem));
  } else if (outcome == SSL_ERROR_ZERO_RETURN) {
    end_input({Errc::eof, "read"});
  }
  return noticed || speaks;
}

void TlsStream::end_input(Error reason) {
  input_ended_ = true;
  deliver(std::unexpected(reason));
}

// Writing

bool TlsStream::may_encrypt() const {
  return admitted_ && in_transport_ == 0 && !must_speak_ && !protocol_->running() &&
         SSL_in_init(protocol_->ssl()) == 0;
}

// Returns the position up to which the buffers have left.
Result<std::size_t> TlsStream::encrypt(std::span<const Bytes> buffers, std::size_t from) {
  if (write_failure_) return std::unexpected(*write_failure_);
  if (!may_encrypt()) return from;
  const std::size_t total = total_size(buffers);
  const std::size_t known = std::min(encrypted_ahead_, total - from);
  encrypted_ahead_ -= known;
  from += known;
  RecordCutter records(buffers);
  records.skip(from);
  while (from < total && in_transport_ == 0) {
    Gather out(runtime());
    std::size_t size = 0;
    const int result = protocol_->run(out, [&](SSL* ssl) {
      for (Bytes record; size < slice_size && !(record = records.next()).empty();) {
        if (SSL_write(ssl, record.data(), static_cast<int>(record.size())) <= 0) return 0;
        size += record.size();
      }
      return 1;
    });
    send(out);
    if (result != 1) {
      ERR_clear_error();
      write_failure_ = Error{Errc::eproto, "write"};
    }
    if (write_failure_) return std::unexpected(*write_failure_);
    (in_transport_ > 0 ? encrypted_ahead_ : from) += size;
  }
  return from;
}

// A failure is kept for the program's next write. The reading side has its own news of it.
void TlsStream::send(Gather& ciphertext) {
  if (ciphertext.size() == 0 || write_failure_) return;
  const auto sent = ciphertext.send(*transport_, bind<&TlsStream::on_sent>(this));
  if (!sent) {
    write_failure_ = sent.error();
  } else if (*sent == Gather::Sent::queued) {
    in_transport_++;
  }
}

void TlsStream::on_sent(Result<void> result) {
  in_transport_--;
  if (!result && !write_failure_) write_failure_ = result.error();
  closed() ? finish_if_quiet() : advance();
}

Result<std::size_t> TlsStream::write_now(std::span<const Bytes> buffers, Descriptor) {
  if (ending_ != Ending::no) return fail(Errc::epipe, "write");
  return queue_.empty() ? encrypt(buffers, 0) : 0;
}

void TlsStream::write_later(WriteRequest& request) {
  request.size = total_size(request.buffers);
  bytes_queued_ += request.size - request.written;
  queue_.push_back(request);
  if (in_transport_ == 0) advance_soon();
}

void TlsStream::drain_queue() {
  while (!closed() && !queue_.empty()) {
    WriteRequest& request = queue_.front();
    // The rest of a handshake that the peer has left will never come.
    if (input_ended_ && admitted_ && SSL_in_init(protocol_->ssl()) != 0 && !write_failure_) {
      write_failure_ = Error{Errc::epipe, "write"};
    }
    const auto reached = encrypt(request.buffers, request.written);
    if (!reached) {
      complete(request, std::unexpected(reached.error()));
      continue;
    }
    bytes_queued_ -= *reached - std::exchange(request.written, *reached);
    if (request.written < request.size) return;
    complete(request, {});
  }
}

void TlsStream::complete(WriteRequest& request, Result<void> result) {
  bytes_queued_ -= request.size - request.written;
  queue_.remove(request);
  request.done(result);
}

// Ending

Result<void> TlsStream::begin_shutdown(Done done) {
  if (ending_ != Ending::no || transport_ == nullptr) return fail(Errc::enotconn, "shutdown");
  ending_ = Ending::asked;
  shut_down_ = done;
  advance_soon();
  return {};
}

void TlsStream::pass_on_shutdown() {
  // A handshake that has begun gets to finish, so that the peer sees an orderly end.
  const bool negotiating = !admitted_ && !input_ended_ && SSL_in_before(protocol_->ssl()) == 0;
  if (!queue_.empty() || negotiating) return;
  if (admitted_ && !write_failure_) {
    const crypto::ErrorScope scope;
    Gather out(runtime());
    protocol_->run(out, SSL_shutdown);
    send(out);
  }
  ending_ = Ending::passed_on;
  in_transport_++;
  const auto begun = transport_->shutdown(bind<&TlsStream::on_shut_down>(this));
  if (!begun) on_shut_down(begun);
}

void TlsStream::on_shut_down(Result<void> result) {
  in_transport_--;
  ending_ = Ending::done;
  const bool closing = closed();
  shut_down_(result);
  if (closing) finish_if_quiet();
}

void TlsStream::begin_close() {
  // The close phase takes the newest first, so the transport's owner hears before ours.
  turn_.close(bind<&TlsStream::on_turn_closed>(this));
  protocol_->lend({});
  if (transport_ != nullptr) transport_->close();
}

void TlsStream::on_turn_closed() {
  turn_closed_ = true;
  finish_if_quiet();
}

void TlsStream::finish_if_quiet() {
  if (!turn_closed_ || in_transport_ > 0) return;
  while (!queue_.empty()) complete(queue_.front(), fail(Errc::ecanceled, "write"));
  if (ending_ == Ending::asked) shut_down_(fail(Errc::ecanceled, "shutdown"));
  detach();
  if (transport_ != nullptr) std::exchange(transport_, nullptr)->unpin();
  protocol_.reset();
  finish_close();
}

}  // namespace gyre::tls
