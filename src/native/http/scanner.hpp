// Reads one line of HTTP/1 syntax, which may not all have arrived.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gyre::http {

// Why a message was refused, in Node's words.
struct Fault {
  const char* code = nullptr;
  const char* reason = nullptr;

  explicit operator bool() const { return code != nullptr; }
};

enum class Chars : std::uint8_t {
  token = 1U << 0U,      // RFC 9110, 5.6.2.
  value = 1U << 1U,      // Of a field.
  any_text = 1U << 2U,   // All but CR and LF.
  visible = 1U << 3U,    // Of a request's target.
  authority = 1U << 4U,  // RFC 3986, 3.2.
  letter = 1U << 5U,
  blank = 1U << 6U,
  digit = 1U << 7U,
};

inline constexpr std::array<std::uint8_t, 256> char_classes = [] {
  std::array<std::uint8_t, 256> table{};
  for (int c = 0; c < 256; c++) {
    auto among = [c](std::string_view set) { return set.contains(static_cast<char>(c)); };
    auto mark = [&](Chars chars, bool member) { table[c] |= member ? static_cast<int>(chars) : 0; };
    const bool letter = ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z');
    const bool digit = '0' <= c && c <= '9';
    mark(Chars::token, letter || digit || among("!#$%&'*+-.^_`|~"));
    mark(Chars::value, c == '\t' || (c >= ' ' && c != 0x7f));
    mark(Chars::any_text, !among("\r\n"));
    mark(Chars::visible, ' ' < c && c < 0x7f);
    mark(Chars::authority, letter || digit || among("-._~!$&'()*+,;=:%[]@"));
    mark(Chars::letter, letter);
    mark(Chars::blank, among(" \t"));
    mark(Chars::digit, digit);
  }
  return table;
}();

constexpr bool is(Chars chars, char c) {
  return (char_classes[static_cast<std::uint8_t>(c)] & static_cast<std::uint8_t>(chars)) != 0;
}

// A rule of the grammar is a function that returns false unless it matched. It has then either set
// fault() or run out of text, so no rule needs to ask whether more may come.
class Scanner {
 public:
  Scanner(std::string_view text, std::size_t position, bool lenient)
      : text_(text), at_(position), lenient_(lenient) {}

  [[nodiscard]] std::size_t position() const { return at_; }
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
  [[nodiscard]] bool exhausted() const { return at_ == text_.size(); }
  [[nodiscard]] bool lenient() const { return lenient_; }
  [[nodiscard]] Fault fault() const { return fault_; }

  [[nodiscard]] bool sees(char c) const { return !exhausted() && text_[at_] == c; }
  [[nodiscard]] bool sees(Chars chars) const { return !exhausted() && is(chars, text_[at_]); }

  void advance(std::size_t count = 1) { at_ += count; }

  bool take(char c) {
    if (!sees(c)) return false;
    at_++;
    return true;
  }

  // Stops at the first character that differs.
  bool take(std::string_view word) {
    for (const char c : word) {
      if (!take(c)) return false;
    }
    return true;
  }

  std::string_view take_all(Chars chars) {
    const std::size_t start = at_;
    std::size_t end = start;
    while (end < text_.size() && is(chars, text_[end])) end++;
    at_ = end;
    return {text_.data() + start, end - start};
  }

  // Blames the next character, if there is one yet. Node's offset for some faults is past it.
  bool refuse(Fault fault, bool past = false) {
    return !exhausted() && refuse_at(at_ + (past ? 1 : 0), fault);
  }

  bool refuse_at(std::size_t position, Fault fault) {
    at_ = position;
    fault_ = fault;
    return false;
  }

  // How a line may fail to end in CRLF. A lenient scanner takes a bare LF.
  struct Ending {
    Fault other;
    Fault bare_lf;
    Fault bare_cr;
    bool past_lf = true;
  };

  bool take_ending(const Ending& faults) {
    if (take('\r')) return take('\n') || refuse(faults.bare_cr);
    if (!sees('\n')) return refuse(faults.other);
    return (lenient_ && take('\n')) || refuse(faults.bare_lf, faults.past_lf);
  }

 private:
  std::string_view text_;
  std::size_t at_;
  bool lenient_;
  Fault fault_;
};

}  // namespace gyre::http
