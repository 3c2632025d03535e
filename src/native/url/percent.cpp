#include "native/url/percent.hpp"

#include "native/buffer/radix.hpp"

namespace gyre::url {

void append_encoded(std::string& out, std::string_view text, const ByteSet& set) {
  for (;;) {
    const std::size_t plain = set.find_in(text);
    out.append(text.substr(0, plain));
    if (plain == text.size()) return;
    const auto byte = static_cast<std::uint8_t>(text[plain]);
    out.append({'%', radix::upper_hex[byte >> 4], radix::upper_hex[byte & 15]});
    text.remove_prefix(plain + 1);
  }
}

void append_decoded(std::string& out, std::string_view text) {
  for (std::size_t at = 0; at < text.size(); at++) {
    auto byte = static_cast<std::byte>(text[at]);
    if (text[at] == '%') at += 2 * radix::read_hex(std::span(text).subspan(at + 1), {&byte, 1});
    out += static_cast<char>(byte);
  }
}

}  // namespace gyre::url
