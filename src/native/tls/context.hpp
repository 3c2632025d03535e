// What connections share: keys, certificates, the authorities to trust, and the choice of ciphers.
#pragma once

#include <openssl/ssl.h>

#include "engine/module.hpp"
#include "native/crypto/openssl.hpp"

namespace gyre::tls {

using crypto::Attempt;
using crypto::Owned;
using crypto::View;

struct Context final : js::Native {
  static constexpr js::NativeType type{"TlsContext"};
  Context(js::Runtime& runtime, SSL_CTX* made) : Native(runtime, type), owned(made) {}
  [[nodiscard]] SSL_CTX* get() const { return owned.get(); }

  const Owned<SSL_CTX, SSL_CTX_free> owned;  // Each connection has a reference of its own.
  bool shares_store = false;                 // With other contexts, so that it may not be changed.
};

// Null unless the store has it.
Owned<X509, X509_free> find_issuer(X509_STORE& store, X509& certificate);

void add_contexts(js::Module& module);

}  // namespace gyre::tls
