// Files, as jobs on the `fs` lane. A task outlasts its job, so each refers to the task's frame.
#include "gyre/file.hpp"

#include <algorithm>

namespace gyre::co {
namespace {

template <class F>
auto on_fs_lane(F function) {
  return run_on(StandardLane::fs, function);
}

// Some files, those of /proc among them, have more than their size says.
Result<std::string> read_to_the_end(Descriptor file, std::size_t limit) {
  constexpr std::size_t least_room = 4096;
  const auto status = blocking::status(file);
  if (!status) return std::unexpected(status.error());
  if (status->size > limit) return fail(Errc::efbig, "read");
  std::string content(status->size + 1, '\0');
  for (std::size_t size = 0; size <= limit;) {
    if (size == content.size()) content.resize(size + std::max(size / 2, least_room));
    const auto more =
        blocking::read(file, std::as_writable_bytes(std::span(content)).subspan(size));
    if (!more) return std::unexpected(more.error());
    if (*more == 0) {
      content.resize(size);
      return content;
    }
    size += *more;
  }
  return fail(Errc::efbig, "read");
}

}  // namespace

Task<Result<File>> File::open(std::string path, OpenMode mode) {
  const auto opened = co_await on_fs_lane([&] { return blocking::open(path, mode); });
  if (!opened) co_return std::unexpected(opened.error());
  co_return File(*opened);
}

Result<void> File::write_all(Descriptor file, Bytes bytes, std::int64_t offset) {
  do {
    const auto size = blocking::write(file, bytes, offset);
    if (!size) return std::unexpected(size.error());
    bytes = bytes.subspan(*size);
    if (offset >= 0) offset += static_cast<std::int64_t>(*size);
  } while (!bytes.empty());
  return {};
}

Task<Result<void>> File::close() { return close(std::move(open_)); }

Task<Result<void>> File::close(std::shared_ptr<Open> open) {
  if (!open) co_return fail(Errc::ebadf, "close");
  if (open.use_count() > 1) co_return Result<void>();  // The last call in flight will close it.
  const Descriptor file = std::exchange(open->descriptor, no_descriptor);
  co_return co_await shield(on_fs_lane([file] { return blocking::close(file); }));
}

Task<Result<std::string>> read_file(std::string path, std::size_t limit) {
  co_return co_await on_fs_lane([&]() -> Result<std::string> {
    const auto opened = blocking::open(path);
    if (!opened) return std::unexpected(opened.error());
    const File closer(*opened);
    return read_to_the_end(*opened, limit);
  });
}

Task<Result<void>> write_file(std::string path, std::string content) {
  auto file = co_await File::open(std::move(path), OpenMode::write);
  if (!file) co_return std::unexpected(file.error());
  // The file is empty by now, so stopping here would lose what it held and put nothing there.
  const auto written = co_await shield(file->write(std::as_bytes(std::span(content))));
  const auto closed = co_await file->close();
  co_return written ? closed : written;
}

Task<Result<FileStatus>> status(std::string path) {
  co_return co_await on_fs_lane([&] { return blocking::status(path); });
}

Task<Result<void>> rename(std::string from, std::string to) {
  co_return co_await on_fs_lane([&] { return blocking::rename(from, to); });
}

Task<Result<void>> remove_file(std::string path) {
  co_return co_await on_fs_lane([&] { return blocking::remove_file(path); });
}

}  // namespace gyre::co
