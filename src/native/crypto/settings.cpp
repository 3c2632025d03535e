#include "native/crypto/settings.hpp"

#include <bit>
#include <cstring>

namespace gyre::crypto {
namespace {

static_assert(std::endian::native == std::endian::little,
              "A bigint's words are passed as one number in the machine's byte order");

Attempt<Secret> words_of(v8::Local<v8::BigInt> number) {
  int count = number->WordCount();
  int sign = 0;
  auto words = Secret::allocate(std::max(count, 1) * sizeof(std::uint64_t));
  if (!words) return words;
  std::memset(words->data(), 0, words->size());
  number->ToWordsArray(&sign, &count, reinterpret_cast<std::uint64_t*>(words->data()));
  return words;
}

}  // namespace

bool Settings::add(js::Runtime& runtime, std::string name, js::Value value) {
  auto keep = [&](unsigned type, Attempt<Secret> bytes) {
    if (bytes) entries_.emplace_back(std::move(name), type, std::move(*bytes));
    return bytes.has_value();
  };
  if (value->IsUndefined()) return true;
  if (value->IsBigInt()) return keep(OSSL_PARAM_UNSIGNED_INTEGER, words_of(value.As<v8::BigInt>()));
  if (std::int64_t number = 0; js::from_js(runtime, value, number)) {
    return keep(OSSL_PARAM_INTEGER, Secret::copy(view_of(&number, sizeof number)));
  }
  if (std::string text; js::from_js(runtime, value, text)) {
    const std::string_view whole = whole_name(text);
    return keep(OSSL_PARAM_UTF8_STRING, Secret::copy(view_of(whole.data(), whole.size() + 1)));
  }
  if (View bytes; js::from_js(runtime, value, bytes)) {
    return keep(OSSL_PARAM_OCTET_STRING, Secret::copy(bytes));
  }
  if (Key key; js::from_js(runtime, value, key)) {
    return keep(OSSL_PARAM_OCTET_STRING, Secret::copy(key.bytes()));
  }
  if (!value->IsObject()) return false;
  View digits;
  const js::Value wrapped = js::property_of(runtime, value, "bigEndian");
  if (wrapped.IsEmpty() || !js::from_js(runtime, wrapped, digits)) return false;
  auto number = Secret::copy(digits);
  if (number) std::ranges::reverse(number->span());
  return keep(OSSL_PARAM_UNSIGNED_INTEGER, std::move(number));
}

bool Settings::load(js::Runtime& runtime, js::Value object) {
  v8::Local<v8::Array> names;
  if (!object->IsObject()) return false;
  if (!object.As<v8::Object>()->GetOwnPropertyNames(runtime.context()).ToLocal(&names))
    return false;
  for (std::uint32_t i = 0; i < names->Length(); i++) {
    std::string name;
    const js::Value key = js::element_of(runtime, names, i);
    if (key.IsEmpty() || !js::from_js(runtime, key, name)) return false;
    const js::Value value = js::property_of(runtime, object, name);
    if (value.IsEmpty() || !add(runtime, std::move(name), value)) return false;
  }
  for (const auto& [name, type, value] : entries_) {
    const std::size_t terminator = type == OSSL_PARAM_UTF8_STRING ? 1 : 0;
    list_.push_back(
        {name.c_str(), type, value.data(), value.size() - terminator, OSSL_PARAM_UNMODIFIED});
  }
  list_.push_back(OSSL_PARAM_construct_end());
  return true;
}

}  // namespace gyre::crypto
