#include "native/fs/contents.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>
#include <climits>
#include <tuple>
#include <vector>

namespace gyre::files {
namespace {

constexpr std::size_t chunk_size = std::size_t{64} << 10U;

Outcome<Contents> read_to_end(Descriptor file, std::size_t limit) {
  struct stat found;
  if (::fstat(file, &found) != 0) return failed("fstat");
  // Pipes have no size, and the files of /proc claim to be empty.
  const std::size_t promised = S_ISREG(found.st_mode) ? found.st_size : 0;
  if (promised > limit) return Contents{nullptr, promised};

  Contents contents;
  std::size_t capacity = 0;
  while (promised == 0 || contents.size < promised) {
    if (contents.size == capacity) {
      if (contents.size > limit) return Contents{nullptr, contents.size};
      capacity = promised != 0 ? promised : std::min(std::max(2 * capacity, chunk_size), limit + 1);
      if (!contents.reserve(capacity)) return failed("read");
    }
    const iovec rest{contents.data.get() + contents.size, capacity - contents.size};
    auto count = read(file, {&rest, 1}, {});
    if (!count) return std::unexpected(count.error());
    if (*count == 0) break;
    contents.size += *count;
  }
  if (contents.size < capacity && !contents.reserve(contents.size)) return failed("read");
  return contents;
}

Outcome<void> write_whole(Descriptor file, Bytes data) {
  while (!data.empty()) {
    iovec rest{const_cast<std::byte*>(data.data()), data.size()};
    auto count = write(file, {&rest, 1}, {});
    if (!count) return std::unexpected(count.error());
    data = data.subspan(*count);
  }
  return {};
}

// These two return false with errno set.
bool copy_through_memory(Descriptor from, Descriptor to) {
  std::vector<std::byte> chunk(chunk_size);
  for (;;) {
    const ssize_t count = uninterrupted([&] { return ::read(from, chunk.data(), chunk.size()); });
    if (count <= 0) return count == 0;
    if (auto written = write_whole(to, Bytes(chunk).first(count)); !written) {
      errno = -written.error().error.number();
      return false;
    }
  }
}

bool copy_data(Descriptor from, Descriptor to, int flags) {
  if ((flags & (copy_try_clone | copy_must_clone)) != 0) {
    if (::ioctl(to, FICLONE, from) == 0) return true;
    if ((flags & copy_must_clone) != 0) return false;
  }
  // The kernel declines between some file systems, and takes the files of /proc for empty. Both
  // positions have advanced by what it did copy, so reading on finishes the job or finds the error.
  while (::copy_file_range(from, nullptr, to, nullptr, SSIZE_MAX >> 1U, 0) > 0) {
  }
  return copy_through_memory(from, to);
}

}  // namespace

bool Contents::reserve(std::size_t capacity) {
  void* moved = js::buffer_memory::resize(data.get(), std::max<std::size_t>(capacity, 1));
  if (moved == nullptr) return false;
  std::ignore = data.release();
  data.reset(static_cast<std::byte*>(moved));
  return true;
}

Outcome<Contents> read_file(const Source& source, int flags, std::size_t limit) {
  if (const auto* file = std::get_if<Descriptor>(&source)) return read_to_end(*file, limit);
  auto opened = open(std::get<Path>(source), flags, 0666);
  if (!opened) return std::unexpected(opened.error());
  const File file(*opened);
  return read_to_end(file.get(), limit);
}

Outcome<void> write_file(const Source& target, int flags, std::uint32_t mode, Bytes data) {
  if (const auto* file = std::get_if<Descriptor>(&target)) return write_whole(*file, data);
  auto opened = open(std::get<Path>(target), flags, mode);
  if (!opened) return std::unexpected(opened.error());
  File file(*opened);
  auto written = write_whole(file.get(), data);
  // A network file system may report a failed write only now.
  return written ? close(file.release()) : written;
}

Outcome<void> copy_file(const Path& from, const Path& to, int flags) {
  auto failure = [&] { return failed("copyfile", from, to); };
  const File source(uninterrupted([&] { return ::open(from.c_str(), O_RDONLY | O_CLOEXEC); }));
  struct stat original;
  if (!source || ::fstat(source.get(), &original) != 0) return failure();
  if (S_ISDIR(original.st_mode)) {
    errno = EISDIR;
    return failure();
  }

  // Not O_TRUNC, which would empty a file that is being copied onto itself.
  const int how = O_WRONLY | O_CREAT | O_CLOEXEC | ((flags & copy_exclusive) != 0 ? O_EXCL : 0);
  File target(uninterrupted([&] { return ::open(to.c_str(), how, original.st_mode); }));
  struct stat copy;
  if (!target || ::fstat(target.get(), &copy) != 0) return failure();
  if (copy.st_dev == original.st_dev && copy.st_ino == original.st_ino) return {};

  const bool regular = S_ISREG(copy.st_mode);
  if (regular) {
    if (copy.st_size > 0 && ::ftruncate(target.get(), 0) != 0) return failure();
    // Some file systems have no permissions to set, and a writable file may belong to another user.
    if (::fchmod(target.get(), original.st_mode) != 0 && errno != EPERM) return failure();
  }
  if (copy_data(source.get(), target.get(), flags) && ::close(target.release()) == 0) return {};
  auto cause = failure();
  if (regular) ::unlink(to.c_str());
  return cause;
}

}  // namespace gyre::files
