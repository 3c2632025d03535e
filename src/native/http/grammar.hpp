// The lines of an HTTP/1 message (RFC 9112). Each rule changes its output only if it matches.
#pragma once

#include <span>

#include "native/http/scanner.hpp"

namespace gyre::http {

// Sorted.
std::span<const std::string_view> methods();

struct StartLine {
  std::uint16_t code = 0;  // A request's index in methods(), or a response's status.
  std::uint8_t major = 0;
  std::uint8_t minor = 9;
  // A request's target or a response's reason, as positions in the text.
  std::uint32_t subject_start = 0;
  std::uint32_t subject_end = 0;
};

// What the fields say about the framing and the connection. JavaScript reads the rest on demand.
struct Fields {
  enum class Coding : std::uint8_t { none, chunked, other };

  std::uint64_t length = 0;
  Coding coding = Coding::none;  // The last one.
  bool has_length = false;
  bool has_host = false;
  bool has_expect = false;
  bool has_upgrade = false;
  bool asks_close = false;
  bool asks_keep_alive = false;
  bool asks_upgrade = false;
  bool any = false;
};

bool request_line(Scanner& in, StartLine& line);
bool status_line(Scanner& in, StartLine& line);
bool field_line(Scanner& in, bool of_request, bool relaxed, Fields& fields);
bool blank_line(Scanner& in);
bool chunk_line(Scanner& in, std::uint64_t& size);
bool chunk_ending(Scanner& in);

}  // namespace gyre::http
