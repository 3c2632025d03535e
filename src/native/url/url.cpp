// The standard describes a machine that takes one character at a time. Every state of it stops at
// "#" and "?", so this cuts those parts off first, and then takes whole components at once.
#include "native/url/url.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "native/url/host.hpp"
#include "native/url/percent.hpp"

namespace gyre::url {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr ByteSet slashes = ByteSet().with("/\\");

constexpr std::pair<std::string_view, std::uint16_t> network_schemes[] = {
    {"http", 80}, {"https", 443}, {"ws", 80}, {"wss", 443}, {"ftp", 21}};

std::string_view trimmed(std::string_view text) {
  auto is_blank = [](char c) { return static_cast<std::uint8_t>(c) <= ' '; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view without_breaks(std::string_view text, std::string& storage) {
  if (!text.contains('\t') && !text.contains('\n') && !text.contains('\r')) return text;
  storage = text;
  std::erase_if(storage, [](char c) { return c == '\t' || c == '\n' || c == '\r'; });
  return storage;
}

// Shortens `text` to what precedes `at`, and returns what follows it.
std::optional<std::string_view> cut(std::string_view& text, std::size_t at) {
  if (at >= text.size()) return {};
  const std::string_view rest = text.substr(at + 1);
  text = text.substr(0, at);
  return rest;
}

// The length of the scheme that the text starts with, or zero. A colon may or may not follow.
std::size_t scheme_length(std::string_view text) {
  if (text.empty() || !is_letter(text[0])) return 0;
  auto fits = [](char c) {
    return is_letter(c) || is_digit(c) || c == '+' || c == '-' || c == '.';
  };
  return std::ranges::find_if_not(text, fits) - text.begin();
}

// The first colon outside brackets.
std::size_t find_port_colon(std::string_view text) {
  bool bracketed = false;
  for (std::size_t at = 0; at < text.size(); at++) {
    if (text[at] == ':' && !bracketed) return at;
    if (text[at] == '[' || text[at] == ']') bracketed = text[at] == '[';
  }
  return npos;
}

bool is_drive(std::string_view text) {
  return text.size() == 2 && is_letter(text[0]) && (text[1] == ':' || text[1] == '|');
}

bool starts_with_drive(std::string_view text) {
  return is_drive(text.substr(0, 2)) && (text.size() == 2 || slashes.has(text[2]));
}

// "/C:" if a serialised path starts with such a segment.
std::string_view drive_of(std::string_view path) {
  const bool found = path.size() >= 3 && starts_with_drive(path.substr(1)) && path[2] == ':';
  return path.substr(0, found ? 3 : 0);
}

// How many dots a segment is made of, however they are spelled, or zero if it has anything else.
int dots_in(std::string_view segment) {
  int dots = 0;
  for (; !segment.empty() && dots < 2; dots++) {
    const bool escaped = segment.starts_with("%2e") || segment.starts_with("%2E");
    if (!escaped && segment[0] != '.') return 0;
    segment.remove_prefix(escaped ? 3 : 1);
  }
  return segment.empty() ? dots : 0;
}

}  // namespace

std::size_t Url::find_slash(std::string_view text) const {
  return special() ? slashes.find_in(text) : std::min(text.find('/'), text.size());
}

bool Url::take_slash(std::string_view& text) const {
  if (text.empty() || !is_slash(text[0])) return false;
  text.remove_prefix(1);
  return true;
}

void Url::clear() {
  has_host_ = opaque_path_ = false;
  for (auto* part : {&username_, &password_, &host_, &port_, &path_, &query_, &fragment_}) {
    part->clear();
  }
}

void Url::assign_scheme(std::string_view scheme) {
  scheme_ = scheme;
  for (char& c : scheme_) c = to_lower(c);
  kind_ = scheme_ == "file" ? Kind::file : Kind::other;
  for (const auto& [name, port] : network_schemes) {
    if (scheme_ != name) continue;
    kind_ = Kind::network;
    default_port_ = port;
  }
}

void Url::assign_query(std::string_view query) {
  query_ = '?';
  append_encoded(query_, query, special() ? special_query_set : query_set);
}

void Url::assign_fragment(std::string_view fragment) {
  fragment_ = '#';
  append_encoded(fragment_, fragment, fragment_set);
}

bool Url::assign_host(std::string_view text) {
  has_host_ = true;
  if (kind_ != Kind::file) return parse_host(text, special(), host_);
  if (!text.empty() && !parse_host(text, true, host_)) return false;
  if (text.empty() || host_ == "localhost") host_.clear();
  return true;
}

// Leaves the port as it was on failure.
bool Url::assign_port(std::string_view digits) {
  if (digits.empty()) return true;
  std::uint16_t port = 0;
  const char* end = std::to_address(digits.end());
  const auto [stop, error] = std::from_chars(std::to_address(digits.begin()), end, port);
  if (error != std::errc() || stop != end) return false;
  port_ = kind_ == Kind::network && port == default_port_ ? std::string() : std::to_string(port);
  return true;
}

void Url::inherit_authority(const Url& base) {
  has_host_ = base.has_host_;
  username_ = base.username_;
  password_ = base.password_;
  host_ = base.host_;
  port_ = base.port_;
}

bool Url::parse(std::string_view input, const Url* base) {
  std::string storage;
  std::string_view text = without_breaks(trimmed(input), storage);
  const auto fragment = cut(text, text.find('#'));
  const auto query = cut(text, text.find('?'));
  clear();

  if (const std::size_t length = scheme_length(text); length > 0 && text.substr(length, 1) == ":") {
    assign_scheme(text.substr(0, length));
    if (base != nullptr && (!special() || base->scheme_ != scheme_)) base = nullptr;
    if (!parse_after_scheme(text.substr(length + 1), base)) return false;
  } else if (base == nullptr) {
    return false;
  } else if (base->opaque_path_) {
    if (!text.empty() || query || !fragment) return false;
    *this = *base;
  } else {
    assign_scheme(base->scheme_);
    if (!(kind_ == Kind::file ? parse_file(text, base) : parse_relative(text, *base))) return false;
  }

  // Otherwise the space would be trimmed, were the query and fragment ever removed.
  if (opaque_path_ && path_.ends_with(' ')) path_.replace(path_.size() - 1, 1, "%20");
  if (query) assign_query(*query);
  if (fragment) assign_fragment(*fragment);
  return true;
}

// A base is given only if it has the same special scheme.
bool Url::parse_after_scheme(std::string_view text, const Url* base) {
  if (kind_ == Kind::file) return parse_file(text, base);
  if (base != nullptr) return parse_relative(text, *base);
  if (special()) return parse_authority(text);
  if (text.starts_with("//")) return parse_authority(text.substr(2));
  opaque_path_ = !text.starts_with('/');
  if (opaque_path_) {
    append_encoded(path_, text, control_set);
  } else {
    parse_whole_path(text);
  }
  return true;
}

bool Url::parse_relative(std::string_view text, const Url& base) {
  const bool rooted = take_slash(text);
  if (rooted && take_slash(text)) return parse_authority(text);
  inherit_authority(base);
  if (!rooted) {
    path_ = base.path_;
    if (text.empty()) {
      query_ = base.query_;
      return true;
    }
    shorten_path();
  }
  append_segments(text);
  return true;
}

bool Url::parse_file(std::string_view text, const Url* base) {
  has_host_ = true;
  const bool rooted = take_slash(text);
  if (rooted && take_slash(text)) {
    if (const std::string_view host = text.substr(0, find_slash(text)); !is_drive(host)) {
      parse_whole_path(text.substr(host.size()));
      return assign_host(host);
    }
  } else if (base != nullptr) {
    if (!rooted && !starts_with_drive(text)) return parse_relative(text, *base);
    host_ = base->host_;
    if (!starts_with_drive(text)) path_ = drive_of(base->path_);
  }
  append_segments(text);
  return true;
}

bool Url::parse_authority(std::string_view text) {
  while (special() && take_slash(text)) {
  }
  std::string_view host = text.substr(0, find_slash(text));
  const std::string_view path = text.substr(host.size());
  const bool has_credentials = host.contains('@');
  if (has_credentials) {
    std::string_view username = host;
    host = *cut(username, username.rfind('@'));
    append_encoded(password_, cut(username, username.find(':')).value_or(""), userinfo_set);
    append_encoded(username_, username, userinfo_set);
  }
  const auto port = cut(host, find_port_colon(host));
  if (host.empty() && (has_credentials || port)) return false;
  if (!assign_host(host) || !assign_port(port.value_or(""))) return false;
  parse_whole_path(path);
  return true;
}

void Url::parse_whole_path(std::string_view text) {
  if (take_slash(text) || !text.empty() || special() || !has_host_) append_segments(text);
}

void Url::append_segments(std::string_view text) {
  // Most paths are in their final form already.
  static constexpr ByteSet needs_care = path_set.with("%\\|");
  if (!needs_care.occurs_in(text) && !text.starts_with('.') && !text.contains("/.")) {
    path_.append(1, '/').append(text);
    return;
  }
  for (std::optional rest = text; rest;) {
    std::string_view segment = *rest;
    rest = cut(segment, find_slash(segment));
    if (const int dots = dots_in(segment); dots > 0) {
      if (dots == 2) shorten_path();
      if (!rest) path_ += '/';
    } else if (kind_ == Kind::file && path_.empty() && is_drive(segment)) {
      path_ = {'/', segment[0], ':'};
    } else {
      path_ += '/';
      append_encoded(path_, segment, path_set);
    }
  }
}

void Url::shorten_path() {
  if (path_.empty() || (kind_ == Kind::file && drive_of(path_) == path_)) return;
  path_.resize(path_.rfind('/'));
}

void Url::set_protocol(std::string_view value) {
  const std::string_view scheme = value.substr(0, value.find(':'));
  if (scheme.empty() || scheme_length(scheme) != scheme.size()) return;
  Url next = *this;
  next.assign_scheme(scheme);
  const bool unfit_for_file = !username_.empty() || !password_.empty() || !port_.empty();
  if (next.special() != special() || (next.kind_ == Kind::file && unfit_for_file)) return;
  if (kind_ == Kind::file && host_.empty()) return;
  next.assign_port(port_);
  *this = std::move(next);
}

void Url::set_host(std::string_view value, bool with_port) {
  if (opaque_path_) return;
  std::string_view host = value.substr(0, std::min(find_slash(value), value.find_first_of("?#")));
  const auto port = cut(host, kind_ == Kind::file ? npos : find_port_colon(host));
  if (port && (!with_port || host.empty())) return;
  if (host.empty() && !(username_.empty() && password_.empty() && port_.empty())) return;
  Url next = *this;
  if (!next.assign_host(host)) return;
  *this = std::move(next);
  if (port) set_port(*port);
}

void Url::set_port(std::string_view value) {
  assign_port(value.substr(0, std::ranges::find_if_not(value, is_digit) - value.begin()));
}

void Url::set(Part part, std::string_view value) {
  std::string storage;
  auto unbroken = [&](char marker = 0) {
    return without_breaks(value.substr(marker != 0 && value.starts_with(marker) ? 1 : 0), storage);
  };
  switch (part) {
    case Part::protocol: return set_protocol(unbroken());
    case Part::username:
    case Part::password: {
      if (!may_have_credentials()) return;
      std::string& credential = part == Part::username ? username_ : password_;
      credential.clear();
      return append_encoded(credential, value, userinfo_set);
    }
    case Part::host:
    case Part::hostname: return set_host(unbroken(), part == Part::host);
    case Part::port:
      if (!may_have_credentials()) return;
      return value.empty() ? port_.clear() : set_port(unbroken());
    case Part::pathname:
      if (opaque_path_) return;
      path_.clear();
      return parse_whole_path(unbroken());
    case Part::search: return value.empty() ? query_.clear() : assign_query(unbroken('?'));
    case Part::hash: return value.empty() ? fragment_.clear() : assign_fragment(unbroken('#'));
  }
}

Offsets Url::serialize(std::string& href) const {
  std::size_t size = std::string_view("://:@:").size();
  for (const auto* part :
       {&scheme_, &username_, &password_, &host_, &port_, &path_, &query_, &fragment_}) {
    size += part->size();
  }
  Offsets at{};
  href.resize_and_overwrite(size, [&](char* start, std::size_t) {
    char* out = start;
    auto put = [&](std::string_view text) {
      out = std::ranges::copy(text, out).out;
      return static_cast<std::uint32_t>(out - start);
    };
    put(scheme_);
    at.scheme_end = put(":");
    if (has_host_) put("//");
    at.username_end = put(username_);
    if (!password_.empty()) {
      put(":");
      put(password_);
    }
    at.host_start = put(username_.empty() && password_.empty() ? "" : "@");
    at.host_end = put(host_);
    if (!port_.empty()) put(":");
    // Without this, an empty first segment would read as the start of a host.
    if (!has_host_ && path_.starts_with("//")) put("/.");
    at.path_start = put(port_);
    at.query_start = put(path_);
    at.fragment_start = put(query_);
    return put(fragment_);
  });
  return at;
}

}  // namespace gyre::url
