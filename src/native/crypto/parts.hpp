// The parts of gyre:native/crypto, and what they share. Each file enters its own functions.
#pragma once

#include "engine/module.hpp"
#include "native/buffer/text.hpp"
#include "native/crypto/openssl.hpp"

namespace gyre::crypto {

inline constexpr StandardLane lane = StandardLane::crypto;

// Hashing or enciphering this much takes less time than handing it to a thread.
inline constexpr std::size_t small_input = 4096;

// Text in the encoding that is passed beside it, or bytes.
using Data = js::Typed<"string | ArrayBufferView | ArrayBufferLike">;

template <class Use>
auto with_bytes(js::Runtime& runtime, Data data, Encoding encoding, Use use) {
  if (data.value->IsString()) {
    const js::EncodedText text(runtime.isolate(), data.value.As<v8::String>(), encoding);
    return use(text.span());
  }
  View bytes;
  js::from_js(runtime, data.value, bytes);
  return use(bytes);
}

inline Attempt<void> succeeded(int status) {
  if (status == 1) [[likely]]
    return {};
  return openssl_error();
}

// A search for a prime has no bound. It asks this between candidates, from any thread, so that a
// worker that has ended keeps no thread busy.
class Seeker final : public js::State {
 public:
  explicit Seeker(const js::Runtime& runtime) : runtime_(runtime) {}
  static int still_waits(void* self) {
    return static_cast<Seeker*>(self)->runtime_.stopping() ? 0 : 1;
  }

 private:
  const js::Runtime& runtime_;
};

using Names = std::vector<std::string>;

// A callback for OpenSSL's listings.
inline void note_name(const char* name, void* names) {
  static_cast<Names*>(names)->emplace_back(name);
}

void add_certificates(js::Module& module);
void add_ciphers(js::Module& module);
void add_digests(js::Module& module);
void add_key_formats(js::Module& module);
void add_key_operations(js::Module& module);
void add_key_parts(js::Module& module);

}  // namespace gyre::crypto
