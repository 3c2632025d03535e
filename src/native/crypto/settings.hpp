// OpenSSL's named parameters, written in JavaScript as an object: `{ digest: 'SHA256', iter: 1000
// }`. The library chooses algorithms and their settings, so one native function serves a whole
// family.
//
// A number is an integer, a bigint an unsigned big number, and a string UTF-8. A view or a secret
// key gives bytes, and `{ bigEndian: view }` a big number that never lies in V8's heap. Undefined
// is left out. All are copied, and wiped afterwards.
#pragma once

#include <openssl/params.h>

#include "native/crypto/key.hpp"

namespace gyre::crypto {

class Settings {
 public:
  bool load(js::Runtime& runtime, js::Value object);
  // Ends with OpenSSL's terminator.
  [[nodiscard]] OSSL_PARAM* list() const { return const_cast<OSSL_PARAM*>(list_.data()); }

 private:
  struct Entry {
    std::string name;
    unsigned type;
    Secret value;
  };
  bool add(js::Runtime& runtime, std::string name, js::Value value);

  std::vector<Entry> entries_;
  std::vector<OSSL_PARAM> list_;
};

}  // namespace gyre::crypto

namespace gyre::js {

template <>
struct Converter<crypto::Settings> {
  static std::string describe(Typings& typings) {
    return typings.compose(
        "Record<string, number | bigint | string | ArrayBufferView | ArrayBufferLike | % | "
        "{ bigEndian: ArrayBufferView | ArrayBufferLike } | undefined>",
        {js::describe<crypto::Key>});
  }
  static bool from(Runtime& runtime, Value value, crypto::Settings& out) {
    return out.load(runtime, value);
  }
};

}  // namespace gyre::js
