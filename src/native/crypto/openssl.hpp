// What every user of OpenSSL needs: owning pointers, its errors as Node's, and memory for secrets.
//
// OpenSSL's error queue belongs to the thread. Every function here leaves it empty, by failing
// through openssl_error() or by holding an ErrorScope.
#pragma once

#include <openssl/bio.h>
#include <openssl/bn.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#include "engine/convert.hpp"

namespace gyre::crypto {

template <auto release>
struct Releaser {
  void operator()(auto* object) const { release(object); }
};

// Owned<SSL, SSL_free>
template <class T, auto release>
using Owned = std::unique_ptr<T, Releaser<release>>;

using Bio = Owned<BIO, BIO_free_all>;
using Bignum = Owned<BIGNUM, BN_clear_free>;
using KeyContext = Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free>;
using View = std::span<const std::byte>;

// A failure that JavaScript sees with `code`, `library`, `reason` and `opensslErrorStack`.
struct Problem {
  std::string code;
  std::string message;
  js::Failure::Kind kind = js::Failure::Kind::error;
  unsigned long number = 0;        // OpenSSL's, if the error is one of its own.
  std::vector<std::string> stack;  // The rest of the queue, newest first.
};

template <class T>
using Attempt = std::expected<T, Problem>;
using Refusal = std::unexpected<Problem>;

// Empties the queue into an error about its oldest entry. `otherwise` is for an empty queue.
Refusal openssl_error(std::string_view otherwise = "Operation failed");
// The same for one entry, such as ERR_peek_last_error().
Refusal openssl_error(unsigned long number, std::string_view otherwise);
// An error of Node's own. Empties the queue.
Refusal refuse(std::string_view code, std::string_view message,
               js::Failure::Kind kind = js::Failure::Kind::error);

// For calls that may queue errors and still succeed.
struct ErrorScope {
  ErrorScope() = default;
  ErrorScope(const ErrorScope&) = delete;
  ~ErrorScope() { ERR_clear_error(); }
};

// Bytes that are wiped when freed, even once they have become an ArrayBuffer.
class Secret {
 public:
  Secret() = default;
  static Attempt<Secret> allocate(std::size_t size);
  static Attempt<Secret> copy(View bytes);

  // Never null, since OpenSSL takes null for "not given".
  [[nodiscard]] unsigned char* data() const;
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<std::byte> span() const {
    return {reinterpret_cast<std::byte*>(data()), size_};
  }
  void truncate(std::size_t size);
  v8::Local<v8::ArrayBuffer> release(v8::Isolate* isolate);

 private:
  struct Wipe {
    std::size_t capacity;
    void operator()(unsigned char* data) const { OPENSSL_clear_free(data, capacity); }
  };
  std::unique_ptr<unsigned char, Wipe> data_{nullptr, Wipe{0}};
  std::size_t size_ = 0;
};

// Never null, as for Secret::data().
const unsigned char* octets(View bytes);

inline View view_of(const void* data, std::size_t size) {
  return {static_cast<const std::byte*>(data), size};
}

// Null past 2 GiB. The bytes must outlive it.
Bio read_from(View bytes);
// A BIO that collects what is written, and wipes it when freed.
Bio make_sink();
View contents_of(const Bio& sink);
std::string text_of(const Bio& sink);

// Both are big-endian. The number is null if it is too large for OpenSSL.
Bignum to_bignum(View bytes);
Attempt<Secret> from_bignum(const BIGNUM& number, int width = 0);

// OpenSSL reads a name only as far as its first NUL, and would take "md5\0x" for "md5".
inline const char* whole_name(const std::string& name) {
  return name.contains('\0') ? "?" : name.c_str();
}

}  // namespace gyre::crypto

namespace gyre::js {

template <>
struct Converter<crypto::Problem> : Spelled<"Error"> {
  static Value to(Runtime& runtime, const crypto::Problem& problem);
};

template <>
struct Converter<crypto::Secret> : Spelled<"ArrayBuffer"> {
  static Value to(Runtime& runtime, crypto::Secret secret) {
    return secret.release(runtime.isolate());
  }
};

}  // namespace gyre::js
