// libFuzzer's entry point for the HTTP/1 parser. The first byte chooses the options and the size of
// the pieces. Cutting the rest into pieces must change nothing that the parser reports.
#include <cstdint>
#include <string>

#include "gyre/check.hpp"
#include "native/http/parser.hpp"

namespace {

using gyre::http::Event;

std::string transcript(std::string_view input, std::size_t piece_size,
                       gyre::http::ParserOptions options) {
  gyre::http::Parser parser(options);
  std::string seen;
  for (std::size_t at = 0; at < input.size(); at += piece_size) {
    const std::string copy(input.substr(at, piece_size));  // So that a read past it is caught.
    std::string_view piece = copy;
    for (Event event = parser.next(piece); event.kind != Event::Kind::starved;
         event = parser.next(piece)) {
      if (event.kind == Event::Kind::fault) return seen + "<fault>";
      if (event.kind == Event::Kind::head) {
        GYRE_CHECK(parser.start_line().subject_end <= event.text.size());
      }
      seen += event.text;
      if (event.kind != Event::Kind::body) seen += "<event>";
    }
    GYRE_CHECK(piece.empty());
  }
  return seen + std::to_string(static_cast<int>(parser.finish().kind));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const gyre::http::ParserOptions options{.requests = (data[0] & 1U) != 0,
                                          .lenient = (data[0] & 2U) != 0,
                                          .relaxed = (data[0] & 4U) != 0,
                                          .head_limit = 200};
  const std::string_view input(reinterpret_cast<const char*>(data + 1), size - 1);
  GYRE_CHECK(transcript(input, input.size(), options) ==
             transcript(input, 1 + (data[0] >> 2U), options));
  return 0;
}
