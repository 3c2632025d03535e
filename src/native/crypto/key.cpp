// Keys in PEM and DER.
#include "native/crypto/key.hpp"

#include <openssl/core_names.h>
#include <openssl/pem.h>
#include <openssl/provider.h>

#include <climits>
#include <cstring>

#include "native/crypto/parts.hpp"

namespace gyre::crypto {
namespace {

Attempt<Key> key_or_error(EVP_PKEY* pair) {
  if (pair == nullptr) return openssl_error("Failed to read asymmetric key");
  ERR_clear_error();
  return Key::adopt(pair);
}

EVP_PKEY* parse_spki(View der) {
  const unsigned char* next = octets(der);
  return d2i_PUBKEY(nullptr, &next, std::ssize(der));
}

EVP_PKEY* parse_public_pkcs1(View der) {
  const unsigned char* next = octets(der);
  return d2i_PublicKey(EVP_PKEY_RSA, nullptr, &next, std::ssize(der));
}

EVP_PKEY* parse_certified_key(View der) {
  const unsigned char* next = octets(der);
  const Owned<X509, X509_free> certificate(d2i_X509(nullptr, &next, std::ssize(der)));
  return certificate ? X509_get_pubkey(certificate.get()) : nullptr;
}

Attempt<Key> read_pkcs8(View der, std::optional<View> passphrase) {
  const unsigned char* next = octets(der);
  const Owned<X509_SIG, X509_SIG_free> sealed(d2i_X509_SIG(nullptr, &next, std::ssize(der)));
  ERR_clear_error();
  if (sealed && !passphrase) {
    return refuse("ERR_MISSING_PASSPHRASE", "Passphrase required for encrypted key",
                  js::Failure::Kind::type);
  }
  if (sealed) {
    const Bio source = read_from(der);
    return key_or_error(
        d2i_PKCS8PrivateKey_bio(source.get(), nullptr, give_passphrase, &passphrase));
  }
  next = octets(der);
  const Owned<PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free> plain(
      d2i_PKCS8_PRIV_KEY_INFO(nullptr, &next, std::ssize(der)));
  return key_or_error(plain ? EVP_PKCS82PKEY(plain.get()) : nullptr);
}

// `structure` is "spki" or "pkcs1". The second may hold a private key.
Attempt<Key> read_public_der(View der, std::string_view structure) {
  prefer_seeds();
  if (structure == "spki") return key_or_error(parse_spki(der));
  const unsigned char* next = octets(der);
  EVP_PKEY* whole = d2i_PrivateKey(EVP_PKEY_RSA, nullptr, &next, std::ssize(der));
  ERR_clear_error();
  return key_or_error(whole != nullptr ? whole : parse_public_pkcs1(der));
}

// `structure` is "pkcs8", "pkcs1" or "sec1".
Attempt<Key> read_private_der(View der, std::string_view structure,
                              std::optional<View> passphrase) {
  prefer_seeds();
  if (structure == "pkcs8") return read_pkcs8(der, passphrase);
  const unsigned char* next = octets(der);
  const int type = structure == "pkcs1" ? EVP_PKEY_RSA : EVP_PKEY_EC;
  return key_or_error(d2i_PrivateKey(type, nullptr, &next, std::ssize(der)));
}

Attempt<Secret> written(int status, const Bio& sink) {
  if (status <= 0) return openssl_error("Failed to encode the key");
  ERR_clear_error();
  return Secret::copy(contents_of(sink));
}

Attempt<Secret> write_public(const Key& key, std::string_view structure, bool pem) {
  const Bio sink = make_sink();
  const EVP_PKEY* pair = key.pair.get();
  if (structure == "spki") {
    return written((pem ? PEM_write_bio_PUBKEY : i2d_PUBKEY_bio)(sink.get(), pair), sink);
  }
  unsigned char* der = nullptr;
  int status = i2d_PublicKey(pair, &der);
  if (status > 0) {
    status = pem ? PEM_write_bio(sink.get(), PEM_STRING_RSA_PUBLIC, "", der, status)
                 : BIO_write(sink.get(), der, status);
  }
  OPENSSL_free(der);
  return written(status, sink);
}

Attempt<Secret> write_private(const Key& key, std::string_view structure, bool pem,
                              const std::optional<std::string>& cipher_name,
                              std::optional<View> passphrase) {
  const EVP_CIPHER* cipher = cipher_name ? EVP_get_cipherbyname(whole_name(*cipher_name)) : nullptr;
  if (cipher_name && cipher == nullptr)
    return refuse("ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
  const View secret = passphrase.value_or(View());
  if (secret.size() > INT_MAX) return refuse("ERR_OUT_OF_RANGE", "passphrase is too big");
  const int size = static_cast<int>(secret.size());
  const Bio sink = make_sink();
  const EVP_PKEY* pair = key.pair.get();
  if (structure == "pkcs8") {
    const auto write = pem ? PEM_write_bio_PKCS8PrivateKey : i2d_PKCS8PrivateKey_bio;
    const auto* text = reinterpret_cast<const char*>(octets(secret));
    return written(write(sink.get(), pair, cipher, text, size, give_passphrase, &passphrase), sink);
  }
  if (!pem) return written(i2d_PrivateKey_bio(sink.get(), pair), sink);
  return written(PEM_write_bio_PrivateKey_traditional(sink.get(), pair, cipher, octets(secret),
                                                      size, give_passphrase, &passphrase),
                 sink);
}

}  // namespace

js::Replica KeyHandle::replica() const {
  return [shared = key](js::Runtime& receiver) { return js::to_js(receiver, shared); };
}

void prefer_seeds() {
  [[maybe_unused]] static const bool done = [] {
    const ErrorScope scope;
    OSSL_PROVIDER* provider = OSSL_PROVIDER_try_load(nullptr, "default", 1);
    if (provider == nullptr) return false;
    for (const char* name :
         {OSSL_PKEY_PARAM_ML_DSA_OUTPUT_FORMATS, OSSL_PKEY_PARAM_ML_KEM_OUTPUT_FORMATS}) {
      OSSL_PROVIDER_add_conf_parameter(provider, name, "seed-only,priv-only");
    }
    return true;
  }();
}

int give_passphrase(char* into, int capacity, int /*writing*/, void* passphrase) {
  const auto* given = static_cast<const std::optional<View>*>(passphrase);
  if (given == nullptr || !*given || std::ssize(**given) > capacity) return -1;
  std::memcpy(into, octets(**given), (*given)->size());
  return static_cast<int>((*given)->size());
}

Attempt<Key> read_private_pem(View text, std::optional<View> passphrase) {
  prefer_seeds();
  const Bio source = read_from(text);
  if (!source) return refuse("ERR_OUT_OF_RANGE", "keyData is too big", js::Failure::Kind::range);
  return key_or_error(PEM_read_bio_PrivateKey(source.get(), nullptr, give_passphrase, &passphrase));
}

Attempt<Key> read_public_pem(View text, std::optional<View> passphrase) {
  prefer_seeds();
  constexpr std::array blocks{std::pair{PEM_STRING_PUBLIC, &parse_spki},
                              std::pair{PEM_STRING_RSA_PUBLIC, &parse_public_pkcs1},
                              std::pair{PEM_STRING_X509, &parse_certified_key}};
  for (const auto& [label, parse] : blocks) {
    const Bio source = read_from(text);
    unsigned char* der = nullptr;
    long size = 0;
    const bool found = source && PEM_bytes_read_bio(&der, &size, nullptr, label, source.get(),
                                                    give_passphrase, nullptr) == 1;
    ERR_clear_error();
    if (!found) continue;
    EVP_PKEY* pair = parse(view_of(der, size));
    OPENSSL_free(der);
    return key_or_error(pair);
  }
  return read_private_pem(text, passphrase);
}

void add_key_formats(js::Module& module) {
  module.function<&read_private_pem>("readPrivatePem");
  module.function<&read_public_pem>("readPublicPem");
  module.function<&read_private_der>("readPrivateDer");
  module.function<&read_public_der>("readPublicDer");
  module.function<&write_private>("writePrivate");
  module.function<&write_public>("writePublic");
}

}  // namespace gyre::crypto
