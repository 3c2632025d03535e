#include "native/crypto/digest.hpp"

#include <openssl/core_names.h>

#include "native/crypto/parts.hpp"

namespace gyre::crypto {
namespace {

EVP_MD* fetch_digest(const char* name) {
  const ErrorScope scope;
  EVP_MD* method = EVP_MD_fetch(nullptr, name, nullptr);
  // Names such as "RSA-SHA1" are known only to the table from before providers.
  const EVP_MD* old = method == nullptr ? EVP_get_digestbyname(name) : nullptr;
  if (old != nullptr) method = EVP_MD_fetch(nullptr, EVP_MD_get0_name(old), nullptr);
  if (method == nullptr || EVP_MD_is_a(method, "NULL") == 0) return method;
  EVP_MD_free(method);
  return nullptr;
}

struct FoundDigest {
  std::unique_ptr<Digest> handle;
  std::string name;
  int size;
  bool extendable;

  static constexpr auto fields() {
    return std::tuple{js::Field{"handle", &FoundDigest::handle},
                      js::Field{"name", &FoundDigest::name}, js::Field{"size", &FoundDigest::size},
                      js::Field{"extendable", &FoundDigest::extendable}};
  }
};

std::optional<FoundDigest> find_digest(js::Runtime& runtime, const std::string& name) {
  EVP_MD* method = fetch_digest(whole_name(name));
  if (method == nullptr) return std::nullopt;
  return FoundDigest{std::make_unique<Digest>(runtime, method), EVP_MD_get0_name(method),
                     EVP_MD_get_size(method), EVP_MD_xof(method) != 0};
}

// Those of the old table that can be used, and then those that the providers give.
std::pair<Names, Names> digest_names() {
  std::pair<Names, Names> names;
  EVP_MD_do_all_sorted(
      [](const EVP_MD*, const char* name, const char*, void* into) { note_name(name, into); },
      &names.first);
  EVP_MD_do_all_provided(
      nullptr, [](EVP_MD* method, void* into) { EVP_MD_names_do_all(method, note_name, into); },
      &names.second);
  auto unusable = [](const std::string& name) {
    return !Owned<EVP_MD, EVP_MD_free>(fetch_digest(name.c_str()));
  };
  std::erase_if(names.first, unusable);
  std::erase_if(names.second, unusable);
  return names;
}

Names mac_names() {
  Names names;
  EVP_MAC_do_all_provided(
      nullptr, [](EVP_MAC* method, void* into) { EVP_MAC_names_do_all(method, note_name, into); },
      &names);
  return names;
}

MacContext make_mac(const char* name) {
  const Owned<EVP_MAC, EVP_MAC_free> method(EVP_MAC_fetch(nullptr, name, nullptr));
  return MacContext(method ? EVP_MAC_CTX_new(method.get()) : nullptr);
}

Attempt<void> finish_hash(EVP_MD_CTX* context, bool extendable, std::span<std::byte> into) {
  auto* out = reinterpret_cast<unsigned char*>(into.data());
  if (into.empty()) return {};
  if (extendable) return succeeded(EVP_DigestFinalXOF(context, out, into.size()));
  std::array<unsigned char, EVP_MAX_MD_SIZE> whole;
  unsigned size = 0;
  if (EVP_DigestFinal_ex(context, whole.data(), &size) != 1 || size != into.size()) {
    return openssl_error("Invalid digest length");
  }
  std::copy_n(whole.data(), size, out);
  return {};
}

Attempt<Secret> hash(const Digest& digest, View data, std::size_t size) {
  const DigestContext context(EVP_MD_CTX_new());
  auto result = Secret::allocate(size);
  if (!result) return result;
  if (EVP_DigestInit_ex2(context.get(), digest.method.get(), nullptr) != 1 ||
      EVP_DigestUpdate(context.get(), data.data(), data.size()) != 1) {
    return openssl_error();
  }
  return finish_hash(context.get(), EVP_MD_xof(digest.method.get()) != 0, result->span())
      .transform([&] { return std::move(*result); });
}

Attempt<Secret> authenticate(const std::string& name, const Settings& settings, View data) {
  const MacContext context = make_mac(whole_name(name));
  if (!context || EVP_MAC_init(context.get(), nullptr, 0, settings.list()) != 1 ||
      EVP_MAC_update(context.get(), octets(data), data.size()) != 1) {
    return openssl_error();
  }
  std::size_t size = EVP_MAC_CTX_get_mac_size(context.get());
  auto result = Secret::allocate(size);
  if (result && size > 0 && EVP_MAC_final(context.get(), result->data(), &size, size) != 1) {
    return openssl_error();
  }
  return result;
}

bool is_small_hash(const Digest&, View data, std::size_t size) {
  return data.size() + size <= small_input;
}

bool is_small_mac(const std::string&, const Settings&, View data) {
  return data.size() <= small_input;
}

std::unique_ptr<Accumulator> make_accumulator(js::Runtime& runtime) {
  return std::make_unique<Accumulator>(runtime);
}

Attempt<Key> make_secret(js::Runtime& runtime, Data data, Encoding encoding) {
  auto to_key = [](Secret bytes) { return Key{std::make_shared<Secret>(std::move(bytes))}; };
  if (!data.value->IsString()) {
    return with_bytes(runtime, data, encoding, Secret::copy).transform(to_key);
  }
  const auto text = data.value.As<v8::String>();
  auto bytes = Secret::allocate(js::encoded_size(runtime.isolate(), text, encoding));
  if (bytes) bytes->truncate(js::encode(runtime.isolate(), text, encoding, bytes->span()));
  return std::move(bytes).transform(to_key);
}

}  // namespace

Attempt<void> Accumulator::begin_hash(const Digest& digest) {
  mac_.reset();
  extendable_ = EVP_MD_xof(digest.method.get()) != 0;
  return succeeded(EVP_DigestInit_ex2(hash_.get(), digest.method.get(), nullptr));
}

Attempt<void> Accumulator::begin_hmac(Digest& digest, const std::optional<Key>& key,
                                      Data otherwise) {
  if (!digest.blank_hmac) {
    auto* name = const_cast<char*>(EVP_MD_get0_name(digest.method.get()));
    const std::array settings{OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, name, 0),
                              OSSL_PARAM_construct_end()};
    MacContext blank = make_mac("HMAC");
    if (!blank || EVP_MAC_init(blank.get(), octets({}), 0, settings.data()) != 1) {
      return openssl_error();
    }
    digest.blank_hmac = std::move(blank);
  }
  mac_.reset(EVP_MAC_CTX_dup(digest.blank_hmac.get()));
  auto begin = [&](View bytes) {
    return succeeded(mac_ ? EVP_MAC_init(mac_.get(), octets(bytes), bytes.size(), nullptr) : 0);
  };
  return key ? begin(key->bytes()) : with_bytes(runtime(), otherwise, Encoding::utf8, begin);
}

Attempt<std::size_t> Accumulator::begin_mac(const std::string& name, const Settings& settings) {
  mac_ = make_mac(whole_name(name));
  if (!mac_ || EVP_MAC_init(mac_.get(), nullptr, 0, settings.list()) != 1) return openssl_error();
  return EVP_MAC_CTX_get_mac_size(mac_.get());
}

Attempt<void> Accumulator::copy_hash(const Accumulator& from) {
  mac_.reset();
  extendable_ = from.extendable_;
  return succeeded(EVP_MD_CTX_copy_ex(hash_.get(), from.hash_.get()));
}

Attempt<void> Accumulator::absorb(Data data, Encoding encoding) {
  return succeeded(with_bytes(runtime(), data, encoding, [&](View bytes) {
    return mac_ ? EVP_MAC_update(mac_.get(), octets(bytes), bytes.size())
                : EVP_DigestUpdate(hash_.get(), bytes.data(), bytes.size());
  }));
}

Attempt<void> Accumulator::finish(std::span<std::byte> into) {
  if (!mac_) return finish_hash(hash_.get(), extendable_, into);
  const MacContext mac = std::move(mac_);
  std::size_t size = 0;
  if (into.empty()) return {};
  return succeeded(
      EVP_MAC_final(mac.get(), reinterpret_cast<unsigned char*>(into.data()), &size, into.size()));
}

Attempt<js::Typed<"string">> Accumulator::finish_text(std::size_t size, Encoding encoding) {
  std::array<std::byte, EVP_MAX_MD_SIZE> storage;
  const auto result = std::span(storage).first(std::min(size, storage.size()));
  return finish(result).transform(
      [&] { return js::Typed<"string">{js::decode(runtime().isolate(), result, encoding)}; });
}

void add_digests(js::Module& module) {
  module.function<&find_digest>("findDigest");
  module.function<&digest_names>("digestNames");
  module.function<&mac_names>("macNames");
  module.function<&make_secret>("makeSecret");
  module.function<&make_accumulator>("makeAccumulator");
  module.function<&Accumulator::begin_hash>("beginHash");
  module.function<&Accumulator::begin_hmac>("beginHmac");
  module.function<&Accumulator::begin_mac>("beginMac");
  module.function<&Accumulator::copy_hash>("copyHash");
  module.function<&Accumulator::absorb>("absorb");
  module.function<&Accumulator::finish>("finish");
  module.function<&Accumulator::finish_text>("finishText");
  module.blocking<&hash, lane, &is_small_hash>("hash");
  module.blocking<&authenticate, lane, &is_small_mac>("authenticate");
}

}  // namespace gyre::crypto
