// From calls to frames. A body is copied once, from its owner's memory into the output.
#include <algorithm>
#include <utility>

#include "native/http2/connection.hpp"

namespace gyre::http2 {
namespace {

constexpr std::size_t frame_head_size = 9;

// nghttp2 copies what it is given, and writes to none of it.
std::uint8_t* octets(const void* data) {
  return static_cast<std::uint8_t*>(const_cast<void*>(data));  // NOLINT(*-const-cast)
}

std::string_view take_item(Fields& fields) {
  const std::string_view item = fields.substr(0, fields.find('\0'));
  fields.remove_prefix(std::min(item.size() + 1, fields.size()));
  return item;
}

std::vector<nghttp2_nv> list_of(Fields fields) {
  std::vector<nghttp2_nv> list;
  list.reserve(16);
  while (!fields.empty()) {
    std::string_view name = take_item(fields);
    const std::string_view value = take_item(fields);
    const bool sensitive = name.starts_with(' ');
    if (sensitive) name.remove_prefix(1);
    const std::uint8_t flags = sensitive ? NGHTTP2_NV_FLAG_NO_INDEX : NGHTTP2_NV_FLAG_NONE;
    list.push_back({octets(name.data()), octets(value.data()), name.size(), value.size(), flags});
  }
  return list;
}

}  // namespace

const nghttp2_data_provider2 Connection::body_provider{.read_callback =
                                                           Thunk<&Connection::measure_body>::call};

void Connection::produce(std::string& output, std::size_t enough) {
  output_ = &output;
  resets_since_output_ = 0;
  serialize(enough);
  // A reset would overtake the stream's other frames, had it been submitted with them.
  for (const auto& [id, code] : std::exchange(resets_, {})) {
    if (find(id) != nullptr) nghttp2_submit_rst_stream(session_, NGHTTP2_FLAG_NONE, id, code);
  }
  serialize(enough);
}

void Connection::serialize(std::size_t enough) {
  enough_ = enough;
  while (!broken_ && output_->size() < enough) {
    const std::uint8_t* frame = nullptr;
    const nghttp2_ssize size = nghttp2_session_mem_send2(session_, &frame);
    if (size == 0) return;
    broken_ = size < 0;
    if (broken_) return fail(static_cast<int>(size));
    output_->append(reinterpret_cast<const char*>(frame), size);
  }
}

StreamId Connection::request(Fields fields, bool has_body) {
  const auto list = list_of(fields);
  const StreamId id = nghttp2_submit_request2(session_, nullptr, list.data(), list.size(),
                                              has_body ? &body_provider : nullptr, nullptr);
  if (id > 0) open(id);
  return id;
}

StreamId Connection::promise(StreamId parent, Fields fields) {
  if (find(parent) == nullptr) return NGHTTP2_ERR_STREAM_CLOSED;
  const auto list = list_of(fields);
  const StreamId id = nghttp2_submit_push_promise(session_, NGHTTP2_FLAG_NONE, parent, list.data(),
                                                  list.size(), nullptr);
  if (id > 0) open(id);
  return id;
}

void Connection::respond(StreamId id, Fields fields, bool has_body) {
  if (find(id) == nullptr) return;
  const auto list = list_of(fields);
  nghttp2_submit_response2(session_, id, list.data(), list.size(),
                           has_body ? &body_provider : nullptr);
}

void Connection::inform(StreamId id, Fields fields) {
  if (find(id) == nullptr) return;
  const auto list = list_of(fields);
  nghttp2_submit_headers(session_, NGHTTP2_FLAG_NONE, id, nullptr, list.data(), list.size(),
                         nullptr);
}

bool Connection::write(StreamId id, Piece piece) {
  Stream* stream = find(id);
  if (stream == nullptr || piece.bytes.empty()) return false;
  stream->unsent += piece.bytes.size();
  stream->held += piece.bytes.size();
  held_ += piece.bytes.size();
  stream->pieces.push_back(std::move(piece));
  nghttp2_session_resume_data(session_, id);
  return true;
}

void Connection::end(StreamId id, bool with_trailers) {
  Stream* stream = find(id);
  if (stream == nullptr) return;
  stream->ended = true;
  stream->with_trailers = with_trailers;
  nghttp2_session_resume_data(session_, id);
}

void Connection::send_trailers(StreamId id, Fields fields) {
  Stream* stream = find(id);
  if (stream == nullptr) return;
  stream->with_trailers = false;
  // Some browsers refuse an empty block of trailers.
  if (fields.empty()) {
    nghttp2_submit_data2(session_, NGHTTP2_FLAG_END_STREAM, id, &body_provider);
  } else {
    const auto list = list_of(fields);
    nghttp2_submit_trailer(session_, id, list.data(), list.size());
  }
}

void Connection::reset(StreamId id, std::uint32_t code) { resets_.emplace_back(id, code); }

nghttp2_ssize Connection::measure_body(StreamId id, std::uint8_t* /*buffer*/, std::size_t most,
                                       std::uint32_t* flags, nghttp2_data_source* /*source*/) {
  const Stream* stream = find(id);
  if (stream == nullptr) return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
  if (stream->unsent == 0 && !stream->ended) return NGHTTP2_ERR_DEFERRED;
  *flags |= NGHTTP2_DATA_FLAG_NO_COPY;
  if (stream->ended && stream->unsent <= most) {
    *flags |= NGHTTP2_DATA_FLAG_EOF;
    if (stream->with_trailers) {
      *flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
      tell({Event::Kind::wants_trailers, id});
    }
  }
  return static_cast<nghttp2_ssize>(std::min(stream->unsent, most));
}

int Connection::copy_body(nghttp2_frame* frame, const std::uint8_t* head, std::size_t size,
                          nghttp2_data_source* /*source*/) {
  Stream* stream = find(frame->hd.stream_id);
  if (stream == nullptr) return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
  // The padding's length counts the byte that states it.
  const std::size_t padding = frame->data.padlen;
  output_->append(reinterpret_cast<const char*>(head), frame_head_size);
  if (padding > 0) output_->push_back(static_cast<char>(padding - 1));
  for (std::size_t left = size; left > 0;) {
    Input& bytes = stream->pieces[stream->next_piece].bytes;
    const std::size_t taken = std::min(left, bytes.size());
    output_->append(reinterpret_cast<const char*>(bytes.data()), taken);
    bytes = bytes.subspan(taken);
    left -= taken;
    if (bytes.empty()) stream->next_piece++;
  }
  if (padding > 0) output_->append(padding - 1, '\0');

  stream->unsent -= size;
  if (size > 0 && stream->unsent == 0) {
    stream->pieces.clear();
    stream->next_piece = 0;
    held_ -= std::exchange(stream->held, 0);
    tell({Event::Kind::written, frame->hd.stream_id});
  }
  return output_->size() < enough_ ? 0 : NGHTTP2_ERR_PAUSE;
}

// NOLINTNEXTLINE(*-make-member-function-const): Thunk takes one kind of method.
nghttp2_ssize Connection::choose_padding(const nghttp2_frame* frame, std::size_t most) {
  constexpr std::size_t unit = 8;
  const std::size_t aligned =
      (frame_head_size + frame->hd.length + unit - 1) / unit * unit - frame_head_size;
  return static_cast<nghttp2_ssize>(options_.padding == Padding::aligned ? std::min(aligned, most)
                                                                         : most);
}

int Connection::on_sent(const nghttp2_frame* frame) {
  frames_sent_++;
  if (frame->hd.type != NGHTTP2_GOAWAY) return 0;
  if (own_goaways_ > 0) {
    own_goaways_--;
  } else {
    fail(frame->goaway.error_code == NGHTTP2_PROTOCOL_ERROR ? NGHTTP2_ERR_PROTO
                                                            : last_invalid_frame_);
  }
  return 0;
}

int Connection::on_not_sent(const nghttp2_frame* frame, int error) {
  if (error == NGHTTP2_ERR_FRAME_SIZE_ERROR) {
    tell({Event::Kind::frame_error, frame->hd.stream_id, frame->hd.type, NGHTTP2_FRAME_SIZE_ERROR});
  }
  // Any other error means that the stream or the connection is closing, which is told anyway. But
  // nghttp2 never opened a stream whose promise was not sent.
  if (frame->hd.type == NGHTTP2_PUSH_PROMISE) {
    on_close(frame->push_promise.promised_stream_id, NGHTTP2_CANCEL);
  }
  return 0;
}

int Connection::send_settings(Input payload) {
  constexpr std::size_t entry_size = 6;
  std::vector<nghttp2_settings_entry> entries;
  for (; payload.size() >= entry_size; payload = payload.subspan(entry_size)) {
    std::uint64_t entry = 0;
    for (const std::byte byte : payload.first(entry_size)) {
      entry = entry << 8U | std::to_integer<std::uint64_t>(byte);
    }
    entries.push_back({static_cast<std::int32_t>(entry >> 32U), static_cast<std::uint32_t>(entry)});
  }
  return nghttp2_submit_settings(session_, NGHTTP2_FLAG_NONE, entries.data(), entries.size());
}

void Connection::ping(Input payload) {
  nghttp2_submit_ping(session_, NGHTTP2_FLAG_NONE,
                      payload.size() == 8 ? octets(payload.data()) : nullptr);
}

void Connection::goaway(std::uint32_t code, StreamId last, Input debug_data) {
  const int error = nghttp2_submit_goaway(session_, NGHTTP2_FLAG_NONE, last, code,
                                          octets(debug_data.data()), debug_data.size());
  if (error == 0) own_goaways_++;
}

void Connection::alt_svc(StreamId id, const std::string& origin, Input value) {
  nghttp2_submit_altsvc(session_, NGHTTP2_FLAG_NONE, id, octets(origin.data()), origin.size(),
                        octets(value.data()), value.size());
}

void Connection::origins(const std::vector<std::string>& origins) {
  std::vector<nghttp2_origin_entry> entries;
  entries.reserve(origins.size());
  for (const auto& origin : origins) entries.push_back({octets(origin.data()), origin.size()});
  nghttp2_submit_origin(session_, NGHTTP2_FLAG_NONE, entries.data(), entries.size());
}

}  // namespace gyre::http2
