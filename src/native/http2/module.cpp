// gyre:native/http2: a Connection for lib/internal/http2/pump.ts to drive. It never calls back.
#include "engine/module.hpp"

#include "engine/held.hpp"
#include "native/buffer/text.hpp"
#include "native/http2/connection.hpp"

namespace gyre {
namespace {

using http2::Connection;
using http2::StreamId;

struct SessionOptions : http2::Options {
  static constexpr auto fields() {
    using O = http2::Options;
    using js::Field;
    return std::tuple{Field{"client", &O::client},
                      Field{"strictFieldWhitespaceValidation", &O::strict_whitespace},
                      Field{"paddingStrategy", &O::padding},
                      Field{"maxDeflateDynamicTableSize", &O::deflate_table_size},
                      Field{"maxSendHeaderBlockLength", &O::sent_block_size},
                      Field{"peerMaxConcurrentStreams", &O::peer_streams},
                      Field{"maxReservedRemoteStreams", &O::reserved_streams},
                      Field{"maxSettings", &O::settings_entries},
                      Field{"maxHeaderListPairs", &O::header_pairs},
                      Field{"maxSessionInvalidFrames", &O::invalid_frames},
                      Field{"maxSessionRejectedStreams", &O::rejected_streams},
                      Field{"streamResetBurst", &O::reset_burst},
                      Field{"streamResetRate", &O::reset_rate},
                      Field{"memory", &O::memory}};
  }
};

struct Http2Session final : js::Native {
  static constexpr js::NativeType type{"Http2Session"};
  Http2Session(js::Runtime& runtime, const SessionOptions& options)
      : Native(runtime, type), connection(std::make_unique<Connection>(options)) {}

  // Null once released, after which every call does nothing.
  std::unique_ptr<Connection> connection;
};

// Buffers that last for one call, and so serve all sessions.
struct Http2State final : js::State {
  explicit Http2State(js::Runtime& /*runtime*/) {}
  js::Held<std::uint32_t> report;
  std::string fields;
  std::string output;
  http2::Event event;
};

// How JavaScript gives an argument of one of Connection's methods.
template <class T>
struct Given {
  using Type = T;
  static T take(js::Runtime& /*runtime*/, T value) { return value; }
};

template <>
struct Given<http2::Fields> {
  using Type = v8::Local<v8::String>;
  static http2::Fields take(js::Runtime& runtime, Type text) {
    std::string& fields = runtime.state<Http2State>().fields;
    fields.resize(text->Length());
    js::encode(runtime.isolate(), text, Encoding::latin1,
               std::as_writable_bytes(std::span(fields)));
    return fields;
  }
};

template <auto method>
struct Forward;

template <class R, class... Args, R (Connection::*method)(Args...)>
struct Forward<method> {
  static R call(Http2Session& session, Given<Args>::Type... args) {
    if (!session.connection) return R();
    return (*session.connection.*method)(Given<Args>::take(session.runtime(), args)...);
  }
};

std::unique_ptr<Http2Session> make_session(js::Runtime& runtime, SessionOptions options) {
  return std::make_unique<Http2Session>(runtime, options);
}

// Frees its memory now, since the collector does not know how much there is.
void release(Http2Session& session) { session.connection.reset(); }

void set_report(Http2State& state, js::Held<std::uint32_t> report) {
  state.report = std::move(report);
}

// Leaves the event's numbers in the report, and returns its text.
std::optional<js::Latin1> next_event(Http2State& state, Http2Session& session) {
  const auto& [kind, stream, first, second, text] = state.event =
      session.connection ? session.connection->next_event() : http2::Event{};
  const std::array<std::uint32_t, 4> numbers{std::to_underlying(kind),
                                             static_cast<std::uint32_t>(stream), first, second};
  if (state.report.span().size() >= numbers.size()) {
    std::ranges::copy(numbers, state.report.span().begin());
  }
  return text.empty() ? std::nullopt : std::optional(js::Latin1{text});
}

std::optional<js::Bytes> produce(Http2State& state, Http2Session& session) {
  constexpr std::size_t enough = std::size_t{128} * 1024;
  state.output.clear();
  if (session.connection) session.connection->produce(state.output, enough);
  if (state.output.empty()) return {};
  return js::Bytes(std::as_bytes(std::span(state.output)));
}

http2::Piece piece_of(v8::Isolate* isolate, js::Value chunk, Encoding encoding) {
  if (chunk->IsString()) {
    const auto text = chunk.As<v8::String>();
    const std::size_t size = js::encoded_size(isolate, text, encoding);
    auto block = std::make_shared_for_overwrite<std::byte[]>(size);
    const std::span<std::byte> memory(block.get(), size);
    return {memory.first(js::encode(isolate, text, encoding, memory)), std::move(block)};
  }
  std::span<std::byte> memory;
  std::shared_ptr<void> keeper;
  if (!js::hold_memory(chunk, false, memory, keeper)) return {};
  return {memory, std::move(keeper)};
}

// Returns the number of bytes queued. Unless that is 0, a `written` event follows.
std::size_t write_body(Http2Session& session, StreamId id,
                       js::Typed<"string | ArrayBufferView"> chunk, Encoding encoding) {
  http2::Piece piece = piece_of(session.runtime().isolate(), chunk.value, encoding);
  const std::size_t size = piece.bytes.size();
  return session.connection && session.connection->write(id, std::move(piece)) ? size : 0;
}

}  // namespace

void define_http2(js::Module& module) {
  module.function<&make_session>("makeSession");
  module.function<&release>("release");
  module.function<&set_report>("setReport");
  module.function<&Forward<&Connection::receive>::call>("receive");
  module.function<&next_event>("nextEvent");
  module.function<&produce>("produce");
  module.function<&nghttp2_strerror>("describeError");

  module.function<&Forward<&Connection::request>::call>("request");
  module.function<&Forward<&Connection::promise>::call>("promise");
  module.function<&Forward<&Connection::respond>::call>("respond");
  module.function<&Forward<&Connection::inform>::call>("inform");
  module.function<&write_body>("write");
  module.function<&Forward<&Connection::end>::call>("end");
  module.function<&Forward<&Connection::send_trailers>::call>("sendTrailers");
  module.function<&Forward<&Connection::reset>::call>("reset");
  module.function<&Forward<&Connection::consume>::call>("consume");

  module.function<&Forward<&Connection::send_settings>::call>("sendSettings");
  module.function<&Forward<&Connection::set_window>::call>("setWindow");
  module.function<&Forward<&Connection::set_next_stream>::call>("setNextStream");
  module.function<&Forward<&Connection::ping>::call>("ping");
  module.function<&Forward<&Connection::goaway>::call>("goaway");
  module.function<&Forward<&Connection::alt_svc>::call>("altSvc");
  module.function<&Forward<&Connection::origins>::call>("origins");

  module.function<&Forward<&Connection::unsent>::call>("unsent");
  module.function<&Forward<&Connection::state>::call>("state");
  module.function<&Forward<&Connection::stream_state>::call>("streamState");
}

}  // namespace gyre
