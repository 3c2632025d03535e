#include "native/crypto/openssl.hpp"

#include <array>
#include <climits>
#include <cstring>

namespace gyre::crypto {
namespace {

// The part of a code that names the library. Those that are new in OpenSSL 3 have none.
std::string_view code_prefix(int library) {
  switch (library) {
    case ERR_LIB_SSL: return "ERR_SSL_";
    case ERR_LIB_SYS: return "ERR_OSSL_SYS_";
    case ERR_LIB_BN: return "ERR_OSSL_BN_";
    case ERR_LIB_RSA: return "ERR_OSSL_RSA_";
    case ERR_LIB_DH: return "ERR_OSSL_DH_";
    case ERR_LIB_EVP: return "ERR_OSSL_EVP_";
    case ERR_LIB_OBJ: return "ERR_OSSL_OBJ_";
    case ERR_LIB_PEM: return "ERR_OSSL_PEM_";
    case ERR_LIB_DSA: return "ERR_OSSL_DSA_";
    case ERR_LIB_X509: return "ERR_OSSL_X509_";
    case ERR_LIB_ASN1: return "ERR_OSSL_ASN1_";
    case ERR_LIB_CRYPTO: return "ERR_OSSL_CRYPTO_";
    case ERR_LIB_EC: return "ERR_OSSL_EC_";
    case ERR_LIB_BIO: return "ERR_OSSL_BIO_";
    case ERR_LIB_X509V3: return "ERR_OSSL_X509V3_";
    case ERR_LIB_PKCS12: return "ERR_OSSL_PKCS12_";
    case ERR_LIB_RAND: return "ERR_OSSL_RAND_";
    default: return "ERR_OSSL_";
  }
}

std::string code_of(unsigned long number) {
  const char* reason = ERR_reason_error_string(number);
  if (reason == nullptr) return {};
  std::string code(code_prefix(ERR_GET_LIB(number)));
  for (const char letter : std::string_view(reason)) {
    code += letter == ' ' ? '_' : static_cast<char>(std::toupper(letter));
  }
  return code;
}

std::string describe_error(unsigned long number) {
  std::array<char, 256> text{};
  ERR_error_string_n(number, text.data(), text.size());
  return text.data();
}

}  // namespace

Refusal openssl_error(std::string_view otherwise) {
  return openssl_error(ERR_get_error(), otherwise);
}

Refusal openssl_error(unsigned long number, std::string_view otherwise) {
  if (number == 0) return refuse("ERR_CRYPTO_OPERATION_FAILED", otherwise);
  Problem problem{.code = code_of(number), .message = describe_error(number), .number = number};
  while (const unsigned long other = ERR_get_error()) {
    if (other != number) problem.stack.insert(problem.stack.begin(), describe_error(other));
  }
  return Refusal(std::move(problem));
}

Refusal refuse(std::string_view code, std::string_view message, js::Failure::Kind kind) {
  ERR_clear_error();
  return Refusal({.code = std::string(code), .message = std::string(message), .kind = kind});
}

Attempt<Secret> Secret::allocate(std::size_t size) {
  Secret secret;
  if (size == 0) return secret;
  secret.data_ = {static_cast<unsigned char*>(OPENSSL_malloc(size)), Wipe{size}};
  if (!secret.data_) return refuse("ERR_MEMORY_ALLOCATION_FAILED", "Failed to allocate memory");
  secret.size_ = size;
  return secret;
}

Attempt<Secret> Secret::copy(View bytes) {
  auto secret = allocate(bytes.size());
  if (secret) std::memcpy(secret->data(), octets(bytes), bytes.size());
  return secret;
}

unsigned char* Secret::data() const {
  return data_ ? data_.get() : const_cast<unsigned char*>(octets({}));
}

void Secret::truncate(std::size_t size) {
  if (size >= size_) return;
  OPENSSL_cleanse(data() + size, size_ - size);
  size_ = size;
}

v8::Local<v8::ArrayBuffer> Secret::release(v8::Isolate* isolate) {
  if (size_ == 0) return v8::ArrayBuffer::New(isolate, 0);
  auto wipe = [](void* data, std::size_t size, void*) { OPENSSL_clear_free(data, size); };
  return v8::ArrayBuffer::New(
      isolate,
      v8::ArrayBuffer::NewBackingStore(data_.release(), std::exchange(size_, 0), wipe, nullptr));
}

const unsigned char* octets(View bytes) {
  return reinterpret_cast<const unsigned char*>(
      bytes.empty() ? "" : reinterpret_cast<const char*>(bytes.data()));
}

Bio read_from(View bytes) {
  if (bytes.size() > INT_MAX) return nullptr;
  return Bio(BIO_new_mem_buf(octets(bytes), static_cast<int>(bytes.size())));
}

Bio make_sink() { return Bio(BIO_new(BIO_s_secmem())); }

View contents_of(const Bio& sink) {
  char* data = nullptr;
  const long size = BIO_get_mem_data(sink.get(), &data);
  return view_of(data, size > 0 ? size : 0);
}

std::string text_of(const Bio& sink) {
  const View bytes = contents_of(sink);
  return {reinterpret_cast<const char*>(octets(bytes)), bytes.size()};
}

Bignum to_bignum(View bytes) {
  if (bytes.size() > INT_MAX) return nullptr;
  return Bignum(BN_bin2bn(octets(bytes), static_cast<int>(bytes.size()), nullptr));
}

Attempt<Secret> from_bignum(const BIGNUM& number, int width) {
  width = std::max(width, BN_num_bytes(&number));
  auto bytes = Secret::allocate(width);
  if (bytes) BN_bn2binpad(&number, bytes->data(), width);
  return bytes;
}

}  // namespace gyre::crypto

namespace gyre::js {

Value Converter<crypto::Problem>::to(Runtime& runtime, const crypto::Problem& problem) {
  v8::Isolate* isolate = runtime.isolate();
  auto error = make_error(isolate, {nullptr, problem.message, problem.kind}).As<v8::Object>();
  auto add = [&](std::string_view name, const char* text) {
    if (text != nullptr && *text != '\0') define(isolate, error, name, to_js(runtime, text));
  };
  if (!problem.stack.empty()) {
    define(isolate, error, "opensslErrorStack", to_js(runtime, problem.stack));
  }
  if (problem.number != 0) {
    add("library", ERR_lib_error_string(problem.number));
    add("reason", ERR_reason_error_string(problem.number));
  }
  add("code", problem.code.c_str());
  return error;
}

}  // namespace gyre::js
