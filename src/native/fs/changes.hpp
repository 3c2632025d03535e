// Reports changes to files and directories from the loop's poll phase. It needs no thread.
#pragma once

#include <cstdint>

#include "native/fs/outcome.hpp"

namespace gyre::files {

// Watches of the same file share a number.
using WatchId = int;

struct Change {
  enum Bits : std::uint8_t {
    altered = 1,    // Its content or attributes.
    appeared = 2,   // Created, or moved here.
    vanished = 4,   // Deleted, or moved away.
    directory = 8,  // What changed is a directory within the watched one.
    ended = 16,     // The watched file is gone, and the watch with it.
    lost = 32,      // The kernel's queue overflowed. This concerns every watch.
  };
  WatchId watch;
  unsigned bits;
  Path name;  // Within the watched directory. Empty for the watched file itself.
};

// The callback may add and remove watches, but not destroy the feed.
class ChangeFeed {
 public:
  ChangeFeed(Loop& loop, Callback<const Change&> callback);

  Outcome<WatchId> add(const Path& path);
  void remove(WatchId watch);
  // Whether it keeps the loop alive. At first it does not.
  void hold_loop(bool hold);
  [[nodiscard]] bool holds_loop() const { return watcher_.holds_loop(); }

 private:
  void on_readable(Events events);

  Callback<const Change&> callback_;
  std::optional<File>
      queue_;  // Opened with the first watch, and closed after watcher_ has stopped.
  Watcher watcher_;
};

}  // namespace gyre::files
