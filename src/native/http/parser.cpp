#include "native/http/parser.hpp"

#include <algorithm>

namespace gyre::http {
namespace {

using Kind = Event::Kind;
using Coding = Fields::Coding;

// What a line may hold that no limit counts.
constexpr std::size_t field_syntax = std::string_view(": \r\n").size();
constexpr std::size_t status_line_syntax = std::string_view("HTTP/1.1 200 \r\n").size();
constexpr std::size_t request_line_syntax = std::string_view("  HTTP/1.1\r\n").size();
constexpr std::size_t chunk_line_syntax = std::string_view("0;=\r\n").size();
// A part of a start line is given the most that any whole one gets, so that a split changes no
// verdict.
constexpr std::size_t most_syntax = std::string_view("UNSUBSCRIBE").size() + request_line_syntax;

}  // namespace

Event Parser::next(std::string_view& input) {
  for (;;) {
    switch (state_) {
      case State::between:
      case State::closed:
        input.remove_prefix(std::min(input.find_first_not_of("\r\n"), input.size()));
        if (input.empty()) return {};
        if (state_ == State::closed) {
          input.remove_prefix(1);
          return refuse({"HPE_CLOSED_CONNECTION", "Data after `Connection: close`"});
        }
        fields_ = {};
        state_ = State::start_line;
        break;
      case State::start_line:
      case State::headers:
      case State::chunk_line:
      case State::chunk_ending:
      case State::trailers:
        if (input.empty()) return {};
        if (const std::optional<Event> event = read_lines(input)) return *event;
        break;
      case State::sized_body: return remaining_ > 0 ? take_body(input) : end_message({});
      case State::chunk_data:
        if (remaining_ > 0) return take_body(input);
        state_ = State::chunk_ending;
        break;
      case State::endless_body: remaining_ = input.size(); return take_body(input);
      case State::unknown_body:
        return refuse({"HPE_INVALID_TRANSFER_ENCODING", "Request has invalid `Transfer-Encoding`"});
      case State::failed: return {Kind::fault};
    }
  }
}

Event Parser::finish() {
  if (state_ == State::endless_body) return end_message({});
  if (state_ == State::failed || !within_message()) return {};
  return refuse({"HPE_INVALID_EOF_STATE", "Invalid EOF state"});
}

void Parser::skip_body() {
  state_ = State::sized_body;
  remaining_ = 0;
  keeps_alive_ = persistent();
}

bool Parser::upgrades() const {
  if (options_.requests && methods()[start_.code] == "CONNECT") return true;
  return fields_.has_upgrade && fields_.asks_upgrade && (options_.requests || start_.code == 101);
}

std::optional<std::uint64_t> Parser::body_left() const {
  return state_ == State::sized_body ? std::optional(remaining_) : std::nullopt;
}

// A block that lies within the input is read in place. One that began earlier is continued a line
// at a time, so that what follows it is not copied.
std::optional<Event> Parser::read_lines(std::string_view& input) {
  const std::size_t earlier = holding_ ? held_.size() : 0;
  if (holding_) held_.append(input.substr(0, std::min(input.find('\n'), input.size()) + 1));
  const std::string_view text = holding_ ? held_ : input;

  Scanner in(text, accepted_, options_.lenient);
  const bool whole = read_block(in);
  if (!whole && !in.fault()) {
    if (!holding_) held_.assign(text);
    holding_ = true;
    input.remove_prefix(text.size() - earlier);
    return std::nullopt;
  }
  input.remove_prefix(std::max(in.position(), earlier) - earlier);
  holding_ = false;
  accepted_ = charged_ = 0;
  return whole ? end_block(text.substr(0, in.position())) : refuse(in.fault());
}

bool Parser::read_block(Scanner& in) {
  for (bool last = false; !last; accepted_ = in.position()) {
    const bool matched = read_line(in, last);
    if (in.fault()) return false;
    const std::size_t line_end = in.position() + (matched ? 0 : in.rest().size());
    if (!charge(in, line_end, matched) || !matched) return false;
    if (state_ == State::start_line) state_ = State::headers;
  }
  return true;
}

bool Parser::read_line(Scanner& in, bool& last) {
  if (state_ == State::start_line) {
    return options_.requests ? request_line(in, start_) : status_line(in, start_);
  }
  last = true;
  if (state_ == State::chunk_line) return chunk_line(in, remaining_);
  if (state_ == State::chunk_ending) return chunk_ending(in);
  if (in.sees('\r') || in.sees('\n')) return blank_line(in);
  last = false;
  return field_line(in, options_.requests, options_.relaxed, fields_);
}

bool Parser::charge(Scanner& in, std::size_t line_end, bool whole) {
  const std::size_t length = line_end - accepted_;
  const bool of_chunk = state_ == State::chunk_line;
  std::size_t syntax = of_chunk ? chunk_line_syntax : field_syntax;
  if (state_ == State::start_line && !whole) {
    syntax = most_syntax;
  } else if (state_ == State::start_line) {
    syntax = options_.requests ? methods()[start_.code].size() + request_line_syntax
                               : status_line_syntax;
  }
  // Even the shortest field counts, or a head could go on for ever.
  const std::size_t least = whole && length > 2 ? 1 : 0;
  const std::size_t total = charged_ + std::max(length - std::min(length, syntax), least);
  if (whole) charged_ = total;
  if (of_chunk) {
    return total <= chunk_line_limit ||
           in.refuse_at(line_end, {"HPE_CHUNK_EXTENSIONS_OVERFLOW", "Chunk extensions overflow"});
  }
  return total < options_.head_limit ||
         in.refuse_at(line_end, {"HPE_HEADER_OVERFLOW", "Header overflow"});
}

std::optional<Event> Parser::end_block(std::string_view text) {
  switch (state_) {
    case State::headers: choose_framing(); return Event{Kind::head, text};
    case State::trailers: return end_message(text);
    case State::chunk_line:
      state_ = remaining_ > 0 ? State::chunk_data : State::trailers;
      return std::nullopt;
    default: state_ = State::chunk_line; return std::nullopt;
  }
}

// RFC 9112, 6.3.
void Parser::choose_framing() {
  const int status = start_.code;
  const bool bodiless = options_.requests ? methods()[start_.code] == "CONNECT"
                                          : status / 100 == 1 || status == 204 || status == 304;
  if (bodiless) return skip_body();
  remaining_ = fields_.length;
  if (fields_.coding == Coding::chunked) {
    state_ = State::chunk_line;
  } else if (fields_.coding == Coding::other) {
    state_ = options_.requests && !options_.lenient ? State::unknown_body : State::endless_body;
  } else {
    state_ = options_.requests || fields_.has_length ? State::sized_body : State::endless_body;
  }
  keeps_alive_ = persistent() && (options_.requests || state_ != State::endless_body);
}

bool Parser::persistent() const {
  return start_.major > 0 && start_.minor > 0 ? !fields_.asks_close : fields_.asks_keep_alive;
}

Event Parser::take_body(std::string_view& input) {
  if (input.empty()) return {};
  const std::string_view piece = input.substr(0, std::min<std::uint64_t>(remaining_, input.size()));
  input.remove_prefix(piece.size());
  remaining_ -= piece.size();
  return {Kind::body, piece};
}

Event Parser::end_message(std::string_view trailers) {
  const bool interim = !options_.requests && start_.code / 100 == 1;
  state_ = keeps_alive_ || interim || options_.lenient ? State::between : State::closed;
  return {Kind::end, trailers};
}

Event Parser::refuse(Fault fault) {
  state_ = State::failed;
  fault_ = fault;
  return {Kind::fault};
}

}  // namespace gyre::http
