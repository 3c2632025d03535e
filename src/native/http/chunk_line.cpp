// The framing of a chunked body. Extensions are checked and dropped.
#include <charconv>

#include "native/http/grammar.hpp"

namespace gyre::http {
namespace {

constexpr Fault bad_size(const char* reason) { return {"HPE_INVALID_CHUNK_SIZE", reason}; }
constexpr Fault strict(const char* reason) { return {"HPE_STRICT", reason}; }
constexpr Fault no_cr(const char* reason) { return {"HPE_CR_EXPECTED", reason}; }

bool at_end_of_extension(const Scanner& in) {
  return in.sees(';') || in.sees('\r') || (in.lenient() && in.sees('\n'));
}

bool quoted_value(Scanner& in) {
  while (!in.take('"')) {
    in.take('\\');
    if (!in.sees(Chars::value)) {
      return in.refuse(strict("Invalid character in chunk extensions quoted value"), true);
    }
    in.advance();
  }
  return at_end_of_extension(in) ||
         in.refuse(strict("Invalid character in chunk extensions quote value"));
}

bool extension(Scanner& in) {
  if (in.sees(' ') || in.sees('\r')) {
    return in.refuse(strict("Invalid character in chunk extensions"), true);
  }
  in.take_all(Chars::token);
  const bool has_value = in.take('=');
  if (has_value && in.take('"')) return quoted_value(in);
  in.take_all(Chars::token);
  if (at_end_of_extension(in)) return true;
  if (in.sees('\n')) {
    return in.refuse(no_cr(has_value ? "Missing expected CR after chunk extension value"
                                     : "Missing expected CR after chunk extension name"));
  }
  return in.refuse(strict(has_value ? "Invalid character in chunk extensions value"
                                    : "Invalid character in chunk extensions name"),
                   true);
}

}  // namespace

bool chunk_line(Scanner& in, std::uint64_t& size) {
  constexpr Fault stray = bad_size("Invalid character in chunk size");
  const std::string_view text = in.rest();
  std::uint64_t read = 0;
  auto [stop, error] = std::from_chars(text.begin(), text.end(), read, 16);
  in.advance(stop - text.begin());
  if (error == std::errc::invalid_argument) return in.refuse(stray);
  if (error != std::errc()) return in.refuse_at(in.position(), bad_size("Chunk size overflow"));
  if (in.lenient()) in.take_all(Chars::blank);
  if (in.sees(Chars::blank)) return in.refuse(stray, true);
  while (in.take(';')) {
    if (!extension(in)) return false;
  }
  if (!in.take_ending({stray, no_cr("Missing expected CR after chunk size"),
                       strict("Expected LF after chunk size")})) {
    return false;
  }
  size = read;
  return true;
}

bool chunk_ending(Scanner& in) {
  constexpr Fault stray = strict("Expected LF after chunk data");
  return in.take_ending({stray, no_cr("Missing expected CR after chunk data"), stray});
}

}  // namespace gyre::http
