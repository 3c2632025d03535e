#include "native/tls/context.hpp"

#include <openssl/pkcs12.h>

#include "native/crypto/certificate.hpp"
#include "native/crypto/key.hpp"
#include "native/tls/protocol.hpp"

namespace gyre::tls {
namespace {

using crypto::Certificate;
using crypto::ErrorScope;
using crypto::octets;
using crypto::openssl_error;
using crypto::refuse;
using crypto::whole_name;
using Store = Owned<X509_STORE, X509_STORE_free>;

Attempt<void> succeeded(bool success) {
  if (!success) return openssl_error();
  ERR_clear_error();
  return {};
}

void free_certificates(STACK_OF(X509) * list) { sk_X509_pop_free(list, X509_free); }
using CertificateList = Owned<STACK_OF(X509), free_certificates>;

// As far as the text is sound. The reason for stopping is left in OpenSSL's queue.
std::vector<Certificate> read_certificates(View pem) {
  std::vector<Certificate> found;
  const crypto::Bio input = crypto::read_from(pem);
  while (X509* next =
             PEM_read_bio_X509_AUX(input.get(), nullptr, crypto::give_passphrase, nullptr)) {
    found.push_back(Certificate::adopt(next));
  }
  return found;
}

bool reached_end_of_text() { return ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE; }

// Versions are OpenSSL's numbers, and 0 is no limit.
Attempt<std::unique_ptr<Context>> make_context(js::Runtime& runtime, int oldest, int newest,
                                               js::BigInt<std::uint64_t> options) {
  auto context = std::make_unique<Context>(runtime, SSL_CTX_new(TLS_method()));
  SSL_CTX* ctx = context->get();
  if (ctx == nullptr || SSL_CTX_set_min_proto_version(ctx, oldest) != 1 ||
      SSL_CTX_set_max_proto_version(ctx, newest) != 1) {
    return openssl_error();
  }
  SSL_CTX_set_options(ctx, options.value | SSL_OP_NO_SSLv3 | SSL_OP_ALLOW_CLIENT_RENEGOTIATION);
  // Two buffers of 17 KiB would otherwise stay with every idle connection.
  SSL_CTX_set_mode(ctx, SSL_MODE_RELEASE_BUFFERS);
  // The program keeps the sessions, if anyone does.
  SSL_CTX_set_session_cache_mode(
      ctx, SSL_SESS_CACHE_BOTH | SSL_SESS_CACHE_NO_INTERNAL | SSL_SESS_CACHE_NO_AUTO_CLEAR);
  Protocol::install_callbacks(*ctx);
  return context;
}

// `suites` are those of TLS 1.3, which keeps OpenSSL's choice if there are none.
Attempt<void> set_ciphers(Context& context, const std::string& older, const std::string& suites) {
  if (!suites.empty() && SSL_CTX_set_ciphersuites(context.get(), whole_name(suites)) != 1) {
    return openssl_error();
  }
  // An empty list takes effect, though it is reported as a failure.
  return succeeded(SSL_CTX_set_cipher_list(context.get(), whole_name(older)) == 1 || older.empty());
}

std::vector<std::string_view> cipher_names(Context& context) {
  std::vector<std::string_view> names;
  const auto* ciphers = SSL_CTX_get_ciphers(context.get());
  names.reserve(std::max(0, sk_SSL_CIPHER_num(ciphers)));
  for (int i = 0; i < sk_SSL_CIPHER_num(ciphers); i++) {
    names.emplace_back(SSL_CIPHER_get_name(sk_SSL_CIPHER_value(ciphers, i)));
  }
  return names;
}

Attempt<void> set_signature_algorithms(Context& context, const std::string& list) {
  if (SSL_CTX_set1_sigalgs_list(context.get(), whole_name(list)) == 1) return {};
  return openssl_error("Invalid signature algorithms");
}

Attempt<void> set_groups(Context& context, const std::string& list) {
  if (SSL_CTX_set1_groups_list(context.get(), whole_name(list)) == 1) return {};
  return refuse("ERR_CRYPTO_OPERATION_FAILED", "Failed to set ECDH curve");
}

void choose_dh_parameters(Context& context) { SSL_CTX_set_dh_auto(context.get(), 1); }

// Returns their size in bits. Text that has none is ignored, as in Node.
Attempt<std::optional<int>> set_dh_parameters(Context& context, View pem) {
  const ErrorScope scope;
  const Owned<EVP_PKEY, EVP_PKEY_free> parameters(
      PEM_read_bio_Parameters(crypto::read_from(pem).get(), nullptr));
  if (!parameters) return std::nullopt;
  const int bits = EVP_PKEY_get_bits(parameters.get());
  if (bits < 1024) {
    return refuse("ERR_INVALID_ARG_VALUE", "DH parameter is less than 1024 bits",
                  js::Failure::Kind::type);
  }
  EVP_PKEY* copy = EVP_PKEY_dup(parameters.get());
  if (SSL_CTX_set0_tmp_dh_pkey(context.get(), copy) == 1) return bits;
  EVP_PKEY_free(copy);
  return refuse("ERR_CRYPTO_OPERATION_FAILED", "Error setting temp DH parameter");
}

// Credentials

// The first certificate of the text is ours, and the rest are its chain.
Attempt<void> use_certificate(Context& context, View pem) {
  const auto chain = read_certificates(pem);
  if (chain.empty() || !reached_end_of_text()) return openssl_error();
  ERR_clear_error();
  bool used = SSL_CTX_use_certificate(context.get(), chain.front().x509.get()) == 1 &&
              SSL_CTX_clear_chain_certs(context.get()) == 1;
  for (const Certificate& link : std::span(chain).subspan(1)) {
    used = used && SSL_CTX_add1_chain_cert(context.get(), link.x509.get()) == 1;
  }
  return succeeded(used);
}

// With no passphrase an encrypted key fails as it does with a wrong one.
Attempt<void> use_key(Context& context, View pem, std::optional<View> passphrase) {
  passphrase = passphrase.value_or(View());
  const Owned<EVP_PKEY, EVP_PKEY_free> key(PEM_read_bio_PrivateKey(
      crypto::read_from(pem).get(), nullptr, crypto::give_passphrase, &passphrase));
  return succeeded(key && SSL_CTX_use_PrivateKey(context.get(), key.get()) == 1);
}

// Returns the archive's further certificates.
Attempt<std::vector<Certificate>> use_pkcs12(Context& context, View bytes,
                                             const std::string& passphrase) {
  const Owned<PKCS12, PKCS12_free> archive(d2i_PKCS12_bio(crypto::read_from(bytes).get(), nullptr));
  EVP_PKEY* key = nullptr;
  X509* leaf = nullptr;
  STACK_OF(X509)* chain = nullptr;
  const bool parsed =
      archive && PKCS12_parse(archive.get(), passphrase.c_str(), &key, &leaf, &chain) == 1;
  const std::tuple owners{Owned<EVP_PKEY, EVP_PKEY_free>(key), Owned<X509, X509_free>(leaf),
                          CertificateList(chain)};
  if (parsed && (key == nullptr || leaf == nullptr)) {
    return refuse("ERR_CRYPTO_OPERATION_FAILED", "Unable to load PFX certificate");
  }
  if (!parsed || SSL_CTX_use_cert_and_key(context.get(), leaf, key, chain, 1) != 1) {
    const unsigned long cause = ERR_peek_error();
    if (ERR_GET_REASON(cause) == ERR_R_UNSUPPORTED) {
      return refuse("ERR_CRYPTO_UNSUPPORTED_OPERATION", "Unsupported PKCS12 PFX data");
    }
    const char* reason = ERR_reason_error_string(cause);
    return refuse("", reason != nullptr ? reason : "Unknown error");
  }
  ERR_clear_error();
  std::vector<Certificate> others;
  others.reserve(std::max(0, sk_X509_num(chain)));
  for (int i = 0; i < sk_X509_num(chain); i++) {
    others.push_back(Certificate::share(sk_X509_value(chain, i)));
  }
  return others;
}

// Trust

struct Roots final : js::Native {
  static constexpr js::NativeType type{"TlsRoots"};
  explicit Roots(js::Runtime& runtime) : Native(runtime, type) {}
  const Store store{X509_STORE_new()};
};

// With `strict`, a damaged certificate is an error. Otherwise it only ends the list.
Attempt<std::vector<Certificate>> parse_certificates(View pem, bool strict) {
  const ErrorScope scope;
  auto found = read_certificates(pem);
  if (strict && !reached_end_of_text()) return openssl_error();
  return found;
}

// `folders` hold certificates under the hashes of their names, and are searched when needed.
std::unique_ptr<Roots> make_roots(js::Runtime& runtime, const std::vector<Certificate>& trusted,
                                  const std::string& folders) {
  const ErrorScope scope;
  auto roots = std::make_unique<Roots>(runtime);
  for (const Certificate& each : trusted) X509_STORE_add_cert(roots->store.get(), each.x509.get());
  if (!folders.empty()) X509_STORE_load_path(roots->store.get(), folders.c_str());
  return roots;
}

void copy_certificates(X509_STORE& from, X509_STORE& to) {
  const CertificateList all(X509_STORE_get1_all_certs(&from));
  for (int i = 0; i < sk_X509_num(all.get()); i++) {
    X509_STORE_add_cert(&to, sk_X509_value(all.get(), i));
  }
}

X509_STORE* own_store(Context& context) {
  if (std::exchange(context.shares_store, false)) {
    Store copy(X509_STORE_new());
    copy_certificates(*SSL_CTX_get_cert_store(context.get()), *copy);
    SSL_CTX_set_cert_store(context.get(), copy.release());
  }
  return SSL_CTX_get_cert_store(context.get());
}

void trust_roots(Context& context, const Roots& roots) {
  const ErrorScope scope;
  if (sk_X509_OBJECT_num(X509_STORE_get0_objects(SSL_CTX_get_cert_store(context.get()))) > 0) {
    return copy_certificates(*roots.store, *own_store(context));
  }
  SSL_CTX_set1_cert_store(context.get(), roots.store.get());
  context.shares_store = true;
}

// A server also names them when it asks for a client's certificate.
void trust(Context& context, const std::vector<Certificate>& authorities) {
  const ErrorScope scope;
  for (const Certificate& each : authorities) {
    X509_STORE_add_cert(own_store(context), each.x509.get());
    SSL_CTX_add_client_CA(context.get(), each.x509.get());
  }
}

void allow_partial_chain(Context& context) {
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context.get()), X509_V_FLAG_PARTIAL_CHAIN);
}

Attempt<void> add_revocations(Context& context, View pem) {
  const ErrorScope scope;
  const crypto::Bio input = crypto::read_from(pem);
  bool found = false;
  while (X509_CRL* list =
             PEM_read_bio_X509_CRL(input.get(), nullptr, crypto::give_passphrase, nullptr)) {
    found = X509_STORE_add_crl(own_store(context), list) == 1;
    X509_CRL_free(list);
  }
  if (!found) return refuse("ERR_CRYPTO_OPERATION_FAILED", "Failed to parse CRL");
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context.get()),
                              X509_V_FLAG_CRL_CHECK | X509_V_FLAG_CRL_CHECK_ALL);
  return {};
}

// Sessions

void set_session_timeout(Context& context, std::int32_t seconds) {
  SSL_CTX_set_timeout(context.get(), seconds);
}

// Node's 48 bytes are a name and two keys of 16. OpenSSL wants keys of 32, which are derived.
Attempt<void> set_ticket_keys(Context& context, View given) {
  constexpr std::size_t name_size = 16;
  std::array<unsigned char, name_size + SHA512_DIGEST_LENGTH> keys{};
  std::copy_n(octets(given), std::min(given.size(), name_size), keys.begin());
  SHA512(octets(given), given.size(), &keys[name_size]);
  const bool set = SSL_CTX_set_tlsext_ticket_keys(context.get(), keys.data(), keys.size()) == 1;
  OPENSSL_cleanse(keys.data(), keys.size());
  return succeeded(set);
}

}  // namespace

Owned<X509, X509_free> find_issuer(X509_STORE& store, X509& certificate) {
  const ErrorScope scope;
  const Owned<X509_STORE_CTX, X509_STORE_CTX_free> search(X509_STORE_CTX_new());
  X509* issuer = nullptr;
  if (search && X509_STORE_CTX_init(search.get(), &store, nullptr, nullptr) == 1) {
    X509_STORE_CTX_get1_issuer(&issuer, search.get(), &certificate);
  }
  return Owned<X509, X509_free>(issuer);
}

void add_contexts(js::Module& module) {
  module.function<&make_context>("makeContext");
  module.function<&set_ciphers>("setCiphers");
  module.function<&cipher_names>("cipherNames");
  module.function<&set_signature_algorithms>("setSignatureAlgorithms");
  module.function<&set_groups>("setGroups");
  module.function<&choose_dh_parameters>("chooseDhParameters");
  module.function<&set_dh_parameters>("setDhParameters");
  module.function<&use_certificate>("useCertificate");
  module.function<&use_key>("useKey");
  module.function<&use_pkcs12>("usePkcs12");
  module.function<&parse_certificates>("parseCertificates");
  module.function<&make_roots>("makeRoots");
  module.function<&trust_roots>("trustRoots");
  module.function<&trust>("trust");
  module.function<&allow_partial_chain>("allowPartialChain");
  module.function<&add_revocations>("addRevocations");
  module.function<&set_session_timeout>("setSessionTimeout");
  module.function<&set_ticket_keys>("setTicketKeys");
}

}  // namespace gyre::tls
