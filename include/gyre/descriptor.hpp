// The operating system's open files, and how a handle waits on one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "gyre/error.hpp"
#include "gyre/handle.hpp"

namespace gyre {

using Descriptor = int;
inline constexpr Descriptor no_descriptor = -1;

using Bytes = std::span<const std::byte>;

enum class DescriptorKind : std::uint8_t {
  unknown,
  file,  // Also a device that is no terminal, such as /dev/null.
  tty,
  pipe,
  local,  // A Unix stream socket.
  tcp,
  udp,
};

// `unknown` for a descriptor that is not open, too.
DescriptorKind classify(Descriptor descriptor);

struct PipeEnds {
  Descriptor read = no_descriptor;
  Descriptor write = no_descriptor;
};

// The caller owns both, and no child inherits them.
Result<PipeEnds> make_pipe();

// A set of the bits below.
using Events = std::uint8_t;
inline constexpr Events readable = 1;
inline constexpr Events writable = 2;
inline constexpr Events hung_up = 4;  // Or failed. It comes unasked, with all that was asked for.

class IoHandle;

// One descriptor as the back end sees it. The kernel is never given its address.
struct Channel : ListNode {  // Listed while `ready` waits to be delivered.
  explicit Channel(IoHandle& handle) : owner(handle) {}
  IoHandle& owner;
  Channel* sibling = nullptr;  // Another that waits on the same descriptor.
  Descriptor descriptor = no_descriptor;
  DescriptorKind kind = DescriptorKind::unknown;
  Events wanted = 0;
  Events ready = 0;
  bool holds_address = false;  // It listens or is bound, so it must end with the process.
};

// The base of the handles that wait on a descriptor.
class IoHandle : public Handle {
 public:
  // `no_descriptor` before it has one, and after close().
  [[nodiscard]] Descriptor descriptor() const { return channel_.descriptor; }
  [[nodiscard]] DescriptorKind kind() const { return channel_.kind; }

 protected:
  explicit IoHandle(Loop& loop) : Handle(loop) {}

  [[nodiscard]] Channel& channel() { return channel_; }
  [[nodiscard]] const Channel& channel() const { return channel_; }
  // It must have no descriptor.
  void attach(Descriptor descriptor, DescriptorKind kind);
  void want(Events events, bool wanted);
  // Stops waiting and lets go of the descriptor, which stays open.
  Descriptor detach();

 private:
  friend class LoopCore;

  virtual void on_ready(Events events) = 0;

  Channel channel_{*this};
};

// Watches a descriptor that something else reads, writes and closes: inotify's, or a resolver's.
// It calls back in every poll phase for as long as the descriptor is ready.
class Watcher final : public IoHandle {
 public:
  Watcher(Loop& loop, Callback<Events> callback) : IoHandle(loop), callback_(callback) {}
  ~Watcher() override { stop(); }

  // Replaces what was watched before. A descriptor that cannot be waited on is always ready.
  void start(Descriptor descriptor, Events events);
  // Call it before the descriptor is closed.
  void stop();

 private:
  void on_ready(Events events) override { callback_(events); }
  void on_close() override { stop(); }

  Callback<Events> callback_;
};

}  // namespace gyre
