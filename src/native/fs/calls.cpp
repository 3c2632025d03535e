#include "native/fs/calls.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "gyre/blocking.hpp"
#include "os/posix/files.hpp"

namespace gyre::files {
namespace {

// Adds the files concerned to a failure of libgyre's.
template <class T, class... Paths>
Outcome<T> concerning(const Result<T>& result, const Paths&... paths) {
  if (!result) return std::unexpected(Failure{result.error(), paths...});
  if constexpr (!std::is_void_v<T>) return *result;
  return {};
}

int at_flags(Links links) { return links == Links::follow ? 0 : AT_SYMLINK_NOFOLLOW; }

int vector_count(std::span<const iovec> parts) {
  return static_cast<int>(std::min<std::size_t>(parts.size(), IOV_MAX));
}

std::span<std::byte> bytes_of(iovec part) {
  return {static_cast<std::byte*>(part.iov_base), part.iov_len};
}

Outcome<std::size_t> write_once(Descriptor file, std::span<const iovec> from, std::int64_t offset) {
  if (from.size() == 1) return concerning(blocking::write(file, bytes_of(from[0]), offset));
  const ssize_t count = uninterrupted([&] {
    if (offset >= 0) return ::pwritev(file, from.data(), vector_count(from), offset);
    return ::writev(file, from.data(), vector_count(from));
  });
  if (count < 0) return failed("write");
  return count;
}

std::span<iovec> skip(std::span<iovec> parts, std::size_t count) {
  while (!parts.empty() && parts[0].iov_len <= count) {
    count -= parts[0].iov_len;
    parts = parts.subspan(1);
  }
  if (!parts.empty()) {
    parts[0] = {static_cast<char*>(parts[0].iov_base) + count, parts[0].iov_len - count};
  }
  return parts;
}

std::optional<Status> status_at(Descriptor base, const char* path, int flags) {
  struct statx found;
  if (::statx(base, path, flags, STATX_BASIC_STATS | STATX_BTIME, &found) != 0) return {};
  return to_status(found);
}

// A double holds today's date to a fraction of a microsecond, so anything finer is rounding noise.
timespec to_timespec(double seconds) {
  if (std::isnan(seconds)) return {0, UTIME_OMIT};
  if (std::isinf(seconds)) return {0, UTIME_NOW};
  const double bounded = std::clamp(seconds, -0x1p62, 0x1p62);
  const double whole = std::floor(bounded);
  const long microseconds = std::lround((bounded - whole) * 1e6);
  return {static_cast<time_t>(whole) + microseconds / 1'000'000, microseconds % 1'000'000 * 1000};
}

}  // namespace

Status to_status(const struct statx& found) {
  auto time = [](statx_timestamp stamp) { return Timestamp{stamp.tv_sec, stamp.tv_nsec}; };
  return Status{
      .device = makedev(found.stx_dev_major, found.stx_dev_minor),
      .mode = found.stx_mode,
      .links = found.stx_nlink,
      .user = found.stx_uid,
      .group = found.stx_gid,
      .represented_device = makedev(found.stx_rdev_major, found.stx_rdev_minor),
      .block_size = found.stx_blksize,
      .inode = found.stx_ino,
      .size = found.stx_size,
      .blocks = found.stx_blocks,
      .accessed = time(found.stx_atime),
      .modified = time(found.stx_mtime),
      .changed = time(found.stx_ctime),
      .created = time(found.stx_btime),
  };
}

Outcome<Descriptor> open(const Path& path, int flags, std::uint32_t mode) {
  return concerning(os::open_file(path.bytes, flags, mode), path);
}

Outcome<void> close(Descriptor file) { return concerning(blocking::close(file)); }

Outcome<std::size_t> read(Descriptor file, std::span<const iovec> into, Position position) {
  if (into.size() == 1) return concerning(blocking::read(file, bytes_of(into[0]), position.offset));
  const ssize_t count = uninterrupted([&] {
    const int parts = vector_count(into);
    if (position.offset >= 0) return ::preadv(file, into.data(), parts, position.offset);
    return ::readv(file, into.data(), parts);
  });
  if (count < 0) return failed("read");
  return count;
}

Outcome<std::size_t> write(Descriptor file, std::span<iovec> from, Position position) {
  std::size_t total = 0;
  while (!from.empty()) {
    const auto written = write_once(file, from, position.offset);
    if (!written && total == 0) return written;
    if (!written) break;
    const auto count = static_cast<ssize_t>(*written);
    const std::size_t parts = from.size();
    from = skip(from, count);
    if (count == 0 && from.size() == parts) break;
    total += count;
    if (position.offset >= 0) position.offset += count;
  }
  return total;
}

Outcome<Status> status(const Path& path, Links links) {
  if (auto found = status_at(AT_FDCWD, path.c_str(), at_flags(links))) return *found;
  return failed(links == Links::follow ? "stat" : "lstat", path);
}

Outcome<Status> status_of(Descriptor file) {
  if (auto found = status_at(file, "", AT_EMPTY_PATH)) return *found;
  return failed("fstat");
}

Outcome<VolumeStatus> volume_status(const Path& path) {
  struct statfs found;
  if (::statfs(path.c_str(), &found) != 0) return failed("statfs", path);
  return VolumeStatus{
      .type = static_cast<std::uint64_t>(found.f_type),
      .block_size = static_cast<std::uint64_t>(found.f_bsize),
      .fragment_size = static_cast<std::uint64_t>(found.f_frsize),
      .blocks = found.f_blocks,
      .free_blocks = found.f_bfree,
      .available_blocks = found.f_bavail,
      .files = found.f_files,
      .free_files = found.f_ffree,
  };
}

Outcome<void> access(const Path& path, int mode) {
  return checked(::access(path.c_str(), mode), "access", path);
}

bool exists(const Path& path) { return ::access(path.c_str(), F_OK) == 0; }

Outcome<void> truncate(const Path& path, std::int64_t length) {
  auto opened = open(path, O_RDWR, 0);
  if (!opened) return std::unexpected(opened.error());
  const File file(*opened);
  return truncate_open(file.get(), length);
}

Outcome<void> truncate_open(Descriptor file, std::int64_t length) {
  return concerning(blocking::truncate(file, length));
}

Outcome<void> flush(Descriptor file) { return concerning(blocking::flush(file)); }

Outcome<void> flush_data(Descriptor file) { return checked(::fdatasync(file), "fdatasync"); }

Outcome<void> set_mode(const Path& path, std::uint32_t mode) {
  return checked(::chmod(path.c_str(), mode), "chmod", path);
}

Outcome<void> set_mode_of(Descriptor file, std::uint32_t mode) {
  return checked(::fchmod(file, mode), "fchmod");
}

Outcome<void> set_owner(const Path& path, std::int64_t user, std::int64_t group, Links links) {
  return checked(::fchownat(AT_FDCWD, path.c_str(), static_cast<uid_t>(user),
                            static_cast<gid_t>(group), at_flags(links)),
                 links == Links::follow ? "chown" : "lchown", path);
}

Outcome<void> set_owner_of(Descriptor file, std::int64_t user, std::int64_t group) {
  return checked(::fchown(file, static_cast<uid_t>(user), static_cast<gid_t>(group)), "fchown");
}

Outcome<void> set_times(const Path& path, double accessed, double modified, Links links) {
  const std::array times{to_timespec(accessed), to_timespec(modified)};
  return checked(::utimensat(AT_FDCWD, path.c_str(), times.data(), at_flags(links)),
                 links == Links::follow ? "utime" : "lutime", path);
}

Outcome<void> set_times_of(Descriptor file, double accessed, double modified) {
  const std::array times{to_timespec(accessed), to_timespec(modified)};
  return checked(::futimens(file, times.data()), "futime");
}

Outcome<void> rename(const Path& from, const Path& to) {
  return concerning(blocking::rename(from.bytes, to.bytes), from, to);
}

Outcome<void> link(const Path& existing, const Path& path) {
  return checked(::link(existing.c_str(), path.c_str()), "link", existing, path);
}

Outcome<void> symlink(const Path& target, const Path& path) {
  return checked(::symlink(target.c_str(), path.c_str()), "symlink", target, path);
}

Outcome<void> unlink(const Path& path) {
  return concerning(blocking::remove_file(path.bytes), path);
}

Outcome<Path> read_link(const Path& path) {
  std::array<char, PATH_MAX> target;
  const ssize_t size = ::readlink(path.c_str(), target.data(), target.size());
  if (size < 0) return failed("readlink", path);
  return Path{std::string(target.data(), size)};
}

Outcome<Path> real_path(const Path& path) {
  std::array<char, PATH_MAX> resolved;
  if (::realpath(path.c_str(), resolved.data()) == nullptr) return failed("realpath", path);
  return Path{resolved.data()};
}

}  // namespace gyre::files
