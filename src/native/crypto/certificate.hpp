// An X.509 certificate. Like a Key it never changes, and is opaque to JavaScript.
#pragma once

#include <openssl/x509.h>

#include "native/crypto/key.hpp"

namespace gyre::crypto {

struct Certificate {
  std::shared_ptr<X509> x509;

  static Certificate adopt(X509* owned) { return {{owned, X509_free}}; }
  static Certificate share(X509* borrowed) {
    X509_up_ref(borrowed);
    return adopt(borrowed);
  }
};

struct CertificateHandle final : js::Native {
  static constexpr js::NativeType type{"CertificateHandle"};
  CertificateHandle(js::Runtime& runtime, Certificate held)
      : Native(runtime, type), certificate(std::move(held)) {}
  const Certificate certificate;
};

}  // namespace gyre::crypto

namespace gyre::js {

template <>
struct Converter<crypto::Certificate> : Converter<crypto::CertificateHandle> {
  static bool from(Runtime& runtime, Value value, crypto::Certificate& out) {
    auto* handle = Native::unwrap(runtime.isolate(), value, crypto::CertificateHandle::type);
    if (handle != nullptr) out = static_cast<crypto::CertificateHandle*>(handle)->certificate;
    return handle != nullptr;
  }
  static Value to(Runtime& runtime, crypto::Certificate certificate) {
    return to_js(runtime,
                 std::make_unique<crypto::CertificateHandle>(runtime, std::move(certificate)));
  }
};

}  // namespace gyre::js
