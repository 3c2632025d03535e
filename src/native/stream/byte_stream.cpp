#include "native/stream/byte_stream.hpp"

#include <cstring>

namespace gyre {
namespace {

const StreamHooks& hooks(const ByteStream& stream) {
  return stream.runtime().state<StreamState>().hooks;
}

}  // namespace

void StreamConsumer::attach(ByteStream& stream) {
  detach();
  if (stream.consumer_ != nullptr) stream.consumer_->detach();
  stream.consumer_ = this;
  source_ = &stream;
}

void StreamConsumer::detach() {
  if (source_ != nullptr) std::exchange(source_, nullptr)->consumer_ = nullptr;
}

void StreamConsumer::on_end(Error reason) { source_->tell_end(reason); }

ByteStream::ByteStream(js::Runtime& runtime, const js::NativeType& derived)
    : Native(runtime, derived) {
  pin();
}

ByteStream::~ByteStream() {
  if (consumer_ != nullptr) consumer_->detach();
  while (const Dependent* dependent = dependents_.pop_front()) delete dependent;
}

Result<std::size_t> ByteStream::try_write(std::span<const Bytes> buffers, Descriptor descriptor) {
  if (closed_) return fail(Errc::ebadf, "write");
  note_activity();
  auto taken = write_now(buffers, descriptor);
  if (taken) bytes_written_ += *taken;
  return taken;
}

void ByteStream::write(WriteRequest& request) {
  GYRE_CHECK(!closed_);
  for (const Bytes buffer : request.buffers) bytes_written_ += buffer.size();
  bytes_written_ -= request.written;
  note_activity();
  write_later(request);
  queued_when_last_seen_ = bytes_queued();
}

Result<void> ByteStream::shutdown(Done done) {
  if (closed_) return fail(Errc::ebadf, "shutdown");
  return begin_shutdown(done);
}

void ByteStream::close() {
  if (std::exchange(closed_, true)) return;
  set_idle_limit(Duration::zero());
  begin_close();
}

void ByteStream::finish_close() {
  idle_.reset();
  if (StreamConsumer* consumer = consumer_) {
    consumer->detach();
    consumer->on_source_closed();
  }
  hooks(*this).closed.dispatch(*this);
  unpin();
}

void ByteStream::set_idle_limit(Duration limit) {
  if (closed_) limit = Duration::zero();
  if (!idle_) {
    if (limit == Duration::zero()) return;
    idle_ = std::make_unique<IdleTimer>(runtime().loop(), bind<&ByteStream::on_idle>(this));
  }
  idle_->set_limit(limit);
}

void ByteStream::note_activity() {
  if (idle_) idle_->touch();
}

void ByteStream::on_idle() {
  // A long write that is still draining is activity, though nothing has announced it.
  const std::size_t queued = bytes_queued();
  if (queued > 0 && queued != std::exchange(queued_when_last_seen_, queued)) return note_activity();
  hooks(*this).idle.dispatch(*this);
}

void ByteStream::deliver(Result<std::span<std::byte>> input) {
  note_activity();
  if (!input)
    return consumer_ != nullptr ? consumer_->on_end(input.error()) : tell_end(input.error());
  bytes_read_ += input->size();
  if (consumer_ != nullptr) return consumer_->on_data(*input);
  tell_data(*input);
}

void ByteStream::read_into(js::Held<std::byte> target) {
  if (target.span().empty()) return read_target_.reset();
  limit_reads(target.span().size());
  read_target_ = std::make_unique<js::Held<std::byte>>(std::move(target));
}

void ByteStream::tell_data(Bytes bytes) {
  v8::Isolate* isolate = runtime().isolate();
  while (!bytes.empty() && !closed_) {
    const v8::HandleScope scope(isolate);
    js::Value input;
    std::span<std::byte> target;
    if (read_target_) {
      target = read_target_->span().first(std::min(bytes.size(), read_target_->span().size()));
      input = js::to_js(runtime(), target.size());
    } else {
      auto buffer = v8::ArrayBuffer::New(isolate, bytes.size(),
                                         v8::BackingStoreInitializationMode::kUninitialized);
      target = {static_cast<std::byte*>(buffer->Data()), bytes.size()};
      input = buffer;
    }
    std::memcpy(target.data(), bytes.data(), target.size());
    bytes = bytes.subspan(target.size());
    hooks(*this).data.dispatch(runtime(), owner(), {input});
  }
}

void ByteStream::tell_end(Error reason) { hooks(*this).end.dispatch(*this, reason.number()); }

void ByteStream::tell_written(Result<void> result) {
  note_activity();
  hooks(*this).written.dispatch(*this, status_of(result));
}

void ByteStream::tell_shut_down(Result<void> result) {
  hooks(*this).shut_down.dispatch(*this, status_of(result));
}

}  // namespace gyre
