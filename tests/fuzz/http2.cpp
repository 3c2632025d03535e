// libFuzzer's entry point for an HTTP/2 connection. The first byte chooses the side, the padding
// and the size of the pieces. The rest is what the peer sends after its preface, and every stream
// that it opens is answered.
#include <algorithm>

#include "gyre/check.hpp"
#include "native/http2/connection.hpp"

namespace {

using gyre::http2::Connection;
using gyre::http2::Event;
using gyre::http2::Input;
using namespace std::string_view_literals;

constexpr auto magic = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"sv;
constexpr auto empty_settings = "\0\0\0\4\0\0\0\0\0"sv;
constexpr auto request = ":method\0GET\0:scheme\0http\0:authority\0a\0:path\0/\0"sv;
constexpr auto response = ":status\000200\0"sv;

Input bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

void echo(Connection& connection, int stream, Input bytes) {
  auto copy = std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end());
  connection.write(stream, {*copy, copy});
  connection.consume(stream, bytes.size());
}

// Also checks what the library relies on when it slices an event's text and the input.
void react(Connection& connection, const Event& event, Input input) {
  const auto items = static_cast<std::size_t>(std::ranges::count(event.text, '\0'));
  switch (event.kind) {
    case Event::Kind::headers:
    case Event::Kind::promise:
      GYRE_CHECK(items >= event.second && (items - event.second) % 2 == 0);
      GYRE_CHECK(event.text.find_first_of("\r\n") == std::string::npos);
      if (!event.text.contains(":method") || event.kind == Event::Kind::promise) break;
      if (event.stream % 3 == 0) connection.promise(event.stream, request);
      connection.respond(event.stream, response, true);
      if (event.stream % 5 == 0) connection.reset(event.stream, NGHTTP2_CANCEL);
      break;
    case Event::Kind::data:
      GYRE_CHECK(std::size_t{event.first} + event.second <= input.size());
      echo(connection, event.stream, input.subspan(event.first, event.second));
      break;
    case Event::Kind::end: connection.end(event.stream, event.stream % 4 == 1); break;
    case Event::Kind::wants_trailers:
      connection.send_trailers(event.stream, event.stream == 1 ? ""sv : "a\0b\0"sv);
      break;
    case Event::Kind::settings: GYRE_CHECK(event.text.size() % 6 == 0); break;
    case Event::Kind::alt_svc: GYRE_CHECK(event.first <= event.text.size()); break;
    default: break;
  }
}

void check_whole_frames(std::string_view output) {
  if (output.starts_with(magic)) output.remove_prefix(magic.size());
  while (!output.empty()) {
    std::size_t size = 0;
    for (const char byte : output.substr(0, 3)) size = size << 8U | static_cast<std::uint8_t>(byte);
    GYRE_CHECK(output.size() >= 9 + size);
    output.remove_prefix(9 + size);
  }
}

void feed(Connection& connection, Input input) {
  const std::vector<std::byte> copy(input.begin(),
                                    input.end());  // So that a read past it is caught.
  connection.receive(copy);
  std::string output;
  do {
    for (Event event; (event = connection.next_event()).kind != Event::Kind::none;) {
      react(connection, event, copy);
    }
    output.clear();
    connection.produce(output, 64);
    check_whole_frames(output);
  } while (!output.empty());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const bool client = (data[0] & 1U) != 0;
  Connection connection({.client = client,
                         .padding = static_cast<gyre::http2::Padding>((data[0] >> 1U & 3U) % 3),
                         .header_pairs = 8,
                         .invalid_frames = 4,
                         .rejected_streams = 2,
                         .memory = 4096});
  connection.send_settings({});
  if (client) {
    for (const bool has_body : {false, true}) connection.request(request, has_body);
  } else {
    feed(connection, bytes_of(magic));
  }
  feed(connection, bytes_of(empty_settings));
  const std::size_t piece_size = 1 + std::size_t{8} * (data[0] >> 3U);
  for (Input rest = std::as_bytes(std::span(data + 1, size - 1)); !rest.empty();) {
    const Input piece = rest.first(std::min(piece_size, rest.size()));
    feed(connection, piece);
    rest = rest.subspan(piece.size());
  }
  return 0;
}
