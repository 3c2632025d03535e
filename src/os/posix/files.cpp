// Files and pipes on a POSIX system.
#include "os/posix/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <climits>
#include <cstdio>

#include "gyre/blocking.hpp"
#include "os/posix/host.hpp"
#include "os/posix/posix.hpp"

namespace gyre {
namespace {

int flags_of(OpenMode mode) {
  switch (mode) {
    case OpenMode::write: return O_WRONLY | O_CREAT | O_TRUNC;
    case OpenMode::append: return O_WRONLY | O_CREAT | O_APPEND;
    case OpenMode::update: return O_RDWR;
    case OpenMode::create_new: return O_RDWR | O_CREAT | O_EXCL;
    default: return O_RDONLY;
  }
}

// macOS and FreeBSD refuse more.
std::size_t at_once(std::size_t size) { return std::min<std::size_t>(size, INT_MAX); }

// macOS has POSIX's field under another name.
timespec modified_at(const auto& found) {
  if constexpr (requires { found.st_mtim; }) {
    return found.st_mtim;
  } else {
    return found.st_mtimespec;
  }
}

FileStatus describe_file(const struct stat& found) {
  using enum FileStatus::Kind;
  const timespec modified = modified_at(found);
  const auto special = S_ISDIR(found.st_mode) ? directory : other;
  return {.kind = S_ISREG(found.st_mode) ? file : special,
          .size = static_cast<std::uint64_t>(found.st_size),
          .modified = WallTime(std::chrono::seconds(modified.tv_sec) + Duration(modified.tv_nsec))};
}

}  // namespace

Result<PipeEnds> make_pipe() {
  os::DescriptorPair ends{};
  if (!os::open_pipe(ends)) return fail_errno("pipe");
  return PipeEnds{ends[0], ends[1]};
}

Result<Descriptor> os::open_file(const std::string& path, int flags, std::uint32_t mode) {
  if (path.contains('\0')) return fail(Errc::einval, "open");
  const int file = uninterrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC, mode); });
  if (file == no_descriptor) return fail_errno("open");
  return file;
}

namespace blocking {

Result<Descriptor> open(const std::string& path, OpenMode mode) {
  return os::open_file(path, flags_of(mode), 0666);
}

Result<void> close(Descriptor file) {
  // The descriptor is released even when the call is interrupted.
  if (::close(file) != 0 && errno != EINTR) return fail_errno("close");
  return {};
}

Result<std::size_t> read(Descriptor file, std::span<std::byte> into, std::int64_t offset) {
  const std::size_t size = at_once(into.size());
  return transfer("read", [&] {
    return offset < 0 ? ::read(file, into.data(), size) : ::pread(file, into.data(), size, offset);
  });
}

Result<std::size_t> write(Descriptor file, Bytes bytes, std::int64_t offset) {
  const std::size_t size = at_once(bytes.size());
  return transfer("write", [&] {
    return offset < 0 ? ::write(file, bytes.data(), size)
                      : ::pwrite(file, bytes.data(), size, offset);
  });
}

Result<void> truncate(Descriptor file, std::int64_t size) {
  return checked(uninterrupted([&] { return ::ftruncate(file, size); }), "ftruncate");
}

Result<void> flush(Descriptor file) { return checked(::fsync(file), "fsync"); }

Result<FileStatus> status(Descriptor file) {
  struct stat found{};
  if (::fstat(file, &found) != 0) return fail_errno("fstat");
  return describe_file(found);
}

Result<FileStatus> status(const std::string& path) {
  if (path.contains('\0')) return fail(Errc::einval, "stat");
  struct stat found{};
  if (::stat(path.c_str(), &found) != 0) return fail_errno("stat");
  return describe_file(found);
}

Result<void> rename(const std::string& from, const std::string& to) {
  if (from.contains('\0') || to.contains('\0')) return fail(Errc::einval, "rename");
  return checked(std::rename(from.c_str(), to.c_str()), "rename");
}

Result<void> remove_file(const std::string& path) {
  if (path.contains('\0')) return fail(Errc::einval, "unlink");
  return checked(::unlink(path.c_str()), "unlink");
}

}  // namespace blocking
}  // namespace gyre
