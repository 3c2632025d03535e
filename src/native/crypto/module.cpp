// gyre:native/crypto, and those of its functions that need no key pair: random bytes, key
// derivation and primes.
#include <openssl/kdf.h>
#include <openssl/rand.h>

#include <climits>

#include "native/crypto/parts.hpp"
#include "native/crypto/settings.hpp"

namespace gyre::crypto {
namespace {

Attempt<void> fill_random(std::span<std::byte> into) {
  auto* out = reinterpret_cast<unsigned char*>(into.data());
  if (into.empty() || RAND_bytes_ex(nullptr, out, into.size(), 0) == 1) return {};
  return openssl_error();
}

bool is_small_fill(std::span<std::byte> into) { return into.size() <= 1024; }

// Spells the 16 bytes at `offset` as a UUID of that version, and wipes them.
js::Typed<"string"> take_uuid(js::Runtime& runtime, std::span<std::byte> random, std::size_t offset,
                              std::uint8_t version) {
  std::array<char, 36> text{};
  if (random.size() < 16 || offset > random.size() - 16) return {js::to_js(runtime, "")};
  const auto bytes = random.subspan(offset, 16);
  bytes[6] = (bytes[6] & std::byte{0x0f}) | std::byte(version << 4);
  bytes[8] = (bytes[8] & std::byte{0x3f}) | std::byte{0x80};
  char* out = text.data();
  for (std::size_t i = 0; i < bytes.size(); i++) {
    if (i == 4 || i == 6 || i == 8 || i == 10) *out++ = '-';
    const auto byte = std::to_integer<unsigned>(std::exchange(bytes[i], std::byte{}));
    *out++ = "0123456789abcdef"[byte >> 4];
    *out++ = "0123456789abcdef"[byte & 15];
  }
  return {js::to_js(runtime, js::Latin1{{text.data(), text.size()}})};
}

bool equal_in_constant_time(View first, View second) {
  return first.size() == second.size() &&
         CRYPTO_memcmp(octets(first), octets(second), first.size()) == 0;
}

Attempt<Secret> derive(const std::string& name, const Settings& settings, std::size_t size) {
  auto result = Secret::allocate(size);
  if (!result || size == 0) return result;
  const Owned<EVP_KDF, EVP_KDF_free> method(EVP_KDF_fetch(nullptr, whole_name(name), nullptr));
  const Owned<EVP_KDF_CTX, EVP_KDF_CTX_free> context(EVP_KDF_CTX_new(method.get()));
  if (!context || EVP_KDF_derive(context.get(), result->data(), size, settings.list()) != 1) {
    return openssl_error("Deriving bits failed");
  }
  return result;
}

// Why scrypt would refuse these, if it would.
std::optional<std::string> scrypt_objection(std::uint64_t cost, std::uint64_t block_size,
                                            std::uint64_t parallelism, std::uint64_t memory) {
  if (EVP_PBE_scrypt(nullptr, 0, nullptr, 0, cost, block_size, parallelism, memory, nullptr, 0) ==
      1) {
    return std::nullopt;
  }
  const unsigned long last = ERR_peek_last_error();
  const Refusal refusal = openssl_error(last, "");
  return refusal.error().message;
}

Owned<BN_GENCB, BN_GENCB_free> progress_for(Seeker& seeker) {
  Owned<BN_GENCB, BN_GENCB_free> progress(BN_GENCB_new());
  auto ask = [](int, int, BN_GENCB* self) { return Seeker::still_waits(BN_GENCB_get_arg(self)); };
  if (progress) BN_GENCB_set(progress.get(), ask, &seeker);
  return progress;
}

Attempt<Secret> generate_prime(Seeker& seeker, int bits, bool safe, const Settings& congruence) {
  auto number = [&](const char* name) {
    BIGNUM* value = nullptr;
    const OSSL_PARAM* given = OSSL_PARAM_locate(congruence.list(), name);
    if (given != nullptr) OSSL_PARAM_get_BN(given, &value);
    return Bignum(value);
  };
  const Bignum prime(BN_secure_new());
  if (!prime || BN_generate_prime_ex(prime.get(), bits, safe ? 1 : 0, number("add").get(),
                                     number("rem").get(), progress_for(seeker).get()) != 1) {
    return openssl_error("could not generate prime");
  }
  return from_bignum(*prime);
}

Attempt<bool> check_prime(Seeker& seeker, View candidate) {
  const Bignum number = to_bignum(candidate);
  const int verdict =
      number ? BN_check_prime(number.get(), nullptr, progress_for(seeker).get()) : -1;
  if (verdict < 0) return openssl_error();
  return verdict == 1;
}

bool is_fips() { return EVP_default_properties_is_fips_enabled(nullptr) == 1; }

}  // namespace
}  // namespace gyre::crypto

namespace gyre {

void define_crypto(js::Module& module) {
  using namespace crypto;
  module.blocking<&fill_random, lane, &is_small_fill>("fillRandom");
  module.function<&take_uuid>("takeUuid");
  module.function<&equal_in_constant_time>("equalInConstantTime");
  module.blocking<&derive, lane>("derive");
  module.function<&scrypt_objection>("scryptObjection");
  module.blocking<&generate_prime, lane>("generatePrime");
  module.blocking<&check_prime, lane>("checkPrime");
  module.function<&is_fips>("isFips");
  add_certificates(module);
  add_ciphers(module);
  add_digests(module);
  add_key_formats(module);
  add_key_operations(module);
  add_key_parts(module);
}

}  // namespace gyre
