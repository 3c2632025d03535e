#include "native/fs/changes.hpp"

#include <sys/inotify.h>

#include <array>

namespace gyre::files {
namespace {

constexpr unsigned altering = IN_MODIFY | IN_ATTRIB;
constexpr unsigned appearing = IN_CREATE | IN_MOVED_TO;
constexpr unsigned vanishing = IN_DELETE | IN_MOVED_FROM | IN_DELETE_SELF | IN_MOVE_SELF;

unsigned bits_of(std::uint32_t mask) {
  auto bit = [&](unsigned kernel_bits, unsigned ours) {
    return (mask & kernel_bits) != 0 ? ours : 0;
  };
  return bit(altering, Change::altered) | bit(appearing, Change::appeared) |
         bit(vanishing, Change::vanished) | bit(IN_ISDIR, Change::directory) |
         bit(IN_IGNORED, Change::ended) | bit(IN_Q_OVERFLOW, Change::lost);
}

}  // namespace

ChangeFeed::ChangeFeed(Loop& loop, Callback<const Change&> callback)
    : callback_(callback), watcher_(loop, bind<&ChangeFeed::on_readable>(this)) {
  watcher_.unref();
}

Outcome<WatchId> ChangeFeed::add(const Path& path) {
  if (!queue_) {
    const Descriptor queue = ::inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (queue < 0) return failed("watch", path);
    queue_.emplace(queue);
    watcher_.start(queue, readable);
  }
  const int watch =
      ::inotify_add_watch(queue_->get(), path.c_str(), altering | appearing | vanishing);
  if (watch < 0) return failed("watch", path);
  return watch;
}

void ChangeFeed::remove(WatchId watch) {
  // It fails only if the watch has ended by itself.
  if (queue_) ::inotify_rm_watch(queue_->get(), watch);
}

void ChangeFeed::hold_loop(bool hold) {
  if (hold) {
    watcher_.ref();
  } else {
    watcher_.unref();
  }
}

// One read per poll phase, so that a storm of changes starves nothing.
void ChangeFeed::on_readable(Events /*events*/) {
  alignas(inotify_event) std::array<char, std::size_t{16} << 10U> batch;
  const ssize_t size = ::read(queue_->get(), batch.data(), batch.size());
  for (ssize_t at = 0; at < size;) {
    const auto& event = *reinterpret_cast<const inotify_event*>(&batch[at]);
    at += static_cast<ssize_t>(sizeof event + event.len);
    callback_({event.wd, bits_of(event.mask), Path{event.len > 0 ? event.name : ""}});
  }
}

}  // namespace gyre::files
