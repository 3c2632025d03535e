// A hash function, fetched once, and the state of one hash or MAC that is being computed.
#pragma once

#include "native/crypto/parts.hpp"
#include "native/crypto/settings.hpp"

namespace gyre::crypto {

using DigestContext = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;
using MacContext = Owned<EVP_MAC_CTX, EVP_MAC_CTX_free>;

struct Digest final : js::Native {
  static constexpr js::NativeType type{"Digest"};
  Digest(js::Runtime& runtime, EVP_MD* fetched) : Native(runtime, type), method(fetched) {}

  const Owned<EVP_MD, EVP_MD_free> method;
  MacContext blank_hmac;  // Copying one is cheaper than naming the digest to a new one.
};

// The library uses one again after each finish, so most hashes allocate nothing.
class Accumulator final : public js::Native {
 public:
  static constexpr js::NativeType type{"Accumulator"};
  explicit Accumulator(js::Runtime& runtime) : Native(runtime, type) {}

  Attempt<void> begin_hash(const Digest& digest);
  Attempt<void> begin_hmac(Digest& digest, const std::optional<Key>& key, Data otherwise);
  // Returns the size of the result.
  Attempt<std::size_t> begin_mac(const std::string& name, const Settings& settings);
  Attempt<void> copy_hash(const Accumulator& from);
  Attempt<void> absorb(Data data, Encoding encoding);
  Attempt<void> finish(std::span<std::byte> into);
  Attempt<js::Typed<"string">> finish_text(std::size_t size, Encoding encoding);

 private:
  DigestContext hash_{EVP_MD_CTX_new()};
  MacContext mac_;  // Freed at the finish, since it holds a key.
  bool extendable_ = false;
};

}  // namespace gyre::crypto
