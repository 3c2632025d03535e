// gyre:native/url. A URL crosses as its serialisation, with the offsets of its parts in an array.
#include "engine/module.hpp"

#include <cstring>

#include "native/buffer/text.hpp"
#include "native/url/host.hpp"
#include "native/url/percent.hpp"
#include "native/url/serialized.hpp"
#include "native/url/url.hpp"

namespace gyre {
namespace {

using String = v8::Local<v8::String>;
using Href = js::Typed<"string | undefined">;

// Keeps its memory from one call to the next.
class Parser final : public js::State {
 public:
  explicit Parser(js::Runtime& runtime) : isolate_(runtime.isolate()) {}

  Href parse(String input, std::optional<String> base, std::span<std::uint32_t> offsets) {
    const js::EncodedText text(isolate_, input, Encoding::utf8);
    if (const auto known = base ? std::nullopt : url::offsets_if_serialized(text.chars())) {
      hand_over(*known, offsets);
      return {input};
    }
    if (!read(text.chars(), base)) return {v8::Undefined(isolate_)};
    hand_over(url_.serialize(href_), offsets);
    return {href_ == text.chars() ? js::Value(input)
                                  : js::make_string(isolate_, js::Latin1{href_})};
  }

  bool can_parse(String input, std::optional<String> base) {
    return read(js::EncodedText(isolate_, input, Encoding::utf8).chars(), base);
  }

  Href set(String href, url::Part part, std::string_view value, std::span<std::uint32_t> offsets) {
    if (!can_parse(href, {})) return {v8::Undefined(isolate_)};
    url_.set(part, value);
    hand_over(url_.serialize(href_), offsets);
    return {js::make_string(isolate_, js::Latin1{href_})};
  }

 private:
  bool read(std::string_view input, std::optional<String> base) {
    if (!base) return url_.parse(input);
    // A server resolves every request against the same base.
    if (const js::EncodedText text(isolate_, *base, Encoding::utf8); text.chars() != base_text_) {
      base_text_ = text.chars();
      base_is_valid_ = base_.parse(base_text_);
    }
    return base_is_valid_ && url_.parse(input, &base_);
  }

  static void hand_over(const url::Offsets& offsets, std::span<std::uint32_t> out) {
    if (out.size_bytes() >= sizeof offsets) std::memcpy(out.data(), &offsets, sizeof offsets);
  }

  v8::Isolate* isolate_;
  url::Url url_;
  url::Url base_;
  std::string base_text_;
  bool base_is_valid_ = false;
  std::string href_;
};

js::Typed<"string"> percent_decode(js::Runtime& runtime, std::string text, bool plus_is_space) {
  if (plus_is_space) std::ranges::replace(text, '+', ' ');
  std::string bytes;
  url::append_decoded(bytes, text);
  return {js::decode(runtime.isolate(), std::as_bytes(std::span(bytes)), Encoding::utf8)};
}

js::Bytes percent_decode_bytes(std::string_view text) {
  std::string bytes;
  url::append_decoded(bytes, text);
  return js::Bytes(std::as_bytes(std::span(bytes)));
}

std::string form_encode(std::string_view text) {
  std::string encoded;
  for (std::size_t space = 0; (space = text.find(' ')) != std::string_view::npos;) {
    url::append_encoded(encoded, text.substr(0, space), url::form_set);
    encoded += '+';
    text.remove_prefix(space + 1);
  }
  url::append_encoded(encoded, text, url::form_set);
  return encoded;
}

// Beyond what a path requires, Node escapes what RFC 1738 calls unsafe.
std::string file_path_encode(std::string_view path) {
  static constexpr url::ByteSet unsafe = url::path_set.with("%[\\]|~");
  std::string encoded;
  url::append_encoded(encoded, path, unsafe);
  return encoded;
}

// Empty if the text is not a host.
std::string canonical_host(std::string_view text) {
  std::string host;
  return url::parse_host(text, true, host) ? host : std::string();
}

}  // namespace

void define_url(js::Module& module) {
  module.function<&Parser::parse>("parse");
  module.function<&Parser::can_parse>("canParse");
  module.function<&Parser::set>("set");
  module.function<&percent_decode>("percentDecode");
  module.function<&percent_decode_bytes>("percentDecodeBytes");
  module.function<&form_encode>("formEncode");
  module.function<&file_path_encode>("filePathEncode");
  module.function<&canonical_host>("canonicalHost");
  module.function<&url::domain_to_ascii>("domainToAscii");
  module.function<&url::domain_to_unicode>("domainToUnicode");
}

}  // namespace gyre
