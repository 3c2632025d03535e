// One connection's OpenSSL state, as a machine from bytes to bytes. It knows no socket and no loop.
//
// OpenSSL calls back in the middle of its own work, where the program must not run. So what it
// reports is kept as notices, and what it may ask is answered beforehand: the handshake of a server
// can be made to wait at the client's hello.
#pragma once

#include <openssl/ssl.h>

#include "native/crypto/openssl.hpp"
#include "native/stream/gather.hpp"

namespace gyre::tls {

struct Notice {
  // lib/internal/tls/handle.ts has the same list.
  enum class Kind : std::uint8_t { secure, hello, session, key_line, stapled };
  Kind kind;
  js::Bytes content;
  js::Bytes session_id;
};

// Which notices are wanted. `secure` and `stapled` always are, and so is a renegotiation's `hello`.
struct Interests {
  bool hello = false;
  bool sessions = false;
  bool key_lines = false;

  static constexpr auto fields() {
    return std::tuple{js::Field{"hello", &Interests::hello},
                      js::Field{"sessions", &Interests::sessions},
                      js::Field{"keyLines", &Interests::key_lines}};
  }
};

// The one question that OpenSSL will not wait for. The answer is left in the last two fields.
struct KeyRequest {
  const char* label;  // The client's identity, or the server's hint. Null for none.
  std::string identity;
  std::vector<std::byte> key;
};

class Protocol {
 public:
  using Session = crypto::Owned<SSL_SESSION, SSL_SESSION_free>;

  // Every context needs them, since a connection may change its context.
  static void install_callbacks(SSL_CTX& context);

  // Takes over the reference.
  Protocol(SSL* ssl, bool server);
  Protocol(const Protocol&) = delete;
  Protocol& operator=(const Protocol&) = delete;

  [[nodiscard]] SSL* ssl() const { return ssl_.get(); }

  // Input. Lent bytes are read in place, until keep_unread() copies what is left of them.
  void lend(Bytes input) { lent_ = input; }
  void keep_unread();
  void append(Bytes input);
  [[nodiscard]] std::size_t unread() const { return kept_.size() - kept_read_ + lent_.size(); }

  // Runs a call of OpenSSL's, whose output is added to `out`.
  int run(Gather& out, auto call) {
    output_ = &out;
    const int result = call(ssl());
    output_ = nullptr;
    return result;
  }
  // True within run(), when nothing else may drive OpenSSL.
  [[nodiscard]] bool running() const { return output_ != nullptr; }

  std::vector<Notice> take_notices() { return std::exchange(notices_, {}); }
  [[nodiscard]] bool has_notices() const { return !notices_.empty(); }
  // The first handshake has ended.
  [[nodiscard]] bool established() const { return established_; }

  [[nodiscard]] bool awaits_answer() const { return hello_ == Hello::told; }
  void answer_hello() { hello_ = awaits_answer() ? Hello::answered : hello_; }

  void use_shared_keys(Callback<KeyRequest&> ask);
  // The peer has shown that it knows a pre-shared key, and so needs no certificate.
  [[nodiscard]] bool proved_shared_key() const;

  Interests interests;
  // A server's choices, for the handshake to use when it gets there.
  std::optional<std::vector<std::byte>> protocols;  // For ALPN, in its wire format.
  std::vector<std::byte> staple;
  Session stored_session;

 private:
  enum class Hello : std::uint8_t { unseen, told, answered };
  struct Callbacks;

  void notify(Notice::Kind kind, Bytes content = {}, Bytes session_id = {});
  std::size_t take_input(std::span<std::byte> into);

  crypto::Owned<SSL, SSL_free> ssl_;
  Bytes lent_;
  std::vector<std::byte> kept_;
  std::size_t kept_read_ = 0;
  Gather* output_ = nullptr;
  std::vector<Notice> notices_;
  Callback<KeyRequest&> ask_for_key_;
  Hello hello_ = Hello::unseen;
  bool established_ = false;
  bool gave_key_ = false;
};

// Empty for null.
js::Bytes serialize(const SSL_SESSION* session);

}  // namespace gyre::tls
