// Symmetric ciphers, a piece at a time for node:crypto and in one call for Web Crypto.
#include <climits>

#include "native/crypto/parts.hpp"
#include "native/crypto/settings.hpp"

namespace gyre::crypto {
namespace {

using CipherMethod = Owned<EVP_CIPHER, EVP_CIPHER_free>;

struct Cipher final : js::Native {
  static constexpr js::NativeType type{"Cipher"};
  Cipher(js::Runtime& runtime, CipherMethod fetched)
      : Native(runtime, type), method(std::move(fetched)) {}
  const CipherMethod method;
};

CipherMethod fetch_cipher(const char* name) {
  const ErrorScope scope;
  const EVP_CIPHER* old = EVP_get_cipherbyname(name);
  CipherMethod method(
      EVP_CIPHER_fetch(nullptr, old != nullptr ? EVP_CIPHER_get0_name(old) : name, nullptr));
  if (!method || EVP_CIPHER_is_a(method.get(), "NULL") != 0) return nullptr;
  // These work only on TLS records.
  const std::string_view own = EVP_CIPHER_get0_name(method.get());
  return own.contains("-HMAC-") && own.ends_with("-ETM") ? nullptr : std::move(method);
}

const char* mode_name(int mode) {
  switch (mode) {
    case EVP_CIPH_ECB_MODE: return "ecb";
    case EVP_CIPH_CBC_MODE: return "cbc";
    case EVP_CIPH_CFB_MODE: return "cfb";
    case EVP_CIPH_OFB_MODE: return "ofb";
    case EVP_CIPH_CTR_MODE: return "ctr";
    case EVP_CIPH_GCM_MODE: return "gcm";
    case EVP_CIPH_CCM_MODE: return "ccm";
    case EVP_CIPH_XTS_MODE: return "xts";
    case EVP_CIPH_WRAP_MODE: return "wrap";
    case EVP_CIPH_OCB_MODE: return "ocb";
    case EVP_CIPH_SIV_MODE: return "siv";
    case EVP_CIPH_GCM_SIV_MODE: return "gcm-siv";
    default: return "stream";
  }
}

struct FoundCipher {
  std::string name;
  std::string mode;
  int nid;
  int key_length;
  int block_size;
  int iv_length;
  std::unique_ptr<Cipher> handle;

  static constexpr auto fields() {
    using Self = FoundCipher;
    return std::tuple{js::Field{"name", &Self::name},
                      js::Field{"mode", &Self::mode},
                      js::Field{"nid", &Self::nid},
                      js::Field{"keyLength", &Self::key_length},
                      js::Field{"blockSize", &Self::block_size},
                      js::Field{"ivLength", &Self::iv_length},
                      js::Field{"handle", &Self::handle}};
  }
};

std::optional<FoundCipher> find_cipher(js::Runtime& runtime, const std::string& name) {
  CipherMethod method = fetch_cipher(whole_name(name));
  const EVP_CIPHER* cipher = method.get();
  if (cipher == nullptr) return std::nullopt;
  const int nid = EVP_CIPHER_get_nid(cipher);
  return FoundCipher{nid != NID_undef ? OBJ_nid2sn(nid) : EVP_CIPHER_get0_name(cipher),
                     mode_name(EVP_CIPHER_get_mode(cipher)),
                     nid,
                     EVP_CIPHER_get_key_length(cipher),
                     EVP_CIPHER_get_block_size(cipher),
                     EVP_CIPHER_get_iv_length(cipher),
                     std::make_unique<Cipher>(runtime, std::move(method))};
}

std::string name_of_nid(int nid) {
  const ErrorScope scope;
  const char* name = OBJ_nid2sn(nid);
  return name != nullptr ? name : "";
}

// Those of the old table that can be used, and then those that the providers give.
std::pair<Names, Names> cipher_names() {
  std::pair<Names, Names> names;
  EVP_CIPHER_do_all_sorted(
      [](const EVP_CIPHER*, const char* name, const char*, void* into) { note_name(name, into); },
      &names.first);
  EVP_CIPHER_do_all_provided(
      nullptr, [](EVP_CIPHER* each, void* into) { EVP_CIPHER_names_do_all(each, note_name, into); },
      &names.second);
  auto unusable = [](const std::string& name) { return !fetch_cipher(name.c_str()); };
  std::erase_if(names.first, unusable);
  std::erase_if(names.second, unusable);
  return names;
}

// Past its input, a call writes at most a block that was held back, or a key wrap's overhead.
constexpr std::size_t cipher_slack = 2 * EVP_MAX_BLOCK_LENGTH;
constexpr std::size_t longest_piece = INT_MAX - cipher_slack;

// One message on its way through a cipher.
class Passage {
 public:
  // `tag_size` is for the modes that must know it first, and is otherwise 0.
  Attempt<void> begin(const Cipher& cipher, bool encrypting, View key, View iv, int tag_size,
                      const OSSL_PARAM* settings) {
    EVP_CIPHER_CTX* context = context_.get();
    const EVP_CIPHER* method = cipher.method.get();
    if (context == nullptr ||
        EVP_CipherInit_ex2(context, method, nullptr, nullptr, encrypting ? 1 : 0, settings) != 1) {
      return openssl_error();
    }
    if (std::ssize(iv) != EVP_CIPHER_get_iv_length(method) &&
        (iv.size() > INT_MAX || !control(EVP_CTRL_AEAD_SET_IVLEN, std::ssize(iv), nullptr) ||
         EVP_CIPHER_CTX_get_iv_length(context) != std::ssize(iv))) {
      return refuse("ERR_CRYPTO_INVALID_IV", "Invalid initialization vector", Kind::type);
    }
    if (tag_size > 0 && !control(EVP_CTRL_AEAD_SET_TAG, tag_size, nullptr)) {
      return refuse("ERR_CRYPTO_INVALID_AUTH_TAG",
                    "Invalid authentication tag length: " + std::to_string(tag_size), Kind::type);
    }
    if (std::ssize(key) != EVP_CIPHER_get_key_length(method)) {
      return refuse("ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length", Kind::range);
    }
    return succeeded(EVP_CipherInit_ex2(context, nullptr, octets(key),
                                        iv.empty() ? nullptr : octets(iv), -1, nullptr));
  }

  // CCM needs the message's size before its associated data.
  Attempt<void> announce(int size) {
    int written = 0;
    return succeeded(EVP_CipherUpdate(context_.get(), nullptr, &written, nullptr, size));
  }

  Attempt<void> associate(View data) {
    return update(data, nullptr).transform([](int) {});
  }

  // Both return how much they wrote. `into` has room for the input and cipher_slack.
  Attempt<int> update(View data, unsigned char* into) {
    int size = 0;
    if (data.size() > longest_piece)
      return refuse("ERR_OUT_OF_RANGE", "data is too big", Kind::range);
    const int length = static_cast<int>(data.size());
    return succeeded(EVP_CipherUpdate(context_.get(), into, &size, octets(data), length))
        .transform([&] { return size; });
  }
  Attempt<int> finish(unsigned char* into) {
    int size = 0;
    return succeeded(EVP_CipherFinal_ex(context_.get(), into, &size)).transform([&] {
      return size;
    });
  }

  Attempt<void> expect_tag(View tag) {
    auto* bytes = const_cast<unsigned char*>(octets(tag));
    return succeeded(control(EVP_CTRL_AEAD_SET_TAG, std::ssize(tag), bytes) ? 1 : 0);
  }
  Attempt<void> read_tag(std::span<std::byte> into) {
    return succeeded(control(EVP_CTRL_AEAD_GET_TAG, std::ssize(into), into.data()) ? 1 : 0);
  }
  void set_padding(bool padded) { EVP_CIPHER_CTX_set_padding(context_.get(), padded ? 1 : 0); }
  void wipe() { EVP_CIPHER_CTX_reset(context_.get()); }

 private:
  using Kind = js::Failure::Kind;
  bool control(int what, std::ptrdiff_t size, void* bytes) {
    return size <= INT_MAX &&
           EVP_CIPHER_CTX_ctrl(context_.get(), what, static_cast<int>(size), bytes) == 1;
  }

  Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context_{EVP_CIPHER_CTX_new()};
};

struct CipherState final : js::Native {
  static constexpr js::NativeType type{"CipherState"};
  explicit CipherState(js::Runtime& runtime) : Native(runtime, type) {}

  Attempt<Secret> update(Data data, Encoding encoding) {
    return with_bytes(runtime(), data, encoding, [&](View bytes) {
      return produce(bytes.size(),
                     [&](unsigned char* into) { return passage.update(bytes, into); });
    });
  }
  Attempt<Secret> finish() {
    return produce(0, [&](unsigned char* into) { return passage.finish(into); });
  }
  Attempt<void> announce(int size) { return passage.announce(size); }
  Attempt<void> associate(View data) { return passage.associate(data); }
  Attempt<void> expect_tag(View tag) { return passage.expect_tag(tag); }
  Attempt<void> read_tag(std::span<std::byte> into) { return passage.read_tag(into); }
  void set_padding(bool padded) { passage.set_padding(padded); }
  void wipe() { passage.wipe(); }

  static Attempt<Secret> produce(std::size_t input_size, auto write) {
    auto output = Secret::allocate(input_size + cipher_slack);
    if (!output) return output;
    return write(output->data()).transform([&](int size) {
      output->truncate(size);
      return std::move(*output);
    });
  }

  Passage passage;
};

Attempt<std::unique_ptr<CipherState>> begin_cipher(js::Runtime& runtime, const Cipher& cipher,
                                                   bool encrypting, const Key& key, View iv,
                                                   int tag_size, const Settings& settings) {
  auto state = std::make_unique<CipherState>(runtime);
  return state->passage.begin(cipher, encrypting, key.bytes(), iv, tag_size, settings.list())
      .transform([&] { return std::move(state); });
}

// A tag of `tag_size` bytes follows the ciphertext.
Attempt<Secret> cipher_whole(const Cipher& cipher, bool encrypting, const Key& key, View iv,
                             View associated, std::uint8_t tag_size, View data) {
  if (!encrypting && data.size() < tag_size) return refuse("", "The provided data is too small.");
  const View message = encrypting ? data : data.first(data.size() - tag_size);
  auto output = Secret::allocate(message.size() + cipher_slack + tag_size);
  if (!output) return output;
  const bool is_ocb = EVP_CIPHER_get_mode(cipher.method.get()) == EVP_CIPH_OCB_MODE;
  Passage passage;
  std::size_t size = 0;
  auto count = [&](int written) { size += written; };
  auto done = passage.begin(cipher, encrypting, key.bytes(), iv, is_ocb ? tag_size : 0, nullptr);
  if (done && !encrypting && tag_size > 0) done = passage.expect_tag(data.last(tag_size));
  if (done && !associated.empty()) done = passage.associate(associated);
  if (done) done = passage.update(message, output->data()).transform(count);
  if (done) done = passage.finish(output->data() + size).transform(count);
  if (done && encrypting && tag_size > 0) {
    done = passage.read_tag(output->span().subspan(size, tag_size));
    size += tag_size;
  }
  output->truncate(size);
  return done.transform([&] { return std::move(*output); });
}

bool is_small_message(const Cipher&, bool, const Key&, View iv, View associated, std::uint8_t,
                      View data) {
  return iv.size() + associated.size() + data.size() <= small_input;
}

}  // namespace

void add_ciphers(js::Module& module) {
  module.function<&find_cipher>("findCipher");
  module.function<&name_of_nid>("nameOfNid");
  module.function<&cipher_names>("cipherNames");
  module.function<&begin_cipher>("beginCipher");
  module.function<&CipherState::update>("updateCipher");
  module.function<&CipherState::finish>("finishCipher");
  module.function<&CipherState::announce>("announceSize");
  module.function<&CipherState::associate>("associateData");
  module.function<&CipherState::expect_tag>("expectTag");
  module.function<&CipherState::read_tag>("readTag");
  module.function<&CipherState::set_padding>("setPadding");
  module.function<&CipherState::wipe>("wipeCipher");
  module.blocking<&cipher_whole, lane, &is_small_message>("cipherWhole");
}

}  // namespace gyre::crypto
