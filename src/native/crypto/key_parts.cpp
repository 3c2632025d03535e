// Keys as the numbers they are made of, under OpenSSL's names for those: making a key from them,
// reading them back, and the groups and curves that they lie in.

#include <openssl/core_names.h>
#include <openssl/dh.h>
#include <openssl/ec.h>

#include "native/crypto/parts.hpp"
#include "native/crypto/settings.hpp"

namespace gyre::crypto {
namespace {

KeyContext context_named(const std::string& type) {
  prefer_seeds();
  return KeyContext(EVP_PKEY_CTX_new_from_name(nullptr, whole_name(type), nullptr));
}

// Gives a key pair, a public key or only a domain, by what `parts` holds.
Attempt<Key> assemble_key(const std::string& type, const Settings& parts) {
  const KeyContext context = context_named(type);
  EVP_PKEY* pair = nullptr;
  if (!context || EVP_PKEY_fromdata_init(context.get()) != 1 ||
      EVP_PKEY_fromdata(context.get(), &pair, EVP_PKEY_KEYPAIR, parts.list()) != 1) {
    return openssl_error("Invalid key data");
  }
  return Key::adopt(pair);
}

Attempt<Key> generate(const KeyContext& context, int (*begin)(EVP_PKEY_CTX*),
                      const OSSL_PARAM* settings) {
  EVP_PKEY* pair = nullptr;
  if (!context || begin(context.get()) != 1 ||
      (settings != nullptr && EVP_PKEY_CTX_set_params(context.get(), settings) != 1) ||
      EVP_PKEY_generate(context.get(), &pair) != 1) {
    return openssl_error("Key generation failed");
  }
  ERR_clear_error();
  return Key::adopt(pair);
}

KeyContext context_for_search(Seeker& seeker, const std::string& type) {
  KeyContext context = context_named(type);
  if (!context) return context;
  EVP_PKEY_CTX_set_app_data(context.get(), &seeker);
  EVP_PKEY_CTX_set_cb(context.get(), [](EVP_PKEY_CTX* self) {
    return Seeker::still_waits(EVP_PKEY_CTX_get_app_data(self));
  });
  return context;
}

Attempt<Key> generate_domain(Seeker& seeker, const std::string& type, const Settings& settings) {
  return generate(context_for_search(seeker, type), EVP_PKEY_paramgen_init, settings.list());
}

Attempt<Key> generate_within(const Key& domain) {
  const KeyContext context(EVP_PKEY_CTX_new_from_pkey(nullptr, domain.pair.get(), nullptr));
  return generate(context, EVP_PKEY_keygen_init, nullptr);
}

// With `new_domain`, the settings describe a domain that has to be searched for first.
Attempt<Key> generate_pair(Seeker& seeker, const std::string& type, const Settings& settings,
                           bool new_domain) {
  if (new_domain) return generate_domain(seeker, type, settings).and_then(generate_within);
  return generate(context_for_search(seeker, type), EVP_PKEY_keygen_init, settings.list());
}

std::string key_type(const Key& key) {
  const char* name = key.pair ? EVP_PKEY_get0_type_name(key.pair.get()) : nullptr;
  return name != nullptr ? name : "";
}

std::size_t secret_size(const Key& key) { return key.bytes().size(); }

Attempt<Secret> secret_bytes(const Key& key) { return Secret::copy(key.bytes()); }

// Big-endian, and padded to `width`.
std::optional<Secret> key_number(const Key& key, const std::string& name, int width) {
  const ErrorScope scope;
  BIGNUM* found = nullptr;
  if (EVP_PKEY_get_bn_param(key.pair.get(), name.c_str(), &found) != 1) return std::nullopt;
  auto bytes = from_bignum(*Bignum(found), width);
  return bytes ? std::optional(std::move(*bytes)) : std::nullopt;
}

std::optional<Secret> key_bytes(const Key& key, const std::string& name) {
  const ErrorScope scope;
  std::size_t size = 0;
  auto read = [&](unsigned char* into) {
    return EVP_PKEY_get_octet_string_param(key.pair.get(), name.c_str(), into, size, &size) == 1;
  };
  if (!read(nullptr)) return std::nullopt;
  auto bytes = Secret::allocate(size);
  if (!bytes || !read(bytes->data())) return std::nullopt;
  bytes->truncate(size);
  return std::move(*bytes);
}

std::optional<std::string> key_text(const Key& key, const std::string& name) {
  const ErrorScope scope;
  std::array<char, 80> text{};
  const int status = EVP_PKEY_get_utf8_string_param(key.pair.get(), name.c_str(), text.data(),
                                                    text.size(), nullptr);
  return status == 1 ? std::optional<std::string>(text.data()) : std::nullopt;
}

std::optional<int> key_integer(const Key& key, const std::string& name) {
  const ErrorScope scope;
  int value = 0;
  if (EVP_PKEY_get_int_param(key.pair.get(), name.c_str(), &value) != 1) return std::nullopt;
  return value;
}

bool keys_equal(const Key& first, const Key& second) {
  const ErrorScope scope;
  if (first.pair && second.pair) return EVP_PKEY_eq(first.pair.get(), second.pair.get()) == 1;
  const View bytes = first.bytes();
  return first.secret && second.secret && bytes.size() == second.bytes().size() &&
         CRYPTO_memcmp(octets(bytes), octets(second.bytes()), bytes.size()) == 0;
}

// Whether the public half is valid or, for a private key, whether the halves belong together.
bool is_sound(const Key& key, bool is_private) {
  const ErrorScope scope;
  const KeyContext context(EVP_PKEY_CTX_new_from_pkey(nullptr, key.pair.get(), nullptr));
  const auto check = is_private ? EVP_PKEY_pairwise_check : EVP_PKEY_public_check_quick;
  return context && check(context.get()) == 1;
}

// Whether an RSA key's two primes make its modulus. is_sound() would test the primes too, which
// takes tens of milliseconds.
bool factors_fit(const Key& key) {
  const ErrorScope scope;
  auto number = [&](const char* name) {
    BIGNUM* found = nullptr;
    EVP_PKEY_get_bn_param(key.pair.get(), name, &found);
    return Bignum(found);
  };
  const Bignum n = number(OSSL_PKEY_PARAM_RSA_N);
  const Bignum p = number(OSSL_PKEY_PARAM_RSA_FACTOR1);
  const Bignum q = number(OSSL_PKEY_PARAM_RSA_FACTOR2);
  const Owned<BN_CTX, BN_CTX_free> scratch(BN_CTX_secure_new());
  return n && p && q && scratch && BN_mul(p.get(), p.get(), q.get(), scratch.get()) == 1 &&
         BN_cmp(p.get(), n.get()) == 0;
}

// As in "sha512-256", where the providers say "SHA2-512/256".
std::string traditional_digest_name(const std::string& name) {
  const EVP_MD* digest = EVP_get_digestbyname(whole_name(name));
  return digest != nullptr ? OBJ_nid2ln(EVP_MD_get_type(digest)) : name;
}

struct Curve {
  std::string name;
  std::optional<std::string> nist_name;

  static constexpr auto fields() {
    return std::tuple{js::Field{"name", &Curve::name}, js::Field{"nistName", &Curve::nist_name}};
  }
};

std::vector<Curve> list_curves() {
  std::vector<EC_builtin_curve> builtin(EC_get_builtin_curves(nullptr, 0));
  EC_get_builtin_curves(builtin.data(), builtin.size());
  std::vector<Curve> curves;
  for (const EC_builtin_curve& each : builtin) {
    curves.emplace_back(OBJ_nid2sn(each.nid));
    if (const char* nist = EC_curve_nid2nist(each.nid)) curves.back().nist_name = nist;
  }
  return curves;
}

// A point that is yet to be set, on a named curve.
struct CurvePoint {
  explicit CurvePoint(const std::string& curve)
      : group(EC_GROUP_new_by_curve_name(OBJ_sn2nid(curve.c_str()))),
        point(group ? EC_POINT_new(group.get()) : nullptr) {}

  [[nodiscard]] Attempt<Secret> encode(point_conversion_form_t form) const {
    unsigned char* bytes = nullptr;
    const std::size_t size = EC_POINT_point2buf(group.get(), point.get(), form, &bytes, nullptr);
    if (size == 0) return openssl_error("Failed to get public key");
    auto copy = Secret::copy(view_of(bytes, size));
    OPENSSL_free(bytes);
    return copy;
  }

  Owned<EC_GROUP, EC_GROUP_free> group;
  Owned<EC_POINT, EC_POINT_free> point;
};

Attempt<Secret> convert_point(const std::string& curve, View encoded,
                              point_conversion_form_t form) {
  const CurvePoint on(curve);
  if (!on.point || EC_POINT_oct2point(on.group.get(), on.point.get(), octets(encoded),
                                      encoded.size(), nullptr) != 1) {
    return refuse("ERR_CRYPTO_OPERATION_FAILED", "Failed to convert Buffer to EC_POINT");
  }
  return on.encode(form);
}

Attempt<Secret> public_point(const std::string& curve, View private_key) {
  const CurvePoint on(curve);
  const Bignum scalar = to_bignum(private_key);
  if (!on.point || !scalar || BN_is_zero(scalar.get()) != 0 ||
      BN_cmp(scalar.get(), EC_GROUP_get0_order(on.group.get())) >= 0) {
    return refuse("ERR_CRYPTO_INVALID_KEYTYPE", "Private key is not valid for specified curve.",
                  js::Failure::Kind::range);
  }
  BN_set_flags(scalar.get(), BN_FLG_CONSTTIME);
  return succeeded(
             EC_POINT_mul(on.group.get(), on.point.get(), scalar.get(), nullptr, nullptr, nullptr))
      .and_then([&] { return on.encode(POINT_CONVERSION_UNCOMPRESSED); });
}

// The groups of RFC 2409 and RFC 3526, by their numbers there. Their generator is 2.
Attempt<Secret> group_prime(int number) {
  constexpr std::array groups{
      std::pair{1, &BN_get_rfc2409_prime_768},   std::pair{2, &BN_get_rfc2409_prime_1024},
      std::pair{5, &BN_get_rfc3526_prime_1536},  std::pair{14, &BN_get_rfc3526_prime_2048},
      std::pair{15, &BN_get_rfc3526_prime_3072}, std::pair{16, &BN_get_rfc3526_prime_4096},
      std::pair{17, &BN_get_rfc3526_prime_6144}, std::pair{18, &BN_get_rfc3526_prime_8192}};
  for (const auto& [known, make] : groups) {
    if (known != number) continue;
    const Bignum prime(make(nullptr));
    return prime ? from_bignum(*prime) : openssl_error();
  }
  return refuse("ERR_CRYPTO_UNKNOWN_DH_GROUP", "Unknown DH group");
}

// The DH_CHECK_ flags, which only the old interface reports.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
int group_flaws(const Key& domain) {
  const ErrorScope scope;
  const Owned<DH, DH_free> group(EVP_PKEY_get1_DH(domain.pair.get()));
  int flaws = 0;
  return group && DH_check(group.get(), &flaws) == 1 ? flaws : flaws | DH_CHECK_P_NOT_PRIME;
}
#pragma GCC diagnostic pop

}  // namespace

void add_key_parts(js::Module& module) {
  module.function<&assemble_key>("assembleKey");
  module.function<&generate_domain>("generateDomain");
  module.blocking<&generate_within, lane>("generateWithin");
  module.blocking<&generate_pair, lane>("generatePair");
  module.function<&key_type>("keyType");
  module.function<&secret_size>("secretSize");
  module.function<&secret_bytes>("secretBytes");
  module.function<&key_number>("keyNumber");
  module.function<&key_bytes>("keyBytes");
  module.function<&key_text>("keyText");
  module.function<&key_integer>("keyInteger");
  module.function<&keys_equal>("keysEqual");
  module.function<&is_sound>("isSound");
  module.function<&factors_fit>("factorsFit");
  module.function<&traditional_digest_name>("traditionalDigestName");
  module.function<&list_curves>("listCurves");
  module.function<&convert_point>("convertPoint");
  module.function<&public_point>("publicPoint");
  module.function<&group_prime>("groupPrime");
  module.function<&group_flaws>("groupFlaws");
}

}  // namespace gyre::crypto
