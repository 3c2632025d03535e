// An incremental HTTP/1 parser that its caller pulls events from. It knows nothing of JavaScript.
// It copies only a head or a line that is split between inputs, and never a body.
#pragma once

#include <optional>
#include <string>

#include "native/http/grammar.hpp"

namespace gyre::http {

struct ParserOptions {
  bool requests = true;
  bool lenient = false;  // Node's insecureHTTPParser.
  bool relaxed = false;  // A field's value may have any control character but NUL, CR and LF.
  // What the target or reason and the fields' names and values must stay under, together. The
  // trailers have as much again.
  std::size_t head_limit = std::size_t{16} * 1024;
};

struct Event {
  enum class Kind : std::uint8_t {
    starved,  // The input is used up.
    head,     // The text is all of it, as it was sent.
    body,     // The text is a piece of the input.
    end,      // The text is the trailer lines and the blank one, if the body was chunked.
    fault,    // The input now begins where it went wrong. Every later event is the same.
  };
  Kind kind = Kind::starved;
  std::string_view text;  // Valid until the next call.
};

class Parser {
 public:
  static constexpr std::size_t chunk_line_limit = std::size_t{16} * 1024;

  explicit Parser(ParserOptions options) : options_(options) {}

  // Consumes the input up to the next event. Call it until it is starved, even with no input left.
  Event next(std::string_view& input);
  // At the end of all input: `end` if that ends a body, `fault` if it cuts a message short.
  Event finish();
  // After a response's head: it answers a HEAD or a CONNECT.
  void skip_body();

  // These describe the message from its head to its end.
  [[nodiscard]] const StartLine& start_line() const { return start_; }
  [[nodiscard]] const Fields& fields() const { return fields_; }
  [[nodiscard]] bool keeps_alive() const { return keeps_alive_; }
  [[nodiscard]] bool upgrades() const;
  // How much of the body is to come, if that is known.
  [[nodiscard]] std::optional<std::uint64_t> body_left() const;

  // As good as new.
  [[nodiscard]] bool at_rest() const { return state_ == State::between; }
  [[nodiscard]] bool within_message() const { return !at_rest() && state_ != State::closed; }
  [[nodiscard]] Fault fault() const { return fault_; }

 private:
  enum class State : std::uint8_t {
    between,
    start_line,
    headers,
    sized_body,
    endless_body,
    unknown_body,
    chunk_line,
    chunk_data,
    chunk_ending,
    trailers,
    closed,
    failed,
  };

  std::optional<Event> read_lines(std::string_view& input);
  bool read_block(Scanner& in);
  bool read_line(Scanner& in, bool& last);
  bool charge(Scanner& in, std::size_t line_end, bool whole);
  std::optional<Event> end_block(std::string_view text);
  void choose_framing();
  bool persistent() const;
  Event take_body(std::string_view& input);
  Event end_message(std::string_view trailers);
  Event refuse(Fault fault);

  ParserOptions options_;
  State state_ = State::between;
  bool keeps_alive_ = false;
  StartLine start_;
  Fields fields_;
  Fault fault_;
  std::uint64_t remaining_ = 0;  // Of the body or the chunk.

  // A block is the head, the trailers, or one line of a chunk's framing.
  std::string held_;          // The block so far, if it began in an earlier input.
  bool holding_ = false;      // Otherwise held_ is stale, and is kept for the last event's sake.
  std::size_t accepted_ = 0;  // Its whole lines.
  std::size_t charged_ = 0;   // What they count for against the limit.
};

}  // namespace gyre::http
