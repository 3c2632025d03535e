#include "native/url/host.hpp"

#include <unicode/uidna.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <span>

#include "native/url/percent.hpp"

namespace gyre::url {
namespace {

constexpr ByteSet not_in_hosts = ByteSet().with_range(0, 0).with("\t\n\r #/:<>?@[\\]^|");
constexpr ByteSet not_in_domains = not_in_hosts.with_range(0, 0x1f).with("%\x7f");
constexpr ByteSet beyond_ascii = ByteSet().with_range(0x80, 0xff);
constexpr ByteSet needs_decoding = beyond_ascii.with("%");

// DNS allows 253 bytes. This only keeps ICU's 32-bit lengths, and its time, within bounds.
constexpr std::size_t max_international_domain = 64 * 1024;

// Takes the text up to the next separator, and the separator.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

// A number that is too large saturates, since it is a number all the same.
std::optional<std::uint64_t> whole_number(std::string_view digits, int base) {
  std::uint64_t value = UINT64_MAX;
  const char* start = std::to_address(digits.begin());
  const char* end = start + digits.size();
  if (digits.empty() || std::from_chars(start, end, value, base).ptr != end) return {};
  return value;
}

void append_number(std::string& out, std::uint32_t value, int base) {
  char digits[10];
  out.append(digits, std::to_chars(digits, std::end(digits), value, base).ptr);
}

std::optional<std::uint64_t> ipv4_number(std::string_view part) {
  if (part == "0x") return 0;
  if (part.starts_with("0x")) return whole_number(part.substr(2), 16);
  return whole_number(part, part.starts_with('0') ? 8 : 10);
}

bool ends_in_number(std::string_view domain) {
  const std::string_view last = domain.substr(domain.rfind('.') + 1);
  if (last.empty() || !is_digit(last[0])) return false;
  return std::ranges::all_of(last, is_digit) || ipv4_number(last).has_value();
}

// The last part stands for all the bytes that remain.
std::optional<std::uint32_t> parse_ipv4(std::string_view text) {
  std::uint64_t address = 0;
  for (int bits_left = 32; bits_left > 0; bits_left -= 8) {
    const bool last = !text.contains('.');
    const auto part = ipv4_number(take_until(text, '.'));
    if (!part || *part >> (last ? bits_left : 8) != 0) break;
    if (last) return address | *part;
    address |= *part << (bits_left - 8);
  }
  return {};
}

// Within an IPv6 address there must be four parts, in plain decimal.
std::optional<std::uint32_t> parse_dotted_quad(std::string_view text) {
  if (std::ranges::count(text, '.') != 3) return {};
  std::uint32_t address = 0;
  for (int i = 0; i < 4; i++) {
    const std::string_view digits = take_until(text, '.');
    const auto part = whole_number(digits, 10);
    if (!part || *part > 255 || (digits.size() > 1 && digits[0] == '0')) return {};
    address = address << 8 | *part;
  }
  return address;
}

using Groups = std::array<std::uint16_t, 8>;

// Reads one side of a "::", and returns how many groups it has.
std::optional<std::size_t> parse_groups(std::string_view text, bool ends_address, Groups& groups) {
  if (text.ends_with(':')) return {};
  std::size_t count = 0;
  while (!text.empty()) {
    const std::string_view digits = take_until(text, ':');
    if (ends_address && text.empty() && digits.contains('.')) {
      const auto quad = parse_dotted_quad(digits);
      if (!quad || count + 2 > groups.size()) return {};
      groups[count++] = *quad >> 16;
      groups[count++] = *quad & 0xffff;
    } else {
      const auto group = whole_number(digits, 16);
      if (!group || digits.size() > 4 || count == groups.size()) return {};
      groups[count++] = *group;
    }
  }
  return count;
}

std::optional<Groups> parse_ipv6(std::string_view text) {
  Groups groups{};
  const std::size_t gap = text.find("::");
  const auto before = parse_groups(text.substr(0, gap), gap == std::string_view::npos, groups);
  if (gap == std::string_view::npos)
    return before == groups.size() ? std::optional(groups) : std::nullopt;
  Groups tail{};
  const auto after = parse_groups(text.substr(gap + 2), true, tail);
  if (!before || !after || *before + *after >= groups.size()) return {};
  std::copy_n(tail.begin(), *after, groups.end() - *after);
  return groups;
}

// The first of the longest runs of two or more zeros is left out.
void append_ipv6(std::string& out, const Groups& groups) {
  std::size_t gap = groups.size();
  std::size_t gap_size = 1;
  for (std::size_t i = 0, run = 0; i < groups.size(); i++) {
    run = groups[i] == 0 ? run + 1 : 0;
    if (run > gap_size) {
      gap_size = run;
      gap = i + 1 - run;
    }
  }
  out += '[';
  for (std::size_t i = 0; i < groups.size(); i++) {
    if (i == gap) {
      out += i == 0 ? "::" : ":";
      i += gap_size - 1;
    } else {
      append_number(out, groups[i], 16);
      if (i + 1 < groups.size()) out += ':';
    }
  }
  out += ']';
}

std::string convert_domain(std::string_view domain, decltype(uidna_nameToASCII_UTF8)* convert) {
  // Immutable, so every thread may share it.
  static const UIDNA* const idna = [] {
    UErrorCode status = U_ZERO_ERROR;
    return uidna_openUTS46(UIDNA_CHECK_BIDI | UIDNA_CHECK_CONTEXTJ |
                               UIDNA_NONTRANSITIONAL_TO_ASCII | UIDNA_NONTRANSITIONAL_TO_UNICODE,
                           &status);
  }();
  // ICU cannot be told to skip the checks of hyphens and lengths.
  constexpr std::uint32_t excused = UIDNA_ERROR_EMPTY_LABEL | UIDNA_ERROR_LABEL_TOO_LONG |
                                    UIDNA_ERROR_DOMAIN_NAME_TOO_LONG | UIDNA_ERROR_LEADING_HYPHEN |
                                    UIDNA_ERROR_TRAILING_HYPHEN | UIDNA_ERROR_HYPHEN_3_4;
  if (idna == nullptr || domain.size() > max_international_domain) return {};
  for (std::string out(256, 0);;) {
    UErrorCode status = U_ZERO_ERROR;
    UIDNAInfo info = UIDNA_INFO_INITIALIZER;
    out.resize(convert(idna, domain.data(), static_cast<std::int32_t>(domain.size()), out.data(),
                       static_cast<std::int32_t>(out.size()), &info, &status));
    if (status == U_BUFFER_OVERFLOW_ERROR) continue;
    return U_SUCCESS(status) && (info.errors & ~excused) == 0 ? out : std::string();
  }
}

void assign_lowered(std::string& out, std::string_view text) {
  out.assign(text);
  for (char& c : out) c = to_lower(c);
}

bool parse_domain(std::string_view text, std::string& out) {
  if (needs_decoding.occurs_in(text)) {
    std::string decoded;
    append_decoded(decoded, text);
    out = domain_to_ascii(decoded);
  } else {
    assign_lowered(out, text);
  }
  if (out.empty() || not_in_domains.occurs_in(out)) return false;

  std::string_view labels = out;
  if (labels.ends_with('.')) labels.remove_suffix(1);
  if (!ends_in_number(labels)) return true;
  const auto address = parse_ipv4(labels);
  if (!address) return false;
  out.clear();
  for (int shift = 24; shift >= 0; shift -= 8) {
    append_number(out, *address >> shift & 0xff, 10);
    if (shift > 0) out += '.';
  }
  return true;
}

}  // namespace

std::string domain_to_ascii(std::string_view domain) {
  if (beyond_ascii.occurs_in(domain)) return convert_domain(domain, uidna_nameToASCII_UTF8);
  std::string lowered;
  assign_lowered(lowered, domain);
  return lowered;
}

std::string domain_to_unicode(std::string_view domain) {
  return convert_domain(domain, uidna_nameToUnicodeUTF8);
}

bool parse_host(std::string_view text, bool special, std::string& out) {
  out.clear();
  if (text.starts_with('[')) {
    const auto groups = parse_ipv6(text.substr(1, text.size() - 2));
    if (!text.ends_with(']') || !groups) return false;
    append_ipv6(out, *groups);
    return true;
  }
  if (special) return parse_domain(text, out);
  append_encoded(out, text, control_set);
  return !not_in_hosts.occurs_in(text);
}

}  // namespace gyre::url
