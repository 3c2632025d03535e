// File operations that are one system call, or nearly.
#pragma once

#include <sys/stat.h>
#include <sys/uio.h>

#include <cstdint>
#include <span>

#include "native/fs/outcome.hpp"

namespace gyre::files {

// Where a transfer starts. A negative offset means the file's own position, which then advances.
struct Position {
  std::int64_t offset = -1;
};

struct Timestamp {
  std::int64_t seconds = 0;
  std::int64_t nanoseconds = 0;
};

struct Status {
  std::uint64_t device, mode, links, user, group, represented_device, block_size, inode, size,
      blocks;
  Timestamp accessed, modified, changed, created;
};

Status to_status(const struct statx& found);

struct VolumeStatus {
  std::uint64_t type, block_size, fragment_size, blocks, free_blocks, available_blocks, files,
      free_files;
};

// Whether a call on a symbolic link concerns what it points to.
enum class Links : std::uint8_t { keep, follow };

Outcome<Descriptor> open(const Path& path, int flags, std::uint32_t mode);
Outcome<void> close(Descriptor file);

Outcome<std::size_t> read(Descriptor file, std::span<const iovec> into, Position position);
// Writes everything, unless an error follows some progress: the count then says how far it got.
Outcome<std::size_t> write(Descriptor file, std::span<iovec> from, Position position);

Outcome<Status> status(const Path& path, Links links);
Outcome<Status> status_of(Descriptor file);
Outcome<VolumeStatus> volume_status(const Path& path);
Outcome<void> access(const Path& path, int mode);
bool exists(const Path& path);

Outcome<void> truncate(const Path& path, std::int64_t length);
Outcome<void> truncate_open(Descriptor file, std::int64_t length);
Outcome<void> flush(Descriptor file);
Outcome<void> flush_data(Descriptor file);

Outcome<void> set_mode(const Path& path, std::uint32_t mode);
Outcome<void> set_mode_of(Descriptor file, std::uint32_t mode);
// An id of -1 is left as it is.
Outcome<void> set_owner(const Path& path, std::int64_t user, std::int64_t group, Links links);
Outcome<void> set_owner_of(Descriptor file, std::int64_t user, std::int64_t group);
// Seconds since 1970. A time that is NaN is left as it is, and an infinite one means now.
Outcome<void> set_times(const Path& path, double accessed, double modified, Links links);
Outcome<void> set_times_of(Descriptor file, double accessed, double modified);

Outcome<void> rename(const Path& from, const Path& to);
Outcome<void> link(const Path& existing, const Path& path);
Outcome<void> symlink(const Path& target, const Path& path);
Outcome<void> unlink(const Path& path);
Outcome<Path> read_link(const Path& path);
Outcome<Path> real_path(const Path& path);

}  // namespace gyre::files
