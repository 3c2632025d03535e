// The WHATWG URL standard: parsing, changing and serialising. Text is UTF-8, and nothing here knows
// of JavaScript.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gyre::url {

// In the order of lib/web/url.ts.
enum class Part : std::uint8_t {
  protocol,
  username,
  password,
  host,
  hostname,
  port,
  pathname,
  search,
  hash,
};

// Where the parts lie in a serialised URL. A part that is absent is empty.
//
//   https://user:password@example.com:8080/path?query#fragment
//         ^      ^        ^          ^    ^    ^     ^
struct Offsets {
  std::uint32_t scheme_end;
  std::uint32_t username_end;
  std::uint32_t host_start;
  std::uint32_t host_end;
  std::uint32_t path_start;
  std::uint32_t query_start;
  std::uint32_t fragment_start;

  bool operator==(const Offsets&) const = default;
};

// Each part is held as it is serialised. One Url that parses many inputs stops allocating.
class Url {
 public:
  // After a failure the Url is good only for parsing again. `base` may not be this one.
  [[nodiscard]] bool parse(std::string_view input, const Url* base = nullptr);

  // As the setter of that name does: a value that does not fit is ignored.
  void set(Part part, std::string_view value);

  Offsets serialize(std::string& href) const;

 private:
  enum class Kind : std::uint8_t { other, network, file };

  [[nodiscard]] bool special() const { return kind_ != Kind::other; }
  [[nodiscard]] bool is_slash(char c) const { return c == '/' || (c == '\\' && special()); }
  [[nodiscard]] std::size_t find_slash(std::string_view text) const;
  [[nodiscard]] bool may_have_credentials() const { return !host_.empty() && kind_ != Kind::file; }
  bool take_slash(std::string_view& text) const;

  void clear();
  void assign_scheme(std::string_view scheme);
  void assign_query(std::string_view query);
  void assign_fragment(std::string_view fragment);
  bool assign_host(std::string_view text);
  bool assign_port(std::string_view digits);
  void inherit_authority(const Url& base);

  bool parse_after_scheme(std::string_view text, const Url* base);
  bool parse_relative(std::string_view text, const Url& base);
  bool parse_file(std::string_view text, const Url* base);
  bool parse_authority(std::string_view text);
  void parse_whole_path(std::string_view text);
  void append_segments(std::string_view text);
  void shorten_path();

  void set_protocol(std::string_view value);
  void set_host(std::string_view value, bool with_port);
  void set_port(std::string_view value);

  Kind kind_ = Kind::other;
  bool has_host_ = false;
  bool opaque_path_ = false;
  std::uint16_t default_port_ = 0;
  std::string scheme_;
  std::string username_;
  std::string password_;
  std::string host_;
  std::string port_;
  std::string path_;
  std::string query_;     // With its "?", so that an empty query differs from none.
  std::string fragment_;  // Likewise.
};

}  // namespace gyre::url
