// From a peer's bytes to events, and the limits that a peer is held to.
#include "native/http2/connection.hpp"

namespace gyre::http2 {
namespace {

using Kind = Event::Kind;

std::string_view text_at(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// The stream that a header block is about.
StreamId subject_of(const nghttp2_frame& frame) {
  return frame.hd.type == NGHTTP2_PUSH_PROMISE ? frame.push_promise.promised_stream_id
                                               : frame.hd.stream_id;
}

Event settings_event(const nghttp2_settings& frame) {
  constexpr std::size_t entry_size = 6;
  std::string payload;
  for (const auto& [id, value] : std::span(frame.iv, frame.niv)) {
    const std::uint64_t entry = static_cast<std::uint64_t>(id) << 32U | value;
    for (std::size_t i = entry_size; i-- > 0;) payload += static_cast<char>(entry >> (8 * i));
  }
  return {.kind = Kind::settings, .text = std::move(payload)};
}

Event alt_svc_event(StreamId id, const nghttp2_ext_altsvc& frame) {
  std::string text(text_at(frame.origin, frame.origin_len));
  text += text_at(frame.field_value, frame.field_value_len);
  return {Kind::alt_svc, id, static_cast<std::uint32_t>(frame.origin_len), 0, std::move(text)};
}

Event origin_event(const nghttp2_ext_origin& frame) {
  std::string text;
  for (const auto& [origin, size] : std::span(frame.ov, frame.nov)) {
    if (!text_at(origin, size).contains('\0')) text.append(text_at(origin, size)).push_back('\0');
  }
  return {.kind = Kind::origin, .text = std::move(text)};
}

}  // namespace

void Connection::receive(Input input) {
  if (over_) return;
  input_ = reinterpret_cast<const std::uint8_t*>(input.data());
  const nghttp2_ssize result = nghttp2_session_mem_recv2(session_, input_, input.size());
  if (result >= 0) return;
  broken_ = true;
  fail(static_cast<int>(result));
}

void Connection::cut_off() {
  nghttp2_session_terminate_session(session_, NGHTTP2_ENHANCE_YOUR_CALM);
  tell({Kind::abuse});
}

void Connection::count_invalid_frame() {
  if (invalid_frames_++ > options_.invalid_frames) cut_off();
}

// nghttp2 still decodes the rest of the block, to keep the compression table in step.
int Connection::reject(StreamId id) {
  nghttp2_submit_rst_stream(session_, NGHTTP2_FLAG_NONE, id, NGHTTP2_ENHANCE_YOUR_CALM);
  if (rejected_in_a_row_++ >= options_.rejected_streams) cut_off();
  return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
}

int Connection::on_begin_headers(const nghttp2_frame* frame) {
  const StreamId id = subject_of(*frame);
  const Stream* stream = find(id);
  if (stream == nullptr) {
    if (held_ + (streams_.size() + 1) * stream_cost > options_.memory) return reject(id);
    stream = &open(id);
  }
  block_ = {.room = stream->header_limit};
  block_.fields.reserve(256);
  return 0;
}

int Connection::on_header(const nghttp2_frame* frame, const std::uint8_t* name,
                          std::size_t name_size, const std::uint8_t* value, std::size_t value_size,
                          std::uint8_t flags) {
  // RFC 9113, section 6.5.2.
  const std::size_t size = name_size + value_size + 32;
  if (++block_.pairs > options_.header_pairs || size > block_.room) {
    return reject(subject_of(*frame));
  }
  block_.room -= size;
  block_.fields.append(text_at(name, name_size)).push_back('\0');
  block_.fields.append(text_at(value, value_size)).push_back('\0');
  if ((flags & NGHTTP2_NV_FLAG_NO_INDEX) != 0) {
    block_.sensitive.append(text_at(name, name_size)).push_back('\0');
    block_.sensitive_count++;
  }
  return 0;
}

int Connection::on_data(std::uint8_t /*flags*/, StreamId id, const std::uint8_t* data,
                        std::size_t size) {
  nghttp2_session_consume_connection(session_, size);
  tell({Kind::data, id, static_cast<std::uint32_t>(data - input_),
        static_cast<std::uint32_t>(size)});
  return 0;
}

void Connection::consume(StreamId id, std::uint32_t size) {
  if (find(id) != nullptr) nghttp2_session_consume_stream(session_, id, size);
}

int Connection::on_frame(const nghttp2_frame* frame) {
  frames_received_++;
  const StreamId id = frame->hd.stream_id;
  // The two flags are one bit, whose meaning depends on the type.
  const bool ends = (frame->hd.flags & NGHTTP2_FLAG_END_STREAM) != 0;
  const bool acknowledges = (frame->hd.flags & NGHTTP2_FLAG_ACK) != 0;
  switch (frame->hd.type) {
    case NGHTTP2_HEADERS:
    case NGHTTP2_PUSH_PROMISE: {
      const bool promises = frame->hd.type == NGHTTP2_PUSH_PROMISE;
      rejected_in_a_row_ = 0;
      block_.fields += block_.sensitive;
      tell({promises ? Kind::promise : Kind::headers, subject_of(*frame), frame->hd.flags,
            block_.sensitive_count, std::move(block_.fields)});
      if (ends && !promises) tell({Kind::end, id});
      break;
    }
    case NGHTTP2_DATA:
      if (ends) tell({Kind::end, id});
      if (!ends && frame->hd.length == frame->data.padlen) count_invalid_frame();
      break;
    case NGHTTP2_RST_STREAM:
      // nghttp2's own limit acts only once its GOAWAY has left, which a peer that does not read
      // can put off for ever.
      if (!options_.client && resets_since_output_++ > options_.reset_burst) cut_off();
      break;
    case NGHTTP2_SETTINGS:
      tell(acknowledges ? Event{Kind::settings_ack} : settings_event(frame->settings));
      break;
    case NGHTTP2_PING:
      tell({.kind = acknowledges ? Kind::ping_ack : Kind::ping,
            .text = std::string(text_at(frame->ping.opaque_data, sizeof frame->ping.opaque_data))});
      break;
    case NGHTTP2_GOAWAY: {
      const nghttp2_goaway& goaway = frame->goaway;
      tell({Kind::goaway, 0, goaway.error_code, static_cast<std::uint32_t>(goaway.last_stream_id),
            std::string(text_at(goaway.opaque_data, goaway.opaque_data_len))});
      break;
    }
    case NGHTTP2_ALTSVC:
      tell(alt_svc_event(id, *static_cast<const nghttp2_ext_altsvc*>(frame->ext.payload)));
      break;
    case NGHTTP2_ORIGIN:
      tell(origin_event(*static_cast<const nghttp2_ext_origin*>(frame->ext.payload)));
      break;
    default: break;
  }
  return 0;
}

// nghttp2 has already reset the stream, or queued a GOAWAY, which on_sent() will notice.
int Connection::on_invalid_frame(const nghttp2_frame* /*frame*/, int error) {
  last_invalid_frame_ = error;
  count_invalid_frame();
  return 0;
}

}  // namespace gyre::http2
