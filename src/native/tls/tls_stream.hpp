// TLS as a ByteStream over another. A record that arrives whole is decrypted from the loop's buffer
// onto the stack, and a write is encrypted onto the stack, so the layer adds no system call.
//
// A write counts as taken only once its ciphertext has left the transport, so that closing after it
// loses nothing. Bytes may thus be encrypted and yet not taken: a caller of try_write() must offer
// what was not taken again, unchanged, as its next bytes.
#pragma once

#include "native/tls/protocol.hpp"

namespace gyre::tls {

// The functions of lib/internal/tls/handle.ts, called with a stream's owner as `this`.
struct Hooks {
  js::Function<Notice::Kind, js::Bytes, js::Bytes> notice;
  js::Function<crypto::Problem> failed;
  js::Function<std::optional<std::string>> key_wanted;

  static constexpr auto fields() {
    return std::tuple{js::Field{"notice", &Hooks::notice}, js::Field{"failed", &Hooks::failed},
                      js::Field{"keyWanted", &Hooks::key_wanted}};
  }
};

struct HookState final : js::State {
  explicit HookState(js::Runtime& /*runtime*/) {}
  Hooks hooks;
};

class TlsStream final : public ByteStream, private StreamConsumer {
 public:
  static constexpr js::NativeType type{"TlsStream", &ByteStream::type};

  TlsStream(js::Runtime& runtime, SSL* ssl, bool server);

  // Null once it has closed.
  [[nodiscard]] Protocol* protocol() { return protocol_ ? &*protocol_ : nullptr; }

  // The transport closes with this stream. It may be replaced until start().
  void lay_over(ByteStream& transport);
  // Input that the transport had delivered before.
  void prepend(Bytes input);
  // The transport is connected, and has nothing else to send.
  void start(Interests interests);
  // Goes on with a handshake that waits at the client's hello.
  void answer_hello();
  // After the first `secure` notice. No data passes, either way, until the program has accepted
  // the peer.
  void admit();
  crypto::Attempt<void> renegotiate();

  void use_shared_keys();
  // From within the keyWanted hook.
  void give_key(Bytes key, std::string identity);

  Result<void> read_start() override;
  void read_stop() override;
  void set_referenced(bool referenced) override;
  [[nodiscard]] bool referenced() const override { return referenced_; }
  [[nodiscard]] std::size_t bytes_queued() const override { return bytes_queued_; }

 private:
  enum class Ending : std::uint8_t { no, asked, passed_on, done };

  Result<std::size_t> write_now(std::span<const Bytes> buffers, Descriptor descriptor) override;
  void write_later(WriteRequest& request) override;
  Result<void> begin_shutdown(Done done) override;
  void begin_close() override;

  void on_data(std::span<std::byte> bytes) override;
  void on_end(Error reason) override;
  void on_sent(Result<void> result);
  void on_shut_down(Result<void> result);
  void on_turn_closed();
  void ask_for_key(KeyRequest& request);

  void advance();
  void advance_soon();
  void pump();
  bool step();
  void end_input(Error reason);
  void follow_demand();

  [[nodiscard]] bool may_encrypt() const;
  Result<std::size_t> encrypt(std::span<const Bytes> buffers, std::size_t from);
  void send(Gather& ciphertext);
  void drain_queue();
  void complete(WriteRequest& request, Result<void> result);
  void pass_on_shutdown();
  void finish_if_quiet();

  std::optional<Protocol> protocol_;
  Pending turn_;
  ByteStream* transport_ = nullptr;  // Pinned by this stream.
  KeyRequest* key_request_ = nullptr;
  List<WriteRequest> queue_;
  // A client's last flight, which may hold its certificate, is for a server that it has accepted.
  std::vector<std::byte> withheld_;
  Done shut_down_;
  std::optional<Error> transport_end_;
  std::optional<Error> write_failure_;
  std::size_t bytes_queued_ = 0;
  std::size_t encrypted_ahead_ = 0;  // Of the bytes that are offered next.
  std::uint32_t in_transport_ = 0;   // Requests of ours that it has yet to complete.
  Ending ending_ = Ending::no;
  bool started_ = false;
  bool admitted_ = false;
  bool reading_ = false;
  bool transport_reading_ = false;
  bool input_ended_ = false;
  bool must_speak_ = false;  // A handshake has to be begun or resumed, with no input to prompt it.
  bool referenced_ = true;
  bool turn_closed_ = false;
};

}  // namespace gyre::tls
