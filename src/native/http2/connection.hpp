// One HTTP/2 connection over nghttp2, with no I/O and no V8: bytes go in, and bytes and events come
// out. Events wait in a queue, so no program's code ever runs while nghttp2 is on the stack.
#pragma once

#include <nghttp2/nghttp2.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace gyre::http2 {

using StreamId = std::int32_t;
using Input = std::span<const std::byte>;
// Names and values in turn, each ended by a NUL. A space before a name keeps the field out of the
// compression table.
using Fields = std::string_view;

enum class Padding : std::uint8_t { none, aligned, most };

// docs/http2.md explains the limits.
struct Options {
  bool client = false;
  bool strict_whitespace = true;
  Padding padding = Padding::none;
  std::uint32_t deflate_table_size = 4096;
  std::uint32_t sent_block_size = 65536;
  std::uint32_t peer_streams = 100;
  std::uint32_t reserved_streams = 200;
  std::uint32_t settings_entries = 32;
  std::uint32_t header_pairs = 128;
  std::uint32_t invalid_frames = 1000;
  std::uint32_t rejected_streams = 100;
  std::uint32_t reset_burst = 1000;
  std::uint32_t reset_rate = 33;
  std::uint64_t memory = 10'000'000;
};

// lib/internal/http2/pump.ts has the same list of kinds.
struct Event {
  enum class Kind : std::uint8_t {
    none,
    headers,         // The frame's flags, and how many sensitive names follow the fields.
    promise,         // The same, on the promised stream.
    data,            // Where it starts in the input of the last receive(), and its size.
    end,             // The peer has finished sending on this stream.
    closed,          // The code.
    written,         // All that was queued for the stream is in the output.
    wants_trailers,  //
    settings,        // The text is the frame's payload.
    settings_ack,    //
    ping,            // The text is the payload.
    ping_ack,        // Likewise.
    goaway,          // The code and the last stream. The text is the debug data.
    alt_svc,         // The length of the origin, which the text has before the value.
    origin,          // The text has each origin, ended by a NUL.
    frame_error,     // The type of a frame that could not be sent, and a code.
    failure,         // The magnitude of nghttp2's error. The connection is over.
    abuse,           // Too many invalid frames or rejected streams. Likewise.
  };
  Kind kind = Kind::none;
  StreamId stream = 0;
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  std::string text;
};

// Part of a body, and what keeps its memory valid.
struct Piece {
  Input bytes;
  std::shared_ptr<void> keeper;
};

class Connection {
 public:
  explicit Connection(const Options& options);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  void receive(Input input);
  // Appends frames until there are no more, or the output has passed `enough`.
  void produce(std::string& output, std::size_t enough);
  Event next_event();

  // A stream may have closed before its event was taken, so a call on an unknown one does nothing.
  // Those that open one return its id, or nghttp2's negative error.
  StreamId request(Fields fields, bool has_body);
  StreamId promise(StreamId parent, Fields fields);
  void respond(StreamId id, Fields fields, bool has_body);
  void inform(StreamId id, Fields fields);
  // Returns false if no `written` event will follow.
  bool write(StreamId id, Piece piece);
  // After the queued pieces. `with_trailers` asks for wants_trailers in place of the end.
  void end(StreamId id, bool with_trailers);
  void send_trailers(StreamId id, Fields fields);
  // What the stream can send at once goes first.
  void reset(StreamId id, std::uint32_t code);
  // Reopens the stream's window. The connection's reopens by itself, so that one stream that is not
  // read cannot hold up the others.
  void consume(StreamId id, std::uint32_t size);

  // These return 0 or nghttp2's error.
  int send_settings(Input payload);
  int set_window(std::int32_t size);
  int set_next_stream(StreamId id);
  void ping(Input payload);
  void goaway(std::uint32_t code, StreamId last, Input debug_data);
  void alt_svc(StreamId id, const std::string& origin, Input value);
  void origins(const std::vector<std::string>& origins);

  // The bytes of body that wait on one stream, or with 0 on all.
  std::size_t unsent(StreamId id);
  // In the order of lib/internal/http2/figures.ts.
  std::vector<double> state();
  std::vector<double> stream_state(StreamId id);

 private:
  struct Stream {
    std::vector<Piece> pieces;
    std::size_t next_piece = 0;
    std::size_t unsent = 0;
    // Pieces count against the memory limit until the last of them has left.
    std::size_t held = 0;
    std::size_t header_limit = 0;
    bool ended = false;
    bool with_trailers = false;
  };

  // Header blocks do not interleave, so one serves all streams.
  struct Block {
    std::string fields;
    std::string sensitive;
    std::uint32_t sensitive_count = 0;
    std::size_t pairs = 0;
    std::size_t room = 0;
  };

  // Roughly what an open stream costs here and in nghttp2.
  static constexpr std::size_t stream_cost = 512;

  static nghttp2_session* make_session(const Options& options, Connection* self);
  Stream* find(StreamId id);
  Stream& open(StreamId id);
  void tell(Event event);
  void fail(int error);
  void cut_off();
  void count_invalid_frame();
  int reject(StreamId id);
  void serialize(std::size_t enough);

  // nghttp2's callbacks: those of input in receiving.cpp, and those of output in sending.cpp.
  int on_begin_headers(const nghttp2_frame* frame);
  int on_header(const nghttp2_frame* frame, const std::uint8_t* name, std::size_t name_size,
                const std::uint8_t* value, std::size_t value_size, std::uint8_t flags);
  int on_data(std::uint8_t flags, StreamId id, const std::uint8_t* data, std::size_t size);
  int on_frame(const nghttp2_frame* frame);
  int on_invalid_frame(const nghttp2_frame* frame, int error);
  int on_close(StreamId id, std::uint32_t code);
  int on_sent(const nghttp2_frame* frame);
  int on_not_sent(const nghttp2_frame* frame, int error);
  nghttp2_ssize choose_padding(const nghttp2_frame* frame, std::size_t most);
  nghttp2_ssize measure_body(StreamId id, std::uint8_t* buffer, std::size_t most,
                             std::uint32_t* flags, nghttp2_data_source* source);
  int copy_body(nghttp2_frame* frame, const std::uint8_t* head, std::size_t size,
                nghttp2_data_source* source);

  // Makes a method the C callback whose last argument is the connection.
  template <auto method>
  struct Thunk;
  template <class R, class... Args, R (Connection::*method)(Args...)>
  struct Thunk<method> {
    static R call(nghttp2_session* /*session*/, Args... args, void* self) {
      return (static_cast<Connection*>(self)->*method)(args...);
    }
  };
  static const nghttp2_data_provider2 body_provider;

  Options options_;
  nghttp2_session* session_;
  std::unordered_map<StreamId, Stream> streams_;
  std::deque<Event> events_;
  std::vector<std::pair<StreamId, std::uint32_t>> resets_;
  Block block_;
  const std::uint8_t* input_ = nullptr;
  std::string* output_ = nullptr;
  std::size_t enough_ = 0;
  std::size_t held_ = 0;
  std::uint64_t frames_received_ = 0;
  std::uint64_t frames_sent_ = 0;
  std::uint32_t invalid_frames_ = 0;
  std::uint32_t rejected_in_a_row_ = 0;
  std::uint32_t resets_since_output_ = 0;
  // GOAWAY frames that were asked for. Any other is nghttp2 giving up on the peer.
  std::uint32_t own_goaways_ = 0;
  int last_invalid_frame_ = NGHTTP2_ERR_PROTO;
  // The last event has been told.
  bool over_ = false;
  // After a fatal error, nghttp2 may neither read nor write.
  bool broken_ = false;
};

}  // namespace gyre::http2
