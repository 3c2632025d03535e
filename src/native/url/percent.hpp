// Percent-encoding, and the sets of bytes that the URL standard applies it to.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace gyre::url {

class ByteSet {
 public:
  [[nodiscard]] constexpr ByteSet with(std::string_view bytes) const {
    ByteSet larger = *this;
    for (const char byte : bytes) larger.members_[static_cast<std::uint8_t>(byte)] = true;
    return larger;
  }
  [[nodiscard]] constexpr ByteSet with_range(int first, int last) const {
    ByteSet larger = *this;
    for (int byte = first; byte <= last; byte++) larger.members_[byte] = true;
    return larger;
  }
  [[nodiscard]] constexpr bool has(char byte) const {
    return members_[static_cast<std::uint8_t>(byte)];
  }
  // The index of the first member in `text`, or its size.
  [[nodiscard]] constexpr std::size_t find_in(std::string_view text) const {
    std::size_t at = 0;
    while (at < text.size() && !has(text[at])) at++;
    return at;
  }
  [[nodiscard]] constexpr bool occurs_in(std::string_view text) const {
    return find_in(text) < text.size();
  }

 private:
  std::array<bool, 256> members_{};
};

inline constexpr ByteSet control_set = ByteSet().with_range(0, 0x1f).with_range(0x7f, 0xff);
inline constexpr ByteSet fragment_set = control_set.with(" \"<>`");
inline constexpr ByteSet query_set = control_set.with(" \"#<>");
inline constexpr ByteSet special_query_set = query_set.with("'");
inline constexpr ByteSet path_set = query_set.with("?^`{}");
inline constexpr ByteSet userinfo_set = path_set.with("/:;=@[\\]|");
inline constexpr ByteSet form_set = userinfo_set.with("$%&+,!'()~");

void append_encoded(std::string& out, std::string_view text, const ByteSet& set);

// A "%" that two hexadecimal digits do not follow stands for itself.
void append_decoded(std::string& out, std::string_view text);

}  // namespace gyre::url
