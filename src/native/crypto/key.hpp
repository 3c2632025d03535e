// Key material. It never changes once made, so a copy of a Key may go to any thread or worker.
#pragma once

#include "native/crypto/openssl.hpp"

namespace gyre::crypto {

// One of the two is set. It crosses into and out of JavaScript as an opaque KeyHandle.
struct Key {
  std::shared_ptr<const Secret> secret;
  std::shared_ptr<EVP_PKEY> pair;  // Perhaps only its public half.

  static Key adopt(EVP_PKEY* pair) { return {.pair = {pair, EVP_PKEY_free}}; }
  [[nodiscard]] View bytes() const { return secret ? secret->span() : View(); }
};

struct KeyHandle final : js::Native {
  static constexpr js::NativeType type{"KeyHandle"};
  KeyHandle(js::Runtime& runtime, Key held) : Native(runtime, type), key(std::move(held)) {}
  [[nodiscard]] js::Replica replica() const override;
  const Key key;
};

// Read the first such key of a PEM text. They never prompt for a passphrase.
Attempt<Key> read_private_pem(View text, std::optional<View> passphrase);
// Takes it from a certificate or a private key too.
Attempt<Key> read_public_pem(View text, std::optional<View> passphrase);

// Has PKCS #8 hold only the seed of an ML-DSA or ML-KEM key, the form that Web Crypto requires.
// Call it before making a key, since OpenSSL reads its configuration without a lock.
void prefer_seeds();

// A pem_password_cb whose argument is a `const std::optional<View>*`, or null for no passphrase.
int give_passphrase(char* into, int capacity, int writing, void* passphrase);

}  // namespace gyre::crypto

namespace gyre::js {

template <>
struct Converter<crypto::Key> : Converter<crypto::KeyHandle> {
  static bool from(Runtime& runtime, Value value, crypto::Key& out) {
    auto* handle = Native::unwrap(runtime.isolate(), value, crypto::KeyHandle::type);
    if (handle != nullptr) out = static_cast<crypto::KeyHandle*>(handle)->key;
    return handle != nullptr;
  }
  static Value to(Runtime& runtime, crypto::Key key) {
    return to_js(runtime, std::make_unique<crypto::KeyHandle>(runtime, std::move(key)));
  }
};

}  // namespace gyre::js
