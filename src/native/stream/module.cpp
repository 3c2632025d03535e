// gyre:native/stream: what every ByteStream can do, and making one from a descriptor.
#include "engine/module.hpp"
#include "native/stream/gather.hpp"
#include "native/stream/socket_stream.hpp"

namespace gyre {
namespace {

using Chunk = js::Typed<"string | ArrayBufferView">;

void set_hooks(StreamState& state, StreamHooks hooks) { state.hooks = std::move(hooks); }

void set_owner(ByteStream& stream, js::Value owner) { stream.set_owner(owner); }

Status read_start(ByteStream& stream) { return status_of(stream.read_start()); }

Status write(ByteStream& stream, Chunk chunk, Encoding encoding, Descriptor descriptor) {
  Gather out(stream.runtime());
  if (!out.add(chunk.value, encoding)) return Error{Errc::einval}.number();
  return out.send_for_owner(stream, descriptor);
}

// The vector has copied the elements out, so no getter can run while they are gathered.
Status write_many(ByteStream& stream, const std::vector<Chunk>& chunks,
                  std::span<const std::byte> encodings) {
  Gather out(stream.runtime());
  for (std::size_t i = 0; i < chunks.size(); i++) {
    if (i >= encodings.size() || !out.add(chunks[i].value, static_cast<Encoding>(encodings[i]))) {
      return Error{Errc::einval}.number();
    }
  }
  return out.send_for_owner(stream);
}

Status shutdown(ByteStream& stream) {
  return status_of(stream.shutdown(bind<&ByteStream::tell_shut_down>(&stream)));
}

void set_idle_limit(ByteStream& stream, double milliseconds) {
  const std::chrono::duration<double, std::milli> limit(
      milliseconds > 0 ? std::min<double>(milliseconds, INT32_MAX) : 0);
  stream.set_idle_limit(std::chrono::ceil<Duration>(limit));
}

double bytes_read(ByteStream& stream) { return static_cast<double>(stream.bytes_read()); }
double bytes_written(ByteStream& stream) { return static_cast<double>(stream.bytes_written()); }
double bytes_queued(ByteStream& stream) { return static_cast<double>(stream.bytes_queued()); }

std::unique_ptr<SocketStream> make_socket(js::Runtime& runtime, SocketStream::Role role) {
  return std::make_unique<SocketStream>(runtime, std::min(role, SocketStream::Role::tty));
}

Status open(SocketStream& stream, Descriptor descriptor, bool blocking, bool ipc) {
  if (stream.closed()) return Error{Errc::ebadf}.number();
  return status_of(stream.socket().open(descriptor, {.blocking = blocking, .ipc = ipc}));
}

Descriptor descriptor_of(SocketStream& stream) { return stream.socket().descriptor(); }
Descriptor take_descriptor(SocketStream& stream) { return stream.socket().take_descriptor(); }
void set_blocking(SocketStream& stream, bool blocking) { stream.socket().set_blocking(blocking); }

js::Typed<"'unknown' | 'file' | 'tty' | 'pipe' | 'local' | 'tcp' | 'udp'"> descriptor_kind(
    js::Runtime& runtime, Descriptor descriptor) {
  static constexpr std::array names{"unknown", "file", "tty", "pipe", "local", "tcp", "udp"};
  return {js::intern(runtime.isolate(), names[std::to_underlying(classify(descriptor))])};
}

}  // namespace

void define_stream(js::Module& module) {
  module.function<&set_hooks>("setHooks");
  module.function<&set_owner>("setOwner");
  module.function<&read_start>("readStart");
  module.function<&ByteStream::read_stop>("readStop");
  module.function<&ByteStream::read_into>("readInto");
  module.function<&write>("write");
  module.function<&write_many>("writeMany");
  module.function<&shutdown>("shutdown");
  module.function<&ByteStream::close>("close");
  module.function<&ByteStream::set_referenced>("setReferenced");
  module.function<&ByteStream::referenced>("referenced");
  module.function<&set_idle_limit>("setIdleLimit");
  module.function<&bytes_read>("bytesRead");
  module.function<&bytes_written>("bytesWritten");
  module.function<&bytes_queued>("bytesQueued");

  module.function<&make_socket>("makeSocket");
  module.function<&open>("open");
  module.function<&descriptor_of>("descriptorOf");
  module.function<&take_descriptor>("takeDescriptor");
  module.function<&set_blocking>("setBlocking");

  module.function<&descriptor_kind>("descriptorKind");
}

}  // namespace gyre
