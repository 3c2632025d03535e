// A connection's life, its streams and its figures.
#include "native/http2/connection.hpp"

#include <algorithm>

#include "gyre/check.hpp"

namespace gyre::http2 {
namespace {

nghttp2_option* make_option(const Options& options) {
  nghttp2_option* option = nullptr;
  GYRE_CHECK(nghttp2_option_new(&option) == 0);
  nghttp2_option_set_no_auto_window_update(option, 1);
  nghttp2_option_set_no_rfc9113_leading_and_trailing_ws_validation(
      option, options.strict_whitespace ? 0 : 1);
  nghttp2_option_set_max_deflate_dynamic_table_size(option, options.deflate_table_size);
  nghttp2_option_set_max_send_header_block_length(option, options.sent_block_size);
  nghttp2_option_set_peer_max_concurrent_streams(option, options.peer_streams);
  nghttp2_option_set_max_reserved_remote_streams(option, options.reserved_streams);
  nghttp2_option_set_max_settings(option, options.settings_entries);
  nghttp2_option_set_stream_reset_rate_limit(option, options.reset_burst, options.reset_rate);
  if (options.client) {
    nghttp2_option_set_builtin_recv_extension_type(option, NGHTTP2_ALTSVC);
    nghttp2_option_set_builtin_recv_extension_type(option, NGHTTP2_ORIGIN);
  }
  return option;
}

// RFC 9113 lets a field with a forbidden character fail its message. Node drops the field.
int drop_field(nghttp2_session* /*session*/, const nghttp2_frame* /*frame*/,
               nghttp2_rcbuf* /*name*/, nghttp2_rcbuf* /*value*/, std::uint8_t /*flags*/,
               void* /*self*/) {
  return 0;
}

template <class... Numbers>
std::vector<double> figures(Numbers... numbers) {
  return {static_cast<double>(numbers)...};
}

}  // namespace

nghttp2_session* Connection::make_session(const Options& options, Connection* self) {
  using C = Connection;
  nghttp2_session_callbacks* on = nullptr;
  GYRE_CHECK(nghttp2_session_callbacks_new(&on) == 0);
  nghttp2_session_callbacks_set_on_begin_headers_callback(on, Thunk<&C::on_begin_headers>::call);
  nghttp2_session_callbacks_set_on_header_callback(on, Thunk<&C::on_header>::call);
  nghttp2_session_callbacks_set_on_invalid_header_callback2(on, drop_field);
  nghttp2_session_callbacks_set_on_data_chunk_recv_callback(on, Thunk<&C::on_data>::call);
  nghttp2_session_callbacks_set_on_frame_recv_callback(on, Thunk<&C::on_frame>::call);
  nghttp2_session_callbacks_set_on_invalid_frame_recv_callback(on,
                                                               Thunk<&C::on_invalid_frame>::call);
  nghttp2_session_callbacks_set_on_stream_close_callback(on, Thunk<&C::on_close>::call);
  nghttp2_session_callbacks_set_on_frame_send_callback(on, Thunk<&C::on_sent>::call);
  nghttp2_session_callbacks_set_on_frame_not_send_callback(on, Thunk<&C::on_not_sent>::call);
  nghttp2_session_callbacks_set_send_data_callback(on, Thunk<&C::copy_body>::call);
  if (options.padding != Padding::none) {
    nghttp2_session_callbacks_set_select_padding_callback2(on, Thunk<&C::choose_padding>::call);
  }
  nghttp2_option* option = make_option(options);
  nghttp2_session* session = nullptr;
  const auto make = options.client ? nghttp2_session_client_new2 : nghttp2_session_server_new2;
  GYRE_CHECK(make(&session, on, self, option) == 0);
  nghttp2_option_del(option);
  nghttp2_session_callbacks_del(on);
  return session;
}

Connection::Connection(const Options& options)
    : options_(options), session_(make_session(options, this)) {}

Connection::~Connection() { nghttp2_session_del(session_); }

Connection::Stream* Connection::find(StreamId id) {
  const auto found = streams_.find(id);
  return found == streams_.end() ? nullptr : &found->second;
}

// A later change of the setting does not affect a stream that is already open.
Connection::Stream& Connection::open(StreamId id) {
  constexpr std::uint32_t most = 16U << 20U;
  Stream& stream = streams_[id];
  stream.header_limit = std::min(
      most, nghttp2_session_get_local_settings(session_, NGHTTP2_SETTINGS_MAX_HEADER_LIST_SIZE));
  return stream;
}

int Connection::on_close(StreamId id, std::uint32_t code) {
  if (const Stream* stream = find(id)) {
    held_ -= stream->held;
    streams_.erase(id);
    tell({Event::Kind::closed, id, code});
  }
  return 0;
}

void Connection::tell(Event event) {
  if (over_) return;
  over_ = event.kind == Event::Kind::failure || event.kind == Event::Kind::abuse;
  events_.push_back(std::move(event));
}

void Connection::fail(int error) {
  tell({Event::Kind::failure, 0, static_cast<std::uint32_t>(-error)});
}

Event Connection::next_event() {
  if (events_.empty()) return {};
  Event event = std::move(events_.front());
  events_.pop_front();
  return event;
}

int Connection::set_window(std::int32_t size) {
  return nghttp2_session_set_local_window_size(session_, NGHTTP2_FLAG_NONE, 0, size);
}

int Connection::set_next_stream(StreamId id) {
  return nghttp2_session_set_next_stream_id(session_, id);
}

std::size_t Connection::unsent(StreamId id) {
  if (id != 0) return find(id) != nullptr ? find(id)->unsent : 0;
  std::size_t total = 0;
  for (const auto& [_, stream] : streams_) total += stream.unsent;
  return total;
}

std::vector<double> Connection::state() {
  return figures(
      nghttp2_session_get_effective_local_window_size(session_),
      nghttp2_session_get_effective_recv_data_length(session_),
      nghttp2_session_get_next_stream_id(session_), nghttp2_session_get_local_window_size(session_),
      nghttp2_session_get_last_proc_stream_id(session_),
      nghttp2_session_get_remote_window_size(session_),
      nghttp2_session_get_outbound_queue_size(session_),
      nghttp2_session_get_hd_deflate_dynamic_table_size(session_),
      nghttp2_session_get_hd_inflate_dynamic_table_size(session_), frames_received_, frames_sent_);
}

std::vector<double> Connection::stream_state(StreamId id) {
  nghttp2_stream* stream = nghttp2_session_find_stream(session_, id);
  if (stream == nullptr) return figures(NGHTTP2_STREAM_STATE_IDLE, 0, 0, 0, 0, 0);
  return figures(nghttp2_stream_get_state(stream), NGHTTP2_DEFAULT_WEIGHT, 0,
                 nghttp2_session_get_stream_local_close(session_, id),
                 nghttp2_session_get_stream_remote_close(session_, id),
                 nghttp2_session_get_stream_local_window_size(session_, id));
}

}  // namespace gyre::http2
