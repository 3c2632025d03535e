// The pieces that every report is written with. Names and paths come from the program, so each
// passes through printable() or json_string() on its way out.
#pragma once

#include <string>
#include <string_view>

#include "gyre/watchdog.hpp"

namespace gyre {

// Spells out control characters, and those that reorder text, as \x1b or \u202e. Text is cut at
// `longest` bytes.
std::string printable(std::string_view text, std::size_t longest = 300);
// With its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

// With a point, whatever the locale. `places` is at most 9.
std::string decimal(double number, int places);
double milliseconds(Duration duration);
// "0.42 ms", "812 ms", "1.50 s".
std::string duration_text(Duration duration);
// "1 job", "2 jobs".
std::string count_of(std::uint64_t count, std::string_view noun);

struct Ink {
  bool color = false;

  [[nodiscard]] std::string bold(const std::string& text) const { return paint("1", text); }
  [[nodiscard]] std::string dim(const std::string& text) const { return paint("2", text); }
  [[nodiscard]] std::string alarm(const std::string& text) const { return paint("1;31", text); }
  [[nodiscard]] std::string good(const std::string& text) const { return paint("32", text); }
  [[nodiscard]] std::string paint(const char* code, const std::string& text) const {
    return color ? "\x1b[" + std::string(code) + "m" + text + "\x1b[0m" : text;
  }
};

// These are printable already.

// "server.js:12:5"
std::string place_text(const StackFrame& frame);
// "render (server.js:12:5)"
std::string frame_text(const StackFrame& frame);
// "one long callback", "promise recursion", "a backlog in the fs lane", and then the cause.
std::string culprit_text(const Stall& stall);
// A labelled line of a report: "  serving  GET /".
std::string report_row(std::string_view label, const std::string& text, Ink ink);
// The rows under a stall's headline. `excerpt` goes below the stack.
std::string stall_rows(const Stall& stall, Ink ink, const std::string& excerpt = {});

}  // namespace gyre
