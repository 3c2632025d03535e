#include "doctor/text.hpp"

#include <array>
#include <cmath>
#include <cstdio>

namespace gyre {
namespace {

constexpr char32_t replacement_character = 0xfffd;

// Takes one character off the front of the text, or one byte if that is not UTF-8.
char32_t take_character(std::string_view& text) {
  const auto byte = [&text](std::size_t at) { return static_cast<unsigned char>(text[at]); };
  const std::size_t size = byte(0) < 0x80 ? 1 : byte(0) < 0xe0 ? 2 : byte(0) < 0xf0 ? 3 : 4;
  char32_t code = size == 1 ? byte(0) : byte(0) & (0x7fU >> size);
  bool valid = size == 1 || (byte(0) >= 0xc2 && byte(0) <= 0xf4 && size <= text.size());
  for (std::size_t at = 1; valid && at < size; ++at) {
    valid = (byte(at) & 0xc0U) == 0x80;
    code = code << 6U | (byte(at) & 0x3fU);
  }
  if (size == 3) valid = valid && code >= 0x800 && (code < 0xd800 || code > 0xdfff);
  if (size == 4) valid = valid && code >= 0x10000 && code <= 0x10ffff;
  text.remove_prefix(valid ? size : 1);
  return valid ? code : replacement_character;
}

bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

void append_escape(std::string& out, char32_t code, bool wide) {
  std::array<char, 12> escape{};
  std::snprintf(escape.data(), escape.size(), wide ? "\\u%04x" : "\\x%02x",
                static_cast<unsigned>(code));
  out += escape.data();
}

}  // namespace

std::string printable(std::string_view text, std::size_t longest) {
  std::string out;
  while (!text.empty() && out.size() < longest) {
    const std::string_view before = text;
    const char32_t code = take_character(text);
    if (is_control(code) || code == replacement_character) {
      append_escape(out, code, code > 0xff);
    } else {
      out.append(before, 0, before.size() - text.size());
    }
  }
  return text.empty() ? out : out + "…";
}

std::string json_string(std::string_view text) {
  std::string out = "\"";
  while (!text.empty()) {
    const std::string_view before = text;
    const char32_t code = take_character(text);
    // Without `<`, the result is safe inside a page's <script> too.
    if (is_control(code) || code == replacement_character || code == '<') {
      append_escape(out, code, true);
    } else {
      if (code == '"' || code == '\\') out += '\\';
      out.append(before, 0, before.size() - text.size());
    }
  }
  return out += '"';
}

std::string decimal(double number, int places) {
  std::string digits = std::to_string(std::llround(std::abs(number) * std::pow(10, places)));
  const auto fraction = static_cast<std::size_t>(places);
  if (digits.size() <= fraction) digits.insert(0, fraction + 1 - digits.size(), '0');
  if (places > 0) digits.insert(digits.size() - fraction, ".");
  return number < 0 ? "-" + digits : digits;
}

double milliseconds(Duration duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

std::string duration_text(Duration duration) {
  const double ms = milliseconds(duration);
  if (ms >= 999.5) return decimal(ms / 1000, ms < 99'950 ? 2 : 0) + " s";
  return decimal(ms, ms < 0.005 || ms >= 9.95 ? 0 : ms < 0.995 ? 2 : 1) + " ms";
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  const char* plural = noun.ends_with('s') ? "es" : "s";
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : plural);
}

}  // namespace gyre
