// Files for tasks to await. Each call is one of <gyre/blocking.hpp> on the `fs` lane, and gives the
// same Result. A cancellation takes it off the queue, or else waits for it.
#pragma once

#include <memory>

#include "gyre/blocking.hpp"
#include "gyre/task.hpp"

namespace gyre::co {

// Destroying it is safe at any time: the descriptor is closed once no call is using it.
class File {
  struct Open {
    explicit Open(Descriptor opened) : descriptor(opened) {}
    Open(const Open&) = delete;
    ~Open() {
      if (descriptor != no_descriptor) std::ignore = blocking::close(descriptor);
    }
    Descriptor descriptor;
  };

  template <class Call>
  [[nodiscard]] auto on_lane(Call call) const {
    return run_on(StandardLane::fs,
                  [open = open_, call] { return call(open ? open->descriptor : no_descriptor); });
  }

  static Result<void> write_all(Descriptor file, Bytes bytes, std::int64_t offset);

 public:
  File() = default;
  // Takes over the descriptor.
  explicit File(Descriptor descriptor) : open_(std::make_shared<Open>(descriptor)) {}
  File(File&&) noexcept = default;
  File& operator=(File&&) noexcept = default;

  static Task<Result<File>> open(std::string path, OpenMode mode = OpenMode::read);

  [[nodiscard]] auto read(std::span<std::byte> into, std::int64_t offset = current_position) const {
    return on_lane([=](Descriptor file) { return blocking::read(file, into, offset); });
  }
  // Writes all the bytes, and gives a Result<void>.
  [[nodiscard]] auto write(Bytes bytes, std::int64_t offset = current_position) const {
    return on_lane([=](Descriptor file) { return write_all(file, bytes, offset); });
  }
  [[nodiscard]] auto truncate(std::int64_t size) const {
    return on_lane([=](Descriptor file) { return blocking::truncate(file, size); });
  }
  [[nodiscard]] auto flush() const {
    return on_lane([](Descriptor file) { return blocking::flush(file); });
  }
  [[nodiscard]] auto status() const {
    return on_lane([](Descriptor file) { return blocking::status(file); });
  }
  // Unlike the destructor, it reports a failure and does not block the loop. Later calls are EBADF.
  Task<Result<void>> close();

 private:
  static Task<Result<void>> close(std::shared_ptr<Open> open);

  std::shared_ptr<Open> open_;
};

// EFBIG as soon as it has read more than `limit`.
Task<Result<std::string>> read_file(std::string path, std::size_t limit = std::size_t{1} << 30U);
// Creates the file, or replaces what it holds.
Task<Result<void>> write_file(std::string path, std::string content);

Task<Result<FileStatus>> status(std::string path);
Task<Result<void>> rename(std::string from, std::string to);
Task<Result<void>> remove_file(std::string path);

}  // namespace gyre::co
