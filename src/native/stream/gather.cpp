#include "native/stream/gather.hpp"

#include <cstring>

namespace gyre {
namespace {

// Up to here a copy costs less than another entry in the vector, and than making V8 move a small
// array off its heap.
constexpr std::size_t most_copied = 1024;
constexpr std::size_t least_block = std::size_t{64} * 1024;

}  // namespace

// What the stream did not take at once, with everything that keeps those bytes valid.
class Gather::Queued final : public ByteStream::Dependent {
 public:
  explicit Queued(ByteStream::Done done) : done_(done) {
    request.done = bind<&Queued::finish>(this);
  }

  WriteRequest request;
  std::vector<Bytes> buffers;
  std::vector<std::shared_ptr<void>> keepers;

 private:
  void finish(Result<void> result) {
    const ByteStream::Done done = done_;
    delete this;
    done(result);
  }

  ByteStream::Done done_;
};

// NOLINTNEXTLINE(*-member-init): clearing the arrays would cost more than most writes.
Gather::Gather(js::Runtime& runtime) : runtime_(runtime) { room_ = stack_; }

std::span<std::byte> Gather::reserve(std::size_t size) {
  if (size > room_.size()) {
    const std::size_t capacity = std::max(size, least_block);
    auto block = std::make_shared_for_overwrite<std::byte[]>(capacity);
    room_ = {block.get(), capacity};
    joins_last_ = false;
    blocks_.push_back(std::move(block));
  }
  return room_.first(size);
}

void Gather::commit(std::size_t size) {
  if (size == 0) return;
  if (std::exchange(joins_last_, true)) {
    buffers_.back() = {buffers_.back().data(), buffers_.back().size() + size};
  } else {
    buffers_.emplace_back(room_.first(size));
  }
  room_ = room_.subspan(size);
  size_ += size;
}

void Gather::copy(Bytes bytes) {
  std::ranges::copy(bytes, reserve(bytes.size()).begin());
  commit(bytes.size());
}

bool Gather::add(js::Value chunk, Encoding encoding) {
  if (chunk->IsString()) {
    add_text(chunk.As<v8::String>(), encoding);
  } else if (chunk->IsArrayBufferView()) {
    add_view(chunk.As<v8::ArrayBufferView>());
  } else {
    return false;
  }
  return true;
}

void Gather::add_text(v8::Local<v8::String> text, Encoding encoding) {
  v8::Isolate* isolate = runtime_.isolate();
  // Measuring is a pass of its own, which is skipped when the worst case fits.
  std::size_t most = js::encoded_bound(text, encoding);
  if (most > room_.size()) most = js::encoded_size(isolate, text, encoding);
  commit(js::encode(isolate, text, encoding, reserve(most)));
}

void Gather::add_view(v8::Local<v8::ArrayBufferView> view) {
  const std::size_t size = view->ByteLength();
  if (size <= most_copied) return commit(view->CopyContents(reserve(size).data(), size));
  std::span<std::byte> memory;
  js::memory_of(view, memory);
  borrowed_.push_back({buffers_.size(), view});
  buffers_.emplace_back(memory);
  joins_last_ = false;
  size_ += memory.size();
}

void Gather::keep_for(Queued& write) {
  write.buffers.assign(buffers_.begin(), buffers_.end());
  write.keepers = std::move(blocks_);
  for (const auto& [index, view] : borrowed_) {
    std::span<std::byte> memory;
    GYRE_CHECK(js::hold_memory(view, false, memory, write.keepers.emplace_back()));
    write.buffers[index] = memory;
  }
  const std::less<const std::byte*> before;
  for (Bytes& buffer : write.buffers) {
    if (before(buffer.data(), stack_.data()) || !before(buffer.data(), stack_.end())) continue;
    auto moved = std::make_shared_for_overwrite<std::byte[]>(buffer.size());
    std::memcpy(moved.get(), buffer.data(), buffer.size());
    buffer = {moved.get(), buffer.size()};
    write.keepers.push_back(std::move(moved));
  }
}

Result<Gather::Sent> Gather::send(ByteStream& stream, ByteStream::Done done,
                                  Descriptor descriptor) {
  const auto taken = stream.try_write(buffers_, descriptor);
  if (!taken) return std::unexpected(taken.error());
  // An empty write completes in its turn, like any other.
  if (*taken == size_ && (size_ > 0 || stream.bytes_queued() == 0)) return Sent::whole;
  auto* write = new Queued(done);
  stream.keep(*write);
  keep_for(*write);
  write->request.buffers = write->buffers;
  write->request.written = *taken;
  write->request.descriptor = descriptor;
  stream.write(write->request);
  return Sent::queued;
}

Status Gather::send_for_owner(ByteStream& stream, Descriptor descriptor) {
  const auto sent = send(stream, bind<&ByteStream::tell_written>(&stream), descriptor);
  return sent ? std::to_underlying(*sent) : sent.error().number();
}

}  // namespace gyre
