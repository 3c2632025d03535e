#include "native/fs/cached.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>

namespace gyre::files {
namespace {

// From <linux/openat2.h>, which is newer than the oldest headers that gyre builds with.
struct OpenHow {
  std::uint64_t flags, mode, resolve;
};
constexpr long openat2_call = 437;
constexpr std::uint64_t resolve_cached = 0x20;

// Fails if any step of the look-up would leave memory, and on kernels before 5.12.
File open_cached(const Path& path, unsigned flags) {
  const OpenHow how{flags | O_CLOEXEC, 0, resolve_cached};
  return File(static_cast<int>(::syscall(openat2_call, AT_FDCWD, path.c_str(), &how, sizeof how)));
}

// Network and FUSE file systems, which may ask a server at any call, have no block device.
bool on_local_disk(const struct statx& found) { return found.stx_dev_major != 0; }

bool is_plain(const struct statx& found) { return on_local_disk(found) && S_ISREG(found.stx_mode); }

bool peek(Descriptor file, struct statx& found) {
  return file >= 0 && ::statx(file, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
                              STATX_BASIC_STATS | STATX_BTIME, &found) == 0;
}

}  // namespace

std::optional<Status> cached_status(const Path& path, Links links) {
  struct statx found;
  if (!peek(open_cached(path, O_PATH | (links == Links::keep ? O_NOFOLLOW : 0)).get(), found))
    return {};
  if (!on_local_disk(found)) return {};
  return to_status(found);
}

std::optional<CachedRead> cached_read(Descriptor file, iovec into, Position position) {
  struct statx found;
  // O_DIRECT waits for the disk whatever it is told.
  if (!peek(file, found) || !is_plain(found) || (::fcntl(file, F_GETFL) & O_DIRECT) != 0) return {};
  const std::int64_t offset = std::max<std::int64_t>(position.offset, -1);
  const ssize_t count = ::preadv2(file, &into, 1, offset, RWF_NOWAIT);
  if (count < 0) return {};
  const auto size = static_cast<std::size_t>(count);
  if (size == into.iov_len) return CachedRead{size, true};
  // Linux 5.9 and 5.10 could give zero before the end, so only the position is believed.
  const std::int64_t reached = offset < 0 ? ::lseek(file, 0, SEEK_CUR) : offset + count;
  return CachedRead{size, std::cmp_greater_equal(reached, found.stx_size)};
}

bool closes_at_once(Descriptor file) {
  struct statx found;
  if (!peek(file, found) || !is_plain(found) || found.stx_nlink == 0) return false;
  return (::fcntl(file, F_GETFL) & O_ACCMODE) == O_RDONLY;
}

File CachedReader::open_plain(const Path& path, std::size_t limit, std::size_t& size) {
  struct statx found;
  auto suits = [&](const File& file) {
    return peek(file.get(), found) && is_plain(found) && found.stx_size <= limit;
  };
  const std::size_t hash = std::hash<std::string>()(path.bytes);
  std::size_t& trusted = trusted_[hash % trusted_.size()];
  // O_PATH looks without opening. Merely opening a FIFO or a device would have effects.
  if (std::exchange(trusted, 0) != hash && !suits(open_cached(path, O_PATH))) return File(-1);
  File file = open_cached(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
  if (!suits(file)) return File(-1);
  trusted = hash;
  size = found.stx_size;
  return File(file.release());
}

std::optional<Descriptor> CachedReader::open(const Path& path) {
  std::size_t size = 0;
  File file = open_plain(path, SIZE_MAX, size);
  // The program did not ask for O_NONBLOCK.
  if (!file || ::fcntl(file.get(), F_SETFL, 0) != 0) return {};
  return file.release();
}

std::optional<Contents> CachedReader::read(const Path& path, std::size_t limit) {
  Contents contents;
  const File file = open_plain(path, limit, contents.size);
  if (!file || !contents.reserve(contents.size)) return {};
  // Less than all means that the rest is not in memory.
  const iovec whole{contents.data.get(), contents.size};
  if (!std::cmp_equal(::preadv2(file.get(), &whole, 1, 0, RWF_NOWAIT), contents.size)) return {};
  return contents;
}

}  // namespace gyre::files
