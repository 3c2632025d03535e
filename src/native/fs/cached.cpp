#include "native/fs/cached.hpp"

#include <fcntl.h>
#include <poll.h>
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

// O_NONBLOCK, or another process's lease on the file would be waited for.
constexpr unsigned for_reading = O_RDONLY | O_NONBLOCK | O_NOCTTY;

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

// O_PATH looks without opening. Merely opening a FIFO or a device would have effects.
bool leads_to_plain(const Path& path, std::size_t limit) {
  struct statx found;
  return peek(open_cached(path, O_PATH).get(), found) && is_plain(found) && found.stx_size <= limit;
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

std::optional<Descriptor> cached_open(const Path& path) {
  if (!leads_to_plain(path, SIZE_MAX)) return {};
  File file = open_cached(path, for_reading);
  // The program did not ask for O_NONBLOCK.
  if (!file || ::fcntl(file.get(), F_SETFL, 0) != 0) return {};
  return file.release();
}

std::variant<Contents, File> CachedReader::read(const Path& path, std::size_t limit) {
  const std::size_t hash = std::hash<std::string>()(path.bytes);
  std::size_t& trusted = trusted_[hash % trusted_.size()];
  if (std::exchange(trusted, 0) != hash && !leads_to_plain(path, limit)) return File();
  File file = open_cached(path, for_reading);
  struct statx found;
  if (!peek(file.get(), found) || !is_plain(found) || found.stx_size > limit) return file;
  trusted = hash;

  Contents contents{nullptr, found.stx_size};
  if (!contents.reserve(contents.size)) return file;
  // Less than all means that the rest is not in memory.
  const iovec whole{contents.data.get(), contents.size};
  if (!std::cmp_equal(::preadv2(file.get(), &whole, 1, 0, RWF_NOWAIT), contents.size)) return file;
  return contents;
}

Outcome<Contents> finish_reading(const File& file, std::size_t limit) {
  // A FIFO reads as ended until it has had a writer, which a blocking open would have waited for.
  pollfd wanted{.fd = file.get(), .events = POLLIN};
  if (uninterrupted([&] { return ::poll(&wanted, 1, -1); }) < 0) return failed("read");
  if (::fcntl(file.get(), F_SETFL, 0) != 0) return failed("read");
  return read_file(file.get(), O_RDONLY, limit);
}

}  // namespace gyre::files
