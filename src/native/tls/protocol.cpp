#include "native/tls/protocol.hpp"

#include <cstring>

namespace gyre::tls {

using crypto::octets;
using crypto::view_of;

struct Protocol::Callbacks {
  static Protocol& of(const SSL* ssl) { return *static_cast<Protocol*>(SSL_get_app_data(ssl)); }
  static Protocol& of(BIO* wire) { return *static_cast<Protocol*>(BIO_get_data(wire)); }

  static int read(BIO* wire, char* into, std::size_t room, std::size_t* size) {
    *size = of(wire).take_input(std::as_writable_bytes(std::span(into, room)));
    if (*size > 0) return 1;
    BIO_set_retry_read(wire);
    return 0;
  }

  static int write(BIO* wire, const char* data, std::size_t size, std::size_t* written) {
    of(wire).output_->copy(view_of(data, size));
    *written = size;
    return 1;
  }

  static long control(BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1 : 0; }

  static const BIO_METHOD* wire_method() {
    static const BIO_METHOD* const method = [] {
      BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "gyre stream");
      BIO_meth_set_read_ex(made, read);
      BIO_meth_set_write_ex(made, write);
      BIO_meth_set_ctrl(made, control);
      return made;
    }();
    return method;
  }

  static int hello(SSL* ssl, int*, void*) {
    Protocol& self = of(ssl);
    // A client that was asked to retry says hello twice, and the first answer stands.
    if (self.hello_ == Hello::answered) return SSL_CLIENT_HELLO_SUCCESS;
    if (!self.interests.hello && !self.established_) return SSL_CLIENT_HELLO_SUCCESS;
    const unsigned char* id = nullptr;
    const std::size_t size = SSL_client_hello_get0_session_id(ssl, &id);
    self.hello_ = Hello::told;
    self.notify(Notice::Kind::hello, {}, view_of(id, size));
    return SSL_CLIENT_HELLO_RETRY;
  }

  static void progress(const SSL* ssl, int where, int) {
    // A server's request to renegotiate is reported as a handshake of its own.
    if ((where & SSL_CB_HANDSHAKE_DONE) == 0 || SSL_renegotiate_pending(ssl) != 0) return;
    Protocol& self = of(ssl);
    self.established_ = true;
    self.hello_ = Hello::unseen;
    self.notify(Notice::Kind::secure);
  }

  // Only a name that was acknowledged is kept with the session.
  static int name(SSL*, int*, void*) { return SSL_TLSEXT_ERR_OK; }

  static int choose_protocol(SSL* ssl, const unsigned char** chosen, unsigned char* size,
                             const unsigned char* offered, unsigned offered_size, void*) {
    const auto& ours = of(ssl).protocols;
    if (!ours) return SSL_TLSEXT_ERR_NOACK;
    const int outcome = SSL_select_next_proto(const_cast<unsigned char**>(chosen), size,
                                              octets(*ours), ours->size(), offered, offered_size);
    return outcome == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
  }

  static int status(SSL* ssl, void*) {
    Protocol& self = of(ssl);
    if (SSL_is_server(ssl) == 0) {
      const unsigned char* response = nullptr;
      const long size = SSL_get_tlsext_status_ocsp_resp(ssl, static_cast<void*>(&response));
      self.notify(Notice::Kind::stapled, view_of(response, std::max(size, 0L)));
      return 1;
    }
    if (self.staple.empty()) return SSL_TLSEXT_ERR_NOACK;
    SSL_set_tlsext_status_ocsp_resp(ssl, OPENSSL_memdup(self.staple.data(), self.staple.size()),
                                    self.staple.size());
    return SSL_TLSEXT_ERR_OK;
  }

  static int new_session(SSL* ssl, SSL_SESSION* session) {
    Protocol& self = of(ssl);
    if (!self.interests.sessions) return 0;
    unsigned size = 0;
    const unsigned char* id = SSL_SESSION_get_id(session, &size);
    self.notify(Notice::Kind::session, serialize(session).span(), view_of(id, size));
    return 0;
  }

  static SSL_SESSION* find_session(SSL* ssl, const unsigned char*, int, int* copy) {
    *copy = 0;
    return of(ssl).stored_session.release();
  }

  // A ticket that still works is not replaced.
  static SSL_TICKET_RETURN judge_ticket(SSL*, SSL_SESSION*, const unsigned char*, std::size_t,
                                        SSL_TICKET_STATUS status, void*) {
    const bool sound = status == SSL_TICKET_SUCCESS || status == SSL_TICKET_SUCCESS_RENEW;
    return sound ? SSL_TICKET_RETURN_USE : SSL_TICKET_RETURN_IGNORE_RENEW;
  }

  static void log_key(const SSL* ssl, const char* line) {
    Protocol& self = of(ssl);
    if (!self.interests.key_lines) return;
    const std::string text = std::string(line) + '\n';
    self.notify(Notice::Kind::key_line, view_of(text.data(), text.size()));
  }

  static unsigned give_key(SSL* ssl, KeyRequest& request, unsigned char* into, unsigned room) {
    Protocol& self = of(ssl);
    self.ask_for_key_(request);
    const std::size_t size = request.key.size() <= room ? request.key.size() : 0;
    std::copy_n(octets(request.key), size, into);
    OPENSSL_cleanse(request.key.data(), request.key.size());
    self.gave_key_ = size > 0;
    return size;
  }

  static unsigned server_key(SSL* ssl, const char* identity, unsigned char* into, unsigned room) {
    KeyRequest request{identity, {}, {}};
    return give_key(ssl, request, into, room);
  }

  static unsigned client_key(SSL* ssl, const char* hint, char* identity, unsigned identity_room,
                             unsigned char* into, unsigned room) {
    KeyRequest request{hint, {}, {}};
    const unsigned size = give_key(ssl, request, into, room);
    // The room does not count the terminator.
    if (request.identity.size() > identity_room) return 0;
    std::memcpy(identity, request.identity.c_str(), request.identity.size() + 1);
    return size;
  }
};

void Protocol::install_callbacks(SSL_CTX& context) {
  SSL_CTX_set_client_hello_cb(&context, Callbacks::hello, nullptr);
  SSL_CTX_set_info_callback(&context, Callbacks::progress);
  SSL_CTX_set_tlsext_servername_callback(&context, Callbacks::name);
  SSL_CTX_set_alpn_select_cb(&context, Callbacks::choose_protocol, nullptr);
  SSL_CTX_set_tlsext_status_cb(&context, Callbacks::status);
  SSL_CTX_sess_set_new_cb(&context, Callbacks::new_session);
  SSL_CTX_sess_set_get_cb(&context, Callbacks::find_session);
  SSL_CTX_set_session_ticket_cb(&context, nullptr, Callbacks::judge_ticket, nullptr);
  SSL_CTX_set_keylog_callback(&context, Callbacks::log_key);
}

Protocol::Protocol(SSL* ssl, bool server) : ssl_(ssl) {
  BIO* wire = BIO_new(Callbacks::wire_method());
  GYRE_CHECK(wire != nullptr);
  BIO_set_data(wire, this);
  BIO_set_init(wire, 1);
  SSL_set_bio(ssl, wire, wire);
  SSL_set_app_data(ssl, this);
  server ? SSL_set_accept_state(ssl) : SSL_set_connect_state(ssl);
}

void Protocol::keep_unread() {
  if (!lent_.empty()) append(std::exchange(lent_, {}));
}

void Protocol::append(Bytes input) {
  kept_.erase(kept_.begin(), kept_.begin() + static_cast<long>(std::exchange(kept_read_, 0)));
  kept_.insert(kept_.end(), input.begin(), input.end());
}

std::size_t Protocol::take_input(std::span<std::byte> into) {
  // The next record may replace the session, of which the program is yet to hear.
  if (established_ && has_notices() && notices_.back().kind == Notice::Kind::session) return 0;
  const bool from_kept = !kept_.empty();
  const Bytes from = from_kept ? Bytes(kept_).subspan(kept_read_) : lent_;
  const std::size_t size = std::min(into.size(), from.size());
  std::copy_n(from.begin(), size, into.begin());
  if (!from_kept) {
    lent_ = lent_.subspan(size);
  } else if (kept_read_ += size; kept_read_ == kept_.size()) {
    kept_ = std::vector<std::byte>();
    kept_read_ = 0;
  }
  return size;
}

void Protocol::notify(Notice::Kind kind, Bytes content, Bytes session_id) {
  notices_.push_back({kind, js::Bytes(content), js::Bytes(session_id)});
}

void Protocol::use_shared_keys(Callback<KeyRequest&> ask) {
  ask_for_key_ = ask;
  SSL_set_psk_server_callback(ssl(), Callbacks::server_key);
  SSL_set_psk_client_callback(ssl(), Callbacks::client_key);
}

bool Protocol::proved_shared_key() const {
  const SSL_CIPHER* cipher = SSL_get_current_cipher(ssl());
  if (!gave_key_ || cipher == nullptr) return false;
  // TLS 1.3 treats such a key as a session to resume.
  return SSL_CIPHER_get_auth_nid(cipher) == NID_auth_psk ||
         (SSL_version(ssl()) == TLS1_3_VERSION && SSL_session_reused(ssl()) != 0);
}

js::Bytes serialize(const SSL_SESSION* session) {
  js::Bytes bytes;
  const int size = session != nullptr ? i2d_SSL_SESSION(session, nullptr) : 0;
  if (size <= 0 || !bytes.resize(size)) return {};
  auto* cursor = reinterpret_cast<unsigned char*>(bytes.data());
  i2d_SSL_SESSION(session, &cursor);
  return bytes;
}

}  // namespace gyre::tls
