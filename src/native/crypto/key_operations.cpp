// What a key pair does: sign, verify, encrypt, agree on a secret and encapsulate one.
#include <openssl/core_names.h>
#include <openssl/ec.h>

#include "native/crypto/digest.hpp"

namespace gyre::crypto {
namespace {

KeyContext context_for(const Key& key) {
  return KeyContext(EVP_PKEY_CTX_new_from_pkey(nullptr, key.pair.get(), nullptr));
}

// Calls `write(into, &size)` twice, as OpenSSL expects: for the size, and for the bytes.
Attempt<Secret> collect(auto write) {
  std::size_t size = 0;
  if (write(nullptr, &size) != 1) return openssl_error();
  auto result = Secret::allocate(size);
  if (!result) return result;
  if (write(result->data(), &size) != 1) return openssl_error();
  ERR_clear_error();
  result->truncate(size);
  return result;
}

// Without a digest, the key's algorithm chooses one or takes the message whole.
Attempt<DigestContext> begin_message(decltype(&EVP_DigestSignInit_ex) begin, const Key& key,
                                     const std::optional<std::string>& digest,
                                     const Settings& settings) {
  DigestContext context(EVP_MD_CTX_new());
  EVP_PKEY_CTX* inner = nullptr;
  // The settings come last, since which are valid depends on the digest.
  if (!context || !key.pair ||
      begin(context.get(), &inner, digest ? whole_name(*digest) : nullptr, nullptr, nullptr,
            key.pair.get(), nullptr) != 1 ||
      EVP_PKEY_CTX_set_params(inner, settings.list()) != 1) {
    return openssl_error();
  }
  return context;
}

Attempt<Secret> sign_message(const Key& key, const std::optional<std::string>& digest,
                             const Settings& settings, View message) {
  return begin_message(EVP_DigestSignInit_ex, key, digest, settings)
      .and_then([&](const DigestContext& context) {
        return collect([&](unsigned char* into, std::size_t* size) {
          return EVP_DigestSign(context.get(), into, size, octets(message), message.size());
        });
      });
}

Attempt<bool> verify_message(const Key& key, const std::optional<std::string>& digest,
                             const Settings& settings, View message, View signature) {
  return begin_message(EVP_DigestVerifyInit_ex, key, digest, settings)
      .transform([&](const DigestContext& context) {
        const ErrorScope scope;
        return EVP_DigestVerify(context.get(), octets(signature), signature.size(), octets(message),
                                message.size()) == 1;
      });
}

Attempt<bool> verify_hash(const Key& key, const Settings& settings, View hash, View signature) {
  const KeyContext context = context_for(key);
  if (!context || EVP_PKEY_verify_init_ex(context.get(), settings.list()) != 1) {
    return openssl_error();
  }
  const ErrorScope scope;
  return EVP_PKEY_verify(context.get(), octets(signature), signature.size(), octets(hash),
                         hash.size()) == 1;
}

// One of the operations that turn bytes into bytes.
template <auto begin, auto run>
Attempt<Secret> apply_key(const Key& key, const Settings& settings, View input) {
  const KeyContext context = context_for(key);
  if (!context || begin(context.get(), settings.list()) != 1) return openssl_error();
  return collect([&](unsigned char* into, std::size_t* size) {
    return run(context.get(), into, size, octets(input), input.size());
  });
}

// The ciphertext, and the shared secret.
Attempt<std::pair<Secret, Secret>> encapsulate(const Key& key, const Settings& settings) {
  const KeyContext context = context_for(key);
  std::size_t sealed_size = 0;
  std::size_t shared_size = 0;
  auto run = [&](unsigned char* sealed, unsigned char* shared) {
    return EVP_PKEY_encapsulate(context.get(), sealed, &sealed_size, shared, &shared_size) == 1;
  };
  if (!context || EVP_PKEY_encapsulate_init(context.get(), settings.list()) != 1 ||
      !run(nullptr, nullptr)) {
    return refuse("ERR_CRYPTO_OPERATION_FAILED", "Encapsulation failed");
  }
  auto sealed = Secret::allocate(sealed_size);
  auto shared = Secret::allocate(shared_size);
  if (!sealed || !shared || !run(sealed->data(), shared->data())) return openssl_error();
  sealed->truncate(sealed_size);
  shared->truncate(shared_size);
  return std::pair{std::move(*sealed), std::move(*shared)};
}

Attempt<Secret> decapsulate(const Key& key, const Settings& settings, View sealed) {
  auto shared = apply_key<EVP_PKEY_decapsulate_init, EVP_PKEY_decapsulate>(key, settings, sealed);
  if (!shared) return refuse("ERR_CRYPTO_OPERATION_FAILED", "Decapsulation failed");
  return shared;
}

Attempt<Secret> agree(const Key& own, const Key& peer, bool check_peer) {
  unsigned padded = 1;  // To the size of a Diffie-Hellman prime.
  const std::array settings{OSSL_PARAM_construct_uint(OSSL_EXCHANGE_PARAM_PAD, &padded),
                            OSSL_PARAM_construct_end()};
  const KeyContext context = context_for(own);
  if (!context || !peer.pair || EVP_PKEY_derive_init_ex(context.get(), settings.data()) != 1 ||
      EVP_PKEY_derive_set_peer_ex(context.get(), peer.pair.get(), check_peer ? 1 : 0) != 1) {
    return openssl_error("Deriving bits failed");
  }
  return collect([&](unsigned char* into, std::size_t* size) {
    return EVP_PKEY_derive(context.get(), into, size);
  });
}

// DSA and ECDSA signatures have one structure: two numbers, in DER or side by side (IEEE P1363).
using NumberPair = Owned<ECDSA_SIG, ECDSA_SIG_free>;

Attempt<Secret> signature_to_p1363(View der, std::uint16_t width) {
  const unsigned char* next = octets(der);
  const NumberPair pair(d2i_ECDSA_SIG(nullptr, &next, std::ssize(der)));
  auto result = Secret::allocate(2 * std::size_t{width});
  if (!pair || !result || BN_bn2binpad(ECDSA_SIG_get0_r(pair.get()), result->data(), width) < 0 ||
      BN_bn2binpad(ECDSA_SIG_get0_s(pair.get()), result->data() + width, width) < 0) {
    return openssl_error("Malformed signature");
  }
  return result;
}

Attempt<Secret> signature_to_der(View p1363) {
  const NumberPair pair(ECDSA_SIG_new());
  Bignum r = to_bignum(p1363.first(p1363.size() / 2));
  Bignum s = to_bignum(p1363.subspan(p1363.size() / 2));
  if (!pair || !r || !s) return openssl_error("Malformed signature");
  ECDSA_SIG_set0(pair.get(), r.release(), s.release());
  return collect([&](unsigned char* into, std::size_t* size) {
    const int length = i2d_ECDSA_SIG(pair.get(), into != nullptr ? &into : nullptr);
    *size = std::max(length, 0);
    return length > 0 ? 1 : 0;
  });
}

}  // namespace

void add_key_operations(js::Module& module) {
  module.blocking<&sign_message, lane>("signMessage");
  module.blocking<&verify_message, lane>("verifyMessage");
  module.function<&apply_key<EVP_PKEY_sign_init_ex, EVP_PKEY_sign>>("signHash");
  module.function<&verify_hash>("verifyHash");
  module.function<&apply_key<EVP_PKEY_verify_recover_init_ex, EVP_PKEY_verify_recover>>("recover");
  module.blocking<&apply_key<EVP_PKEY_encrypt_init_ex, EVP_PKEY_encrypt>, lane>("encrypt");
  module.blocking<&apply_key<EVP_PKEY_decrypt_init_ex, EVP_PKEY_decrypt>, lane>("decrypt");
  module.blocking<&encapsulate, lane>("encapsulate");
  module.blocking<&decapsulate, lane>("decapsulate");
  module.blocking<&agree, lane>("agree");
  module.function<&signature_to_p1363>("signatureToP1363");
  module.function<&signature_to_der>("signatureToDer");
}

}  // namespace gyre::crypto
