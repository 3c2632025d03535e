// gyre:native/encoding: ICU's converters, for the legacy encodings of TextDecoder.
#include "engine/module.hpp"

#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>

#include <cstring>

#include "native/buffer/unicode.hpp"

namespace gyre {
namespace {

using Handle = std::unique_ptr<UConverter, decltype(&ucnv_close)>;

// ICU's own substitute for a single byte can be U+001A, where the standard always has U+FFFD.
void replace_malformed(const void*, UConverterToUnicodeArgs* call, const char*, std::int32_t,
                       UConverterCallbackReason reason, UErrorCode* status) {
  if (reason > UCNV_IRREGULAR) return;
  *status = U_ZERO_ERROR;
  ucnv_cbToUWriteUChars(call, u"\ufffd", 1, 0, status);
}

class Converter final : public js::Native {
 public:
  static constexpr js::NativeType type{"Converter"};

  Converter(js::Runtime& runtime, Handle handle)
      : Native(runtime, type), handle_(std::move(handle)) {}

  // Nothing if the input is malformed and the converter is fatal.
  std::optional<std::u16string> convert(std::span<const std::byte> bytes, bool last) {
    const char* next = bytes.empty() ? "" : reinterpret_cast<const char*>(bytes.data());
    const char* end = next + bytes.size();
    std::u16string text;
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    while (status == U_BUFFER_OVERFLOW_ERROR) {
      char16_t block[4096];
      char16_t* out = block;
      status = U_ZERO_ERROR;
      ucnv_toUnicode(handle_.get(), &out, std::end(block), &next, end, nullptr,
                     static_cast<UBool>(last), &status);
      text.append(block, out);
    }
    if (U_SUCCESS(status)) return text;
    ucnv_resetToUnicode(handle_.get());
    return std::nullopt;
  }

 private:
  Handle handle_;
};

js::Outcome<std::unique_ptr<Converter>> open_converter(js::Runtime& runtime,
                                                       const std::string& name, bool fatal) {
  UErrorCode status = U_ZERO_ERROR;
  Handle handle(ucnv_open(name.c_str(), &status), ucnv_close);
  ucnv_setToUCallBack(handle.get(), fatal ? UCNV_TO_U_CALLBACK_STOP : replace_malformed, nullptr,
                      nullptr, nullptr, &status);
  if (U_SUCCESS(status)) return std::make_unique<Converter>(runtime, std::move(handle));
  return std::unexpected(js::Failure{"ERR_ENCODING_NOT_SUPPORTED",
                                     "The \"" + name + "\" encoding is not supported",
                                     js::Failure::Kind::range});
}

// The text that a table of 256 UTF-16 units gives for these bytes.
std::u16string look_up(std::span<const std::byte> bytes, std::span<const std::byte> table) {
  std::array<char16_t, 256> units{};
  std::memcpy(units.data(), table.data(), std::min(table.size(), sizeof units));
  std::u16string text(bytes.size(), 0);
  std::ranges::transform(octets(bytes), text.begin(),
                         [&](std::uint8_t byte) { return units[byte]; });
  return text;
}

}  // namespace

void define_encoding(js::Module& module) {
  module.function<&open_converter>("openConverter");
  module.function<&Converter::convert>("convert");
  module.function<&look_up>("lookUp");
}

}  // namespace gyre
