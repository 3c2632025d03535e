#include "native/fs/cached.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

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

bool peek(const File& file, struct statx& found) {
  return file && ::statx(file.get(), "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
                         STATX_BASIC_STATS | STATX_BTIME, &found) == 0;
}

}  // namespace

std::optional<Status> cached_status(const Path& path, Links links) {
  struct statx found;
  if (!peek(open_cached(path, O_PATH | (links == Links::keep ? O_NOFOLLOW : 0)), found)) return {};
  if (!on_local_disk(found)) return {};
  return to_status(found);
}

std::optional<Contents> cached_contents(const Path& path, std::size_t limit) {
  // O_PATH looks without opening. Merely opening a FIFO or a device would have effects.
  struct statx found;
  if (!peek(open_cached(path, O_PATH), found)) return {};
  if (!on_local_disk(found) || !S_ISREG(found.stx_mode) || found.stx_size > limit) return {};

  const File file = open_cached(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
  Contents contents{nullptr, found.stx_size};
  // The spare byte shows a file that has grown or been replaced since.
  if (!file || !contents.reserve(contents.size + 1)) return {};
  const iovec whole{contents.data.get(), contents.size + 1};
  if (!std::cmp_equal(::preadv2(file.get(), &whole, 1, 0, RWF_NOWAIT), contents.size)) return {};
  return contents;
}

}  // namespace gyre::files
