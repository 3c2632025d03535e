// Header and trailer fields, and the rules that leave no doubt where a message ends.
#include <algorithm>
#include <charconv>
#include <ranges>

#include "native/http/grammar.hpp"

namespace gyre::http {
namespace {

using Coding = Fields::Coding;

constexpr Fault bad_token(const char* reason) { return {"HPE_INVALID_HEADER_TOKEN", reason}; }
constexpr Fault bad_length(const char* reason) { return {"HPE_INVALID_CONTENT_LENGTH", reason}; }
constexpr Fault bad_coding(const char* reason) { return {"HPE_INVALID_TRANSFER_ENCODING", reason}; }

constexpr Scanner::Ending value_ending{
    .other = bad_token("Invalid header value char"),
    .bare_lf = {"HPE_CR_EXPECTED", "Missing expected CR after header value"},
    .bare_cr = {"HPE_LF_EXPECTED", "Missing expected LF after header value"},
    .past_lf = false};

constexpr Scanner::Ending empty_value_ending{.other = value_ending.other,
                                             .bare_lf = value_ending.other,
                                             .bare_cr = {"HPE_STRICT", "Expected LF after CR"}};

// Positions are in the scanner's text.
struct Line {
  std::string_view name;
  std::string_view value;
  std::size_t after_colon = 0;
  std::size_t value_start = 0;
};

bool spells(std::string_view text, std::string_view lower) {
  auto folded = [](char c) { return 'A' <= c && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; };
  return std::ranges::equal(text, lower, {}, folded);
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is(Chars::blank, text.front())) text.remove_prefix(1);
  while (!text.empty() && is(Chars::blank, text.back())) text.remove_suffix(1);
  return text;
}

auto items_of(std::string_view list) {
  return std::views::split(list, ',') |
         std::views::transform([](auto item) { return std::string_view(item); });
}

bool content_length(Scanner& in, const Line& line, Fields& fields) {
  if (fields.coding != Coding::none && !in.lenient()) {
    return in.refuse_at(line.after_colon,
                        bad_length("Content-Length can't be present with Transfer-Encoding"));
  }
  if (line.value.empty()) return in.refuse_at(in.position(), bad_length("Empty Content-Length"));
  if (fields.has_length) {
    return in.refuse_at(line.value_start,
                        {"HPE_UNEXPECTED_CONTENT_LENGTH", "Duplicate Content-Length"});
  }
  const char* digits = line.value.data();
  auto [stop, error] = std::from_chars(digits, digits + line.value.size(), fields.length);
  std::size_t used = stop - digits;
  if (error == std::errc::result_out_of_range) {
    return in.refuse_at(line.value_start + used, bad_length("Content-Length overflow"));
  }
  used = line.value.find_first_not_of(" \t", used);
  if (used != std::string_view::npos) {
    return in.refuse_at(line.value_start + used, bad_length("Invalid character in Content-Length"));
  }
  fields.has_length = true;
  return true;
}

bool transfer_encoding(Scanner& in, const Line& line, bool of_request, Fields& fields) {
  if (fields.has_length && !in.lenient()) {
    return in.refuse_at(line.after_colon,
                        bad_coding("Transfer-Encoding can't be present with Content-Length"));
  }
  if (line.value.empty()) return in.refuse_at(in.position(), bad_coding("Empty Transfer-Encoding"));
  for (std::string_view coding : items_of(line.value)) {
    if (fields.coding == Coding::chunked && of_request && !in.lenient()) {
      return in.refuse_at(line.value_start + (coding.data() - line.value.data()),
                          bad_coding("Invalid `Transfer-Encoding` header value"));
    }
    // Servers disagree on "chunked" followed by a tab, so it names no coding, as in Node.
    const bool chunked = spells(trimmed(coding), "chunked") && !coding.ends_with('\t');
    fields.coding = chunked ? Coding::chunked : Coding::other;
  }
  return true;
}

void connection(const Line& line, Fields& fields) {
  for (const std::string_view item : items_of(line.value)) {
    const std::string_view option = trimmed(item);
    fields.asks_keep_alive |= spells(option, "keep-alive");
    fields.asks_close |= spells(option, "close");
    fields.asks_upgrade |= spells(option, "upgrade");
  }
}

bool interpret(Scanner& in, const Line& line, bool of_request, Fields& fields) {
  const std::string_view name = line.name;
  fields.any = true;
  if (spells(name, "content-length")) return content_length(in, line, fields);
  if (spells(name, "transfer-encoding")) return transfer_encoding(in, line, of_request, fields);
  if (spells(name, "connection") || spells(name, "proxy-connection")) connection(line, fields);
  fields.has_host |= spells(name, "host");
  fields.has_expect |= spells(name, "expect");
  fields.has_upgrade |= spells(name, "upgrade") && !line.value.empty();
  return true;
}

// A line that begins with a blank continues the last one, which RFC 9112 has made obsolete.
bool folded_line(Scanner& in, const Fields& fields) {
  if (in.lenient()) {
    in.take_all(Chars::any_text);
    return in.take_ending(value_ending);
  }
  if (fields.any) return in.refuse(bad_token("Unexpected whitespace after header value"));
  return in.refuse({"HPE_UNEXPECTED_SPACE", "Unexpected space after start line"}, true);
}

}  // namespace

bool field_line(Scanner& in, bool of_request, bool relaxed, Fields& fields) {
  if (in.sees(Chars::blank)) return folded_line(in, fields);
  Line line{.name = in.take_all(Chars::token)};
  if (line.name.empty() || !in.take(':')) return in.refuse(bad_token("Invalid header token"));
  line.after_colon = in.position();
  in.take_all(Chars::blank);
  line.value_start = in.position();
  line.value = in.take_all(in.lenient() || relaxed ? Chars::any_text : Chars::value);
  if (relaxed && line.value.contains('\0')) {
    return in.refuse_at(line.value_start + line.value.find('\0'), value_ending.other);
  }
  return in.take_ending(line.value.empty() ? empty_value_ending : value_ending) &&
         interpret(in, line, of_request, fields);
}

bool blank_line(Scanner& in) {
  constexpr Fault stray = bad_token("Invalid header field char");
  return in.take_ending({stray, stray, {"HPE_STRICT", "Expected LF after headers"}});
}

}  // namespace gyre::http
