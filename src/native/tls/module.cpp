// gyre:native/tls: making a stream, steering its handshake, and asking what was agreed.
#include <openssl/x509v3.h>

#include "native/crypto/certificate.hpp"
#include "native/tls/context.hpp"
#include "native/tls/tls_stream.hpp"

namespace gyre::tls {
namespace {

// As a parameter: a TlsStream that has not closed.
struct Live {
  Protocol* protocol = nullptr;
  Protocol* operator->() const { return protocol; }
  operator SSL*() const { return protocol->ssl(); }  // NOLINT(*-explicit-*): for OpenSSL's calls.
};

}  // namespace
}  // namespace gyre::tls

template <>
struct gyre::js::Converter<gyre::tls::Live> : Converter<tls::TlsStream> {
  static bool from(Runtime& runtime, Value value, tls::Live& out) {
    tls::TlsStream* stream = nullptr;
    if (from_js(runtime, value, stream) && stream != nullptr) out.protocol = stream->protocol();
    return out.protocol != nullptr;
  }
};

namespace gyre::tls {
namespace {

using crypto::Certificate;
using crypto::ErrorScope;
using crypto::octets;
using crypto::view_of;

std::string_view or_empty(const char* text) { return text != nullptr ? text : ""; }

void set_hooks(HookState& state, Hooks hooks) { state.hooks = std::move(hooks); }

Attempt<std::unique_ptr<TlsStream>> make_stream(js::Runtime& runtime, Context& context,
                                                bool server) {
  SSL* ssl = SSL_new(context.get());
  if (ssl == nullptr) return crypto::openssl_error();
  return std::make_unique<TlsStream>(runtime, ssl, server);
}

// Before the handshake

// A chain that fails does not end the handshake. The library judges it afterwards.
void ask_for_certificate(Live tls, bool ask, bool insist) {
  const int mode = SSL_VERIFY_PEER | (insist ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0);
  SSL_set_verify(tls, ask ? mode : SSL_VERIFY_NONE, [](int, X509_STORE_CTX*) { return 1; });
}

bool set_server_name(Live tls, const std::string& name) {
  const ErrorScope scope;
  return !name.contains('\0') && SSL_set_tlsext_host_name(tls, name.c_str()) == 1;
}

// In ALPN's wire format. A server with an empty list refuses every client that offers any.
bool set_protocols(Live tls, View list) {
  if (SSL_is_server(tls) == 0) return SSL_set_alpn_protos(tls, octets(list), list.size()) == 0;
  tls->protocols.emplace(std::from_range, list);
  return true;
}

// A client offers it. A server has it ready, in case it is the one that the client names.
bool offer_session(Live tls, View serialized) {
  const ErrorScope scope;
  const unsigned char* cursor = octets(serialized);
  Protocol::Session session(d2i_SSL_SESSION(nullptr, &cursor, std::ssize(serialized)));
  if (!session) return false;
  if (SSL_is_server(tls) == 0) {
    // Later, it would replace what is known of the peer.
    return SSL_in_before(tls) != 0 && SSL_set_session(tls, session.get()) == 1;
  }
  tls->stored_session = std::move(session);
  return true;
}

// A server resumes only the sessions that were made under the same text.
void set_session_scope(Live tls, const std::string& text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  SSL_set_session_id_context(tls, digest.data(), digest.size());
}

void ask_for_staple(Live tls) { SSL_set_tlsext_status_type(tls, TLSEXT_STATUSTYPE_ocsp); }
void set_staple(Live tls, View response) { tls->staple.assign_range(response); }

bool set_key_hint(Live tls, const std::string& hint) {
  const ErrorScope scope;
  return SSL_use_psk_identity_hint(tls, hint.c_str()) == 1;
}

// Takes its keys, certificates and authorities. Versions, ciphers and ticket keys stay.
Attempt<void> switch_context(Live tls, Context& context) {
  if (tls->running() || SSL_set_SSL_CTX(tls, context.get()) == nullptr) {
    return crypto::openssl_error("The context cannot be changed now");
  }
  X509_VERIFY_PARAM_set_flags(SSL_get0_param(tls),
                              X509_VERIFY_PARAM_get_flags(SSL_CTX_get0_param(context.get())));
  return {};
}

// While the handshake waits at the client's hello.
std::optional<js::Bytes> hello_extension(Live tls, std::uint16_t type) {
  const unsigned char* data = nullptr;
  std::size_t size = 0;
  if (SSL_client_hello_get0_ext(tls, type, &data, &size) != 1) return {};
  return js::Bytes(view_of(data, size));
}

bool set_record_limit(Live tls, int size) { return SSL_set_max_send_fragment(tls, size) == 1; }

void trace(Live tls) {
  static BIO* const errors = BIO_new_fp(stderr, BIO_NOCLOSE | BIO_FP_TEXT);
  SSL_set_msg_callback(tls, SSL_trace);
  SSL_set_msg_callback_arg(tls, errors);
}

// The peer

// OpenSSL's number for what is wrong with the peer's chain, and its wording.
std::optional<std::pair<int, const char*>> chain_fault(Live tls) {
  long fault = SSL_get_verify_result(tls);
  if (SSL_get0_peer_certificate(tls) == nullptr) {
    fault = tls->proved_shared_key() ? X509_V_OK : X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT;
  }
  if (fault == X509_V_OK) return {};
  return std::pair(static_cast<int>(fault), X509_verify_cert_error_string(fault));
}

// Saves describing the certificate in the usual case. It accepts less than
// tls.checkServerIdentity(), which has the last word on the rest.
bool surely_names(Live tls, const std::string& host, bool is_address) {
  const ErrorScope scope;
  X509* peer = SSL_get0_peer_certificate(tls);
  if (peer == nullptr || host.starts_with('.') || host.contains('\0')) return false;
  if (is_address) return X509_check_ip_asc(peer, host.c_str(), 0) == 1;
  constexpr unsigned strict =
      X509_CHECK_FLAG_NEVER_CHECK_SUBJECT | X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS;
  return X509_check_host(peer, host.data(), host.size(), strict, nullptr) == 1;
}

// From the leaf up, through `others` and then the store. A root is followed by itself.
std::vector<Certificate> chain_of(SSL* ssl, X509* leaf, const STACK_OF(X509) * others) {
  constexpr std::size_t longest = 32;
  const ErrorScope scope;
  std::vector<Certificate> chain;
  if (leaf != nullptr) chain.push_back(Certificate::share(leaf));
  while (!chain.empty() && chain.size() < longest) {
    X509* last = chain.back().x509.get();
    X509* issuer = X509_check_issued(last, last) == X509_V_OK ? last : nullptr;
    for (int i = 0; issuer == nullptr && i < sk_X509_num(others); i++) {
      X509* other = sk_X509_value(others, i);
      if (X509_check_issued(other, last) == X509_V_OK) issuer = other;
    }
    const auto stored = issuer == nullptr
                            ? find_issuer(*SSL_CTX_get_cert_store(SSL_get_SSL_CTX(ssl)), *last)
                            : nullptr;
    if (issuer == nullptr && !stored) break;
    chain.push_back(Certificate::share(stored ? stored.get() : issuer));
    if (issuer == last) break;
  }
  return chain;
}

std::vector<Certificate> peer_chain(Live tls) {
  // What the peer sent is only its claim, so the chain that was verified comes first.
  const auto* verified = SSL_get0_verified_chain(tls);
  const bool sound = verified != nullptr && SSL_get_verify_result(tls) == X509_V_OK;
  return chain_of(tls, SSL_get0_peer_certificate(tls),
                  sound ? verified : SSL_get_peer_cert_chain(tls));
}

std::vector<Certificate> own_chain(Live tls) {
  STACK_OF(X509)* others = nullptr;
  SSL_get0_chain_certs(tls, static_cast<void*>(&others));
  return chain_of(tls, SSL_get_certificate(tls), others);
}

// What was agreed

std::string_view server_name(Live tls) {
  return or_empty(SSL_get_servername(tls, TLSEXT_NAMETYPE_host_name));
}

js::Latin1 chosen_protocol(Live tls) {
  const unsigned char* name = nullptr;
  unsigned size = 0;
  SSL_get0_alpn_selected(tls, &name, &size);
  return {{reinterpret_cast<const char*>(octets(view_of(name, size))), size}};
}

const char* version(Live tls) { return SSL_get_version(tls); }
bool resumed(Live tls) { return SSL_session_reused(tls) != 0; }
js::Bytes session(Live tls) { return serialize(SSL_get_session(tls)); }

js::Bytes ticket(Live tls) {
  const unsigned char* data = nullptr;
  std::size_t size = 0;
  if (const SSL_SESSION* current = SSL_get_session(tls)) {
    SSL_SESSION_get0_ticket(current, &data, &size);
  }
  return js::Bytes(view_of(data, size));
}

js::Bytes finished_message(Live tls, bool peers) {
  std::array<std::byte, EVP_MAX_MD_SIZE> message{};
  const auto get = peers ? SSL_get_peer_finished : SSL_get_finished;
  return js::Bytes(View(message).first(get(tls, message.data(), message.size())));
}

struct Cipher {
  std::string_view name;
  std::string_view standard_name;
  std::string_view version;

  static constexpr auto fields() {
    return std::tuple{js::Field{"name", &Cipher::name},
                      js::Field{"standardName", &Cipher::standard_name},
                      js::Field{"version", &Cipher::version}};
  }
};

std::optional<Cipher> cipher(Live tls) {
  const SSL_CIPHER* current = SSL_get_current_cipher(tls);
  if (current == nullptr) return {};
  return Cipher{SSL_CIPHER_get_name(current), or_empty(SSL_CIPHER_standard_name(current)),
                SSL_CIPHER_get_version(current)};
}

struct Exchange {
  std::string algorithm;
  std::string group;
  int bits;

  static constexpr auto fields() {
    return std::tuple{js::Field{"algorithm", &Exchange::algorithm},
                      js::Field{"group", &Exchange::group}, js::Field{"bits", &Exchange::bits}};
  }
};

std::optional<Exchange> key_exchange(Live tls) {
  const ErrorScope scope;
  EVP_PKEY* found = nullptr;
  if (SSL_get_peer_tmp_key(tls, static_cast<void*>(&found)) != 1) return {};
  const Owned<EVP_PKEY, EVP_PKEY_free> key(found);
  std::array<char, 64> group{};
  EVP_PKEY_get_group_name(found, group.data(), group.size(), nullptr);
  return Exchange{std::string(or_empty(EVP_PKEY_get0_type_name(found))), group.data(),
                  EVP_PKEY_get_bits(found)};
}

// OpenSSL's short names for the signature and the hash of each.
std::vector<std::pair<std::string_view, std::string_view>> shared_signatures(Live tls) {
  std::vector<std::pair<std::string_view, std::string_view>> found;
  int signature = 0;
  int hash = 0;
  while (SSL_get_shared_sigalgs(tls, static_cast<int>(found.size()), &signature, &hash, nullptr,
                                nullptr, nullptr) > 0) {
    found.emplace_back(or_empty(OBJ_nid2sn(signature)), or_empty(OBJ_nid2sn(hash)));
  }
  return found;
}

Attempt<crypto::Secret> export_keys(Live tls, std::uint32_t size, const std::string& label,
                                    std::optional<View> context) {
  auto keys = crypto::Secret::allocate(size);
  const View extra = context.value_or(View());
  if (keys && SSL_export_keying_material(tls, keys->data(), size, label.data(), label.size(),
                                         octets(extra), extra.size(), context ? 1 : 0) != 1) {
    return crypto::openssl_error();
  }
  return keys;
}

void add_streams(js::Module& module) {
  module.function<&set_hooks>("setHooks");
  module.function<&make_stream>("makeStream");
  module.function<&TlsStream::lay_over>("layOver");
  module.function<&TlsStream::prepend>("prepend");
  module.function<&TlsStream::start>("start");
  module.function<&TlsStream::answer_hello>("answerHello");
  module.function<&TlsStream::admit>("admit");
  module.function<&TlsStream::renegotiate>("renegotiate");
  module.function<&TlsStream::use_shared_keys>("useSharedKeys");
  module.function<&TlsStream::give_key>("giveKey");

  module.function<&ask_for_certificate>("askForCertificate");
  module.function<&set_server_name>("setServerName");
  module.function<&set_protocols>("setProtocols");
  module.function<&offer_session>("offerSession");
  module.function<&set_session_scope>("setSessionScope");
  module.function<&ask_for_staple>("askForStaple");
  module.function<&set_staple>("setStaple");
  module.function<&set_key_hint>("setKeyHint");
  module.function<&switch_context>("switchContext");
  module.function<&hello_extension>("helloExtension");
  module.function<&set_record_limit>("setRecordLimit");
  module.function<&trace>("trace");

  module.function<&chain_fault>("chainFault");
  module.function<&surely_names>("surelyNames");
  module.function<&peer_chain>("peerChain");
  module.function<&own_chain>("ownChain");

  module.function<&server_name>("serverName");
  module.function<&chosen_protocol>("chosenProtocol");
  module.function<&version>("version");
  module.function<&resumed>("resumed");
  module.function<&session>("session");
  module.function<&ticket>("ticket");
  module.function<&finished_message>("finishedMessage");
  module.function<&cipher>("cipher");
  module.function<&key_exchange>("keyExchange");
  module.function<&shared_signatures>("sharedSignatures");
  module.function<&export_keys>("exportKeys");
}

}  // namespace
}  // namespace gyre::tls

namespace gyre {

void define_tls(js::Module& module) {
  tls::add_contexts(module);
  tls::add_streams(module);
}

}  // namespace gyre
