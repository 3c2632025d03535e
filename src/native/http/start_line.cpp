// The first line of a request or a response.
#include <algorithm>

#include "native/http/grammar.hpp"

namespace gyre::http {
namespace {

constexpr std::string_view method_names[] = {
    "ACL",       "BIND",      "CHECKOUT", "CONNECT",  "COPY",   "DELETE",     "GET",
    "HEAD",      "LINK",      "LOCK",     "M-SEARCH", "MERGE",  "MKACTIVITY", "MKCALENDAR",
    "MKCOL",     "MOVE",      "NOTIFY",   "OPTIONS",  "PATCH",  "POST",       "PROPFIND",
    "PROPPATCH", "PURGE",     "PUT",      "QUERY",    "REBIND", "REPORT",     "SEARCH",
    "SOURCE",    "SUBSCRIBE", "TRACE",    "UNBIND",   "UNLINK", "UNLOCK",     "UNSUBSCRIBE"};
static_assert(std::ranges::is_sorted(method_names));

// Node reads these before it refuses them, which shows in the offset of its error.
constexpr std::string_view rtsp_methods[] = {"ANNOUNCE", "DESCRIBE", "FLUSH", "PAUSE",   "PLAY",
                                             "RECORD",   "REDIRECT", "SETUP", "TEARDOWN"};

constexpr std::string_view http2_preface = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

constexpr Fault bad_method(const char* reason) { return {"HPE_INVALID_METHOD", reason}; }
constexpr Fault bad_url(const char* reason) { return {"HPE_INVALID_URL", reason}; }
constexpr Fault bad_version(const char* reason) { return {"HPE_INVALID_VERSION", reason}; }
constexpr Fault bad_status(const char* reason) { return {"HPE_INVALID_STATUS", reason}; }

std::size_t common_length(std::string_view a, std::string_view b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

bool refuse_method(Scanner& in) {
  std::size_t longest = common_length(in.rest(), http2_preface);
  if (longest == http2_preface.size()) {
    return in.refuse_at(in.position() + longest, {"HPE_PAUSED_H2_UPGRADE", "Pause on PRI/Upgrade"});
  }
  for (const auto names : {methods(), std::span<const std::string_view>(rtsp_methods)}) {
    for (const std::string_view name : names) {
      longest = std::max(longest, common_length(in.rest(), name));
    }
  }
  in.advance(longest);
  return in.refuse(bad_method("Invalid method encountered"));
}

// No method's name begins another's.
bool method(Scanner& in, std::uint16_t& index) {
  static constexpr auto get = std::ranges::find(method_names, "GET");
  const std::string_view text = in.rest();
  auto begins = [&](std::string_view name) { return text.starts_with(name); };
  const auto* found = begins("GET") ? get : std::ranges::find_if(method_names, begins);
  if (found == std::end(method_names)) return refuse_method(in);
  index = found - method_names;
  in.advance(found->size());
  return in.take(' ') || in.refuse(bad_method("Expected space after method"));
}

bool at_end_of_target(const Scanner& in) { return in.sees(' ') || in.sees('\r') || in.sees('\n'); }

bool authority(Scanner& in) {
  const std::size_t start = in.position();
  const std::string_view text = in.take_all(Chars::authority);
  const std::size_t second_at = text.find('@', text.find('@') + 1);
  if (second_at != std::string_view::npos) {
    return in.refuse_at(start + second_at + 1, bad_url("Double @ in url"));
  }
  return in.sees('/') || in.sees('?') || at_end_of_target(in) ||
         in.refuse(bad_url("Unexpected char in url server"));
}

bool scheme(Scanner& in) {
  if (in.take_all(Chars::letter).empty()) return in.refuse(bad_url("Unexpected start char in url"));
  if (in.take("://")) return true;
  if (at_end_of_target(in)) return in.refuse(bad_url("Invalid characters in url"), true);
  return in.refuse(bad_url("Unexpected char in url schema"));
}

bool target(Scanner& in, bool connects) {
  if (!in.sees('/') && !in.sees('*') && !((connects || scheme(in)) && authority(in))) return false;
  const std::string_view path = in.take_all(Chars::visible);
  if (at_end_of_target(in)) return true;
  if (in.sees('\t') || in.sees('\f')) return in.refuse(bad_url("Invalid characters in url"), true);
  if (path.contains('#')) return in.refuse(bad_url("Invalid char in url fragment start"));
  return in.refuse(
      bad_url(path.contains('?') ? "Invalid char in url query" : "Invalid char in url path"));
}

bool digit(Scanner& in, std::uint8_t& value, Fault otherwise) {
  if (!in.sees(Chars::digit)) return in.refuse(otherwise);
  value = in.rest().front() - '0';
  in.advance();
  return true;
}

bool version(Scanner& in, StartLine& line) {
  const std::string_view protocol = in.sees('R') ? "RTSP/" : in.sees('I') ? "ICE/" : "HTTP/";
  if (!in.take(protocol)) {
    return in.refuse({"HPE_INVALID_CONSTANT", "Expected HTTP/, RTSP/ or ICE/"});
  }
  if (!digit(in, line.major, bad_version("Invalid major version"))) return false;
  if (!in.take('.')) return in.refuse(bad_version("Expected dot"));
  if (!digit(in, line.minor, bad_version("Invalid minor version"))) return false;
  const int tenths = line.major * 10 + line.minor;
  return tenths == 11 || tenths == 10 || tenths == 9 || tenths == 20 || in.lenient() ||
         in.refuse_at(in.position(), bad_version("Invalid HTTP version"));
}

}  // namespace

std::span<const std::string_view> methods() { return method_names; }

bool request_line(Scanner& in, StartLine& line) {
  constexpr const char* no_crlf = "Expected CRLF after version";
  StartLine read;
  if (!method(in, read.code)) return false;
  while (in.take(' ')) {
  }
  read.subject_start = in.position();
  if (!target(in, method_names[read.code] == "CONNECT")) return false;
  read.subject_end = in.position();
  if (in.sees(' ')) {  // HTTP/0.9 has no version.
    while (in.take(' ')) {
    }
    if (!version(in, read)) return false;
  }
  if (!in.take_ending({bad_version(no_crlf), bad_version(no_crlf), {"HPE_STRICT", no_crlf}})) {
    return false;
  }
  line = read;
  return true;
}

bool status_line(Scanner& in, StartLine& line) {
  StartLine read;
  if (!version(in, read)) return false;
  if (!in.take(' ')) return in.refuse(bad_version("Expected space after version"));
  for (int place = 0; place < 3; place++) {
    std::uint8_t value = 0;
    if (!digit(in, value, bad_status("Invalid status code"))) return false;
    read.code = read.code * 10 + value;
  }
  const bool has_reason = in.take(' ');
  read.subject_start = in.position();
  if (has_reason) in.take_all(Chars::any_text);
  read.subject_end = in.position();
  constexpr Fault stray = bad_status("Invalid response status");
  constexpr Fault no_cr{"HPE_CR_EXPECTED", "Missing expected CR after response line"};
  if (!in.take_ending(
          {stray, has_reason ? no_cr : stray, {"HPE_STRICT", "Expected LF after CR"}})) {
    return false;
  }
  line = read;
  return true;
}

}  // namespace gyre::http
