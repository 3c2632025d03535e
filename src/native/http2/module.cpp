// gyre:native/http2: a Connection for lib/internal/http2/pump.ts to drive. It never calls back.
#include "engine/module.hpp"

#include "engine/held.hpp"
#include "native/buffer/text.hpp"
#include "native/http2/connection.hpp"
#include "native/stream/byte_stream.hpp"

namespace gyre {
namespace {

using Http2 = http2::Connection;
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
      : Native(runtime, type), connection(std::make_unique<Http2>(options)) {}

  // Null once released, after which every call does nothing.
  std::unique_ptr<Http2> connection;
};

// Buffers that last for one call, and so serve all sessions.
struct Http2State final : js::State {
  explicit Http2State(js::Runtime& /*runtime*/) {}
  js::Held<std::uint32_t> report;
  std::string fields;
  std::string output;
  Bytes unsent;  // The end of the output.
  http2::Event event;
};

// How JavaScript gives an argument of one of Connection's methods.
template <class T>
struct Given {
  using Type = T;
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the argument outlives the call.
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

template <class R, class... Args, R (Http2::*method)(Args...)>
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

// Returns the size of the frames, which wait for try_send() or take_unsent().
std::size_t produce(Http2State& state, Http2Session& session) {
  constexpr std::size_t enough = std::size_t{128} * 1024;
  state.output.clear();
  if (session.connection) session.connection->produce(state.output, enough);
  state.unsent = std::as_bytes(std::span(state.output));
  return state.unsent.size();
}

// True if the stream took all at once. A failure is left for the ordinary path to meet again.
bool try_send(Http2State& state, ByteStream& stream) {
  state.unsent = state.unsent.subspan(stream.try_write({&state.unsent, 1}).value_or(0));
  return state.unsent.empty();
}

js::Bytes take_unsent(Http2State& state) { return js::Bytes(std::exchange(state.unsent, {})); }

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
  module.function<&Forward<&Http2::receive>::call>("receive");
  module.function<&next_event>("nextEvent");
  module.function<&produce>("produce");
  module.function<&try_send>("trySend");
  module.function<&take_unsent>("takeUnsent");
  module.function<&nghttp2_strerror>("describeError");

  module.function<&Forward<&Http2::request>::call>("request");
  module.function<&Forward<&Http2::promise>::call>("promise");
  module.function<&Forward<&Http2::respond>::call>("respond");
  module.function<&Forward<&Http2::inform>::call>("inform");
  module.function<&write_body>("write");
  module.function<&Forward<&Http2::end>::call>("end");
  module.function<&Forward<&Http2::send_trailers>::call>("sendTrailers");
  module.function<&Forward<&Http2::reset>::call>("reset");
  module.function<&Forward<&Http2::consume>::call>("consume");

  module.function<&Forward<&Http2::send_settings>::call>("sendSettings");
  module.function<&Forward<&Http2::set_window>::call>("setWindow");
  module.function<&Forward<&Http2::set_next_stream>::call>("setNextStream");
  module.function<&Forward<&Http2::ping>::call>("ping");
  module.function<&Forward<&Http2::goaway>::call>("goaway");
  module.function<&Forward<&Http2::alt_svc>::call>("altSvc");
  module.function<&Forward<&Http2::origins>::call>("origins");

  module.function<&Forward<&Http2::unsent>::call>("unsent");
  module.function<&Forward<&Http2::state>::call>("state");
  module.function<&Forward<&Http2::stream_state>::call>("streamState");
}

}  // namespace gyre
