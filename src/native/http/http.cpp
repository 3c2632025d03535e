// gyre:native/http: the parser, and the two short cuts that keep an ordinary request to one read,
// one call into JavaScript and one write.
#include "engine/module.hpp"
#include "native/http/parser.hpp"
#include "native/stream/gather.hpp"

namespace gyre {
namespace {

using http::Event;
using Text = v8::Local<v8::String>;

// A message's start line and framing in one small integer. lib/internal/http/head.ts unpacks it.
int facts_of(const http::Parser& parser) {
  const http::StartLine& line = parser.start_line();
  const std::array flags{parser.keeps_alive(), parser.upgrades(), parser.fields().has_host,
                         parser.fields().has_expect, parser.body_left() == 0};
  unsigned facts = line.code | line.major << 10U | line.minor << 14U;
  for (unsigned bit = 18; const bool flag : flags) facts |= static_cast<unsigned>(flag) << bit++;
  return static_cast<int>(facts);
}

std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

class HttpParser final : public js::Native {
 public:
  static constexpr js::NativeType type{"HttpParser"};

  // Where next() leaves its numbers. lib/internal/http/reader.ts has the same list.
  enum Slot : std::uint8_t {
    kind,
    position,
    start,
    end,
    facts,
    at_rest,
    within_message,
    slot_count
  };

  HttpParser(js::Runtime& runtime, js::Held<std::int32_t> report)
      : Native(runtime, type), report_(std::move(report)) {}

  void reset(bool requests, bool lenient, bool relaxed, std::size_t head_limit) {
    // Positions within a head are 32 bits wide, and it must fit in a string.
    constexpr std::size_t most = std::size_t{64} << 20U;
    parser_ = http::Parser({requests, lenient, relaxed, std::min(head_limit, most)});
  }

  // Returns the text of a head or of trailers. `start` and `end` are those of a piece of body in
  // the input, or of the target or reason in the head.
  std::optional<js::Latin1> next(Bytes bytes, std::uint32_t from) {
    const std::string_view all = as_text(bytes).substr(0, INT32_MAX);
    std::string_view input = all.substr(std::min<std::size_t>(from, all.size()));
    const Event event = parser_.next(input);
    report_[kind] = std::to_underlying(event.kind);
    report_[at_rest] = parser_.at_rest();
    report_[within_message] = parser_.within_message();
    report_[position] = static_cast<int>(all.size() - input.size());
    if (event.kind == Event::Kind::body) {
      report_[end] = report_[position];
      report_[start] = report_[end] - static_cast<int>(event.text.size());
      return {};
    }
    if (event.kind == Event::Kind::head) {
      report_[start] = static_cast<int>(parser_.start_line().subject_start);
      report_[end] = static_cast<int>(parser_.start_line().subject_end);
      report_[facts] = facts_of(parser_);
    }
    return event.text.empty() ? std::nullopt : std::optional(js::Latin1{event.text});
  }

  Event::Kind finish() { return parser_.finish().kind; }
  void skip_body() { parser_.skip_body(); }

  std::pair<const char*, const char*> fault() {
    const http::Fault found = parser_.fault();
    return found ? std::pair(found.code, found.reason) : std::pair("", "");
  }

 private:
  http::Parser parser_{{}};
  js::Held<std::int32_t> report_;
};

js::Outcome<std::unique_ptr<HttpParser>> make_parser(js::Runtime& runtime,
                                                     js::Held<std::int32_t> report) {
  if (report.span().size() < HttpParser::slot_count) {
    return std::unexpected(js::Failure{"ERR_OUT_OF_RANGE", "The parser's report is too short"});
  }
  return std::make_unique<HttpParser>(runtime, std::move(report));
}

struct HttpState final : js::State {
  explicit HttpState(js::Runtime& /*runtime*/) {}
  // The text of the read, its facts, where the target starts and ends, and where the body starts.
  js::Function<js::Latin1, int, std::uint32_t, std::uint32_t, std::uint32_t> whole_request;
};

// Picks out the reads that are exactly one small, valid request, and passes on all others. It keeps
// no state, so an idle connection has no parser. JavaScript knows whether such a read really begins
// a request, and if not treats its text as any other input.
class RequestSpotter final : public StreamConsumer, public ByteStream::Dependent {
 public:
  explicit RequestSpotter(std::size_t head_limit) : head_limit_(head_limit) {}

  void on_data(std::span<std::byte> bytes) override {
    constexpr std::size_t longest = std::size_t{8} * 1024;
    ByteStream& stream = *source();
    const std::string_view text = as_text(bytes);
    if (text.size() > longest) return stream.tell_data(bytes);
    http::Parser parser({.head_limit = head_limit_});
    std::string_view rest = text;
    const Event event = parser.next(rest);
    if (event.kind != Event::Kind::head || event.text.data() != text.data() ||
        parser.body_left() != rest.size() || parser.upgrades() || !parser.keeps_alive()) {
      return stream.tell_data(bytes);
    }
    const http::StartLine& line = parser.start_line();
    stream.runtime().state<HttpState>().whole_request.dispatch(
        stream, {text}, facts_of(parser), line.subject_start, line.subject_end, event.text.size());
  }

 private:
  std::size_t head_limit_;
};

void on_whole_request(HttpState& state, decltype(HttpState::whole_request) callback) {
  state.whole_request = std::move(callback);
}

void spot_requests(ByteStream& stream, std::size_t head_limit) {
  auto* spotter = new RequestSpotter(head_limit);
  stream.keep(*spotter);
  spotter->attach(stream);
}

void stop_spotting(ByteStream& stream) {
  if (stream.consumer() != nullptr) stream.consumer()->detach();
}

// Writes Latin-1 framing around a UTF-8 or binary body, as far as the kernel takes it at once.
// Returns how many bytes are left. A failure leaves them all, for the ordinary path to meet again.
std::size_t try_send(ByteStream& stream, Text before, js::Typed<"string | ArrayBufferView"> body,
                     Text after) {
  Gather out(stream.runtime());
  out.add(before, Encoding::latin1);
  out.add(body.value);
  if (after->Length() > 0) out.add(after, Encoding::latin1);
  return out.size() - stream.try_write(out.buffers()).value_or(0);
}

std::vector<std::string_view> methods() { return {std::from_range, http::methods()}; }

}  // namespace

void define_http(js::Module& module) {
  module.function<&methods>("methods");
  module.function<&make_parser>("makeParser");
  module.function<&HttpParser::reset>("reset");
  module.function<&HttpParser::next>("next");
  module.function<&HttpParser::finish>("finish");
  module.function<&HttpParser::skip_body>("skipBody");
  module.function<&HttpParser::fault>("fault");

  module.function<&on_whole_request>("onWholeRequest");
  module.function<&spot_requests>("spotRequests");
  module.function<&stop_spotting>("stopSpotting");
  module.function<&try_send>("trySend");
}

}  // namespace gyre
