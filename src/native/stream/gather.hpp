// Collects strings, buffers and bytes into one write. It lives on the stack for the length of one
// native call, and allocates nothing unless the write is large or has to wait.
//
//     Gather out(runtime);
//     out.copy("HTTP/1.1 200 OK\r\n\r\n");
//     out.add(body, Encoding::utf8);
//     return out.send_for_owner(stream);
#pragma once

#include <memory_resource>

#include "native/buffer/text.hpp"
#include "native/stream/byte_stream.hpp"

namespace gyre {

class Gather {
 public:
  enum class Sent : std::uint8_t { whole, queued };

  explicit Gather(js::Runtime& runtime);
  Gather(const Gather&) = delete;
  Gather& operator=(const Gather&) = delete;

  void copy(Bytes bytes);
  void copy(std::string_view text) { copy(std::as_bytes(std::span(text))); }
  // A string, or a view, whose memory is not copied unless it is small. False for anything else.
  // No JavaScript may run between this and send(), since it could detach the view.
  bool add(js::Value chunk, Encoding encoding = Encoding::utf8);

  // Room for the caller to fill, and then to say how much of it is part of the write.
  std::span<std::byte> reserve(std::size_t size);
  void commit(std::size_t size);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<const Bytes> buffers() const { return buffers_; }

  // Call one of these, once. `done` runs only if the write was queued.
  Result<Sent> send(ByteStream& stream, ByteStream::Done done,
                    Descriptor descriptor = no_descriptor);
  // Returns what StreamHandle.write() does: 0, an error, or 1 if the write was queued. In that case
  // the library must call the handle's afterWrite() before it writes again.
  Status send_for_owner(ByteStream& stream, Descriptor descriptor = no_descriptor);

 private:
  struct Borrowed {
    std::size_t index;  // In buffers_.
    js::Value view;
  };
  class Queued;

  void add_text(v8::Local<v8::String> text, Encoding encoding);
  void add_view(v8::Local<v8::ArrayBufferView> view);
  void keep_for(Queued& write);

  static constexpr std::size_t stack_size = std::size_t{16} * 1024;

  js::Runtime& runtime_;
  std::size_t size_ = 0;
  std::span<std::byte> room_;
  bool joins_last_ = false;  // Whether room_ begins where the last buffer ends.
  std::vector<std::shared_ptr<void>> blocks_;
  std::array<std::byte, 512> list_space_;
  std::pmr::monotonic_buffer_resource lists_{list_space_.data(), list_space_.size()};
  std::pmr::vector<Bytes> buffers_{&lists_};
  std::pmr::vector<Borrowed> borrowed_{&lists_};
  std::array<std::byte, stack_size> stack_;
};

}  // namespace gyre
