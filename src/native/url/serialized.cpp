#include "native/url/serialized.hpp"

#include <charconv>

#include "native/url/percent.hpp"

namespace gyre::url {
namespace {

constexpr ByteSet ends_plain_host =
    ByteSet().with_range(0, 0x2c).with("/").with_range(0x3a, 0x60).with_range(0x7b, 0xff);
constexpr ByteSet ends_plain_path = path_set.with("%\\");

// Shortens `text` to start at its first member of `ends`, and returns what came before.
std::string_view take_before(std::string_view& text, const ByteSet& ends) {
  const std::string_view taken = text.substr(0, ends.find_in(text));
  text.remove_prefix(taken.size());
  return taken;
}

bool take(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

// Decimal, with no leading zero.
template <class Number>
std::optional<Number> take_number(std::string_view& text) {
  Number number = 0;
  const char* start = std::to_address(text.begin());
  const auto [stop, error] = std::from_chars(start, std::to_address(text.end()), number);
  text.remove_prefix(stop - start);
  if (error != std::errc() || (*start == '0' && stop - start > 1)) return {};
  return number;
}

bool is_plain_ipv4(std::string_view host) {
  for (int part = 0; part < 3; part++) {
    if (!take_number<std::uint8_t>(host) || !take(host, '.')) return false;
  }
  return take_number<std::uint8_t>(host) && host.empty();
}

// Only a last label that starts with a letter rules out an address in some other spelling.
bool is_plain_host(std::string_view host) {
  const std::string_view last = host.substr(host.rfind('.') + 1);
  return !last.empty() && (last[0] >= 'a' || is_plain_ipv4(host));
}

bool take_plain_port(std::string_view& text, std::uint16_t default_port) {
  return !take(text, ':') ||
         take_number<std::uint16_t>(text).value_or(default_port) != default_port;
}

}  // namespace

std::optional<Offsets> offsets_if_serialized(std::string_view text) {
  const bool secure = text.starts_with("https://");
  if (!secure && !text.starts_with("http://")) return {};
  std::string_view rest = text.substr(text.find(':') + std::string_view("://").size());
  auto here = [&] { return static_cast<std::uint32_t>(text.size() - rest.size()); };

  Offsets at{.scheme_end = here() - 2, .username_end = here(), .host_start = here()};
  if (!is_plain_host(take_before(rest, ends_plain_host))) return {};
  at.host_end = here();
  if (!take_plain_port(rest, secure ? 443 : 80)) return {};
  at.path_start = here();
  const std::string_view path = take_before(rest, ends_plain_path);
  if (!path.starts_with('/') || (path.contains('.') && path.contains("/."))) return {};
  at.query_start = here();
  if (rest.starts_with('?')) take_before(rest, special_query_set);
  at.fragment_start = here();
  if (rest.starts_with('#')) take_before(rest, fragment_set);
  return rest.empty() ? std::optional(at) : std::nullopt;
}

}  // namespace gyre::url
