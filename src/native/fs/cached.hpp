// Answers that the kernel has in memory, for a thread that must not wait for a disk or a network.
// Each gives nothing if it would have to: the caller then makes the blocking call.
#pragma once

#include <array>

#include "native/fs/contents.hpp"

namespace gyre::files {

std::optional<Status> cached_status(const Path& path, Links links);

struct CachedRead {
  std::size_t count;
  bool complete;  // Otherwise the rest is on the disk, and a blocking read must go on from `count`.
};

std::optional<CachedRead> cached_read(Descriptor file, iovec into, Position position);

// True if closing it has nothing to write back or to delete.
bool closes_at_once(Descriptor file);

// With O_RDONLY.
std::optional<Descriptor> cached_open(const Path& path);

class CachedReader {
 public:
  // Failing the contents, it may give a file that it has opened, for finish_reading().
  std::variant<Contents, File> read(const Path& path, std::size_t limit);

 private:
  // Hashes of paths that last led to a plain file on a local disk, and so are opened without a look
  // first. That saves a third of the work of reading the same file again.
  std::array<std::size_t, 4096> trusted_{};
};

// Blocks. Opening such a file again would not do: a FIFO's writer has seen the first reader come.
Outcome<Contents> finish_reading(const File& file, std::size_t limit);

}  // namespace gyre::files
