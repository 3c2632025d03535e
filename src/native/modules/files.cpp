// The few file calls that finding and reading a module take, each in as few system calls as it can.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "native/modules/compile.hpp"

namespace gyre::code {
namespace {

template <class T>
using FileResult = std::expected<T, js::FileError>;

// lib/internal/modules/files.ts has the same numbers.
constexpr int missing = 0;
constexpr int file = 1;
constexpr int directory = 2;
constexpr int through_link = 4;

// From this size on, a string is worth keeping outside V8's heap, where it is never copied.
constexpr std::size_t large_text = std::size_t{16} << 10U;

std::unexpected<js::FileError> failure(int number, const char* syscall, const std::string& path) {
  return std::unexpected(js::FileError{Error::from_errno(number, syscall), path, {}});
}

int probe(const std::string& path) {
  struct stat status{};
  if (path.contains('\0') || ::lstat(path.c_str(), &status) != 0) return missing;
  const bool link = S_ISLNK(status.st_mode);
  if (link && ::stat(path.c_str(), &status) != 0) return missing;
  return (S_ISDIR(status.st_mode) ? directory : file) | (link ? through_link : 0);
}

std::optional<std::string> real_path(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> real(::realpath(path.c_str(), nullptr),
                                                         &std::free);
  if (!real) return std::nullopt;
  return real.get();
}

FileResult<js::Bytes> read_all(int descriptor, const std::string& path) {
  struct stat status{};
  if (::fstat(descriptor, &status) != 0) return failure(errno, "fstat", path);
  // Pipes and the files of /proc have no size, and are read until they end.
  const std::size_t expected = S_ISREG(status.st_mode) ? status.st_size : 0;
  js::Bytes bytes;
  std::size_t used = 0;
  while (expected == 0 || used < expected) {
    if (used == bytes.size() && !bytes.resize(expected != 0 ? expected : used * 2 + large_text)) {
      return failure(ENOMEM, "read", path);
    }
    const ssize_t count = ::read(descriptor, bytes.data() + used, bytes.size() - used);
    if (count == 0) break;
    if (count > 0) used += count;
    if (count < 0 && errno != EINTR) return failure(errno, "read", path);
  }
  if (used == 0) return js::Bytes();
  if (used != bytes.size() && !bytes.resize(used)) return failure(ENOMEM, "read", path);
  return bytes;
}

FileResult<js::Bytes> read_bytes(const std::string& path) {
  if (path.contains('\0')) return failure(ENOENT, "open", path);
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return failure(errno, "open", path);
  auto bytes = read_all(descriptor, path);
  ::close(descriptor);
  return bytes;
}

class AsciiText final : public v8::String::ExternalOneByteStringResource {
 public:
  AsciiText(js::Bytes bytes, std::string_view text) : bytes_(std::move(bytes)), text_(text) {}
  [[nodiscard]] const char* data() const override { return text_.data(); }
  [[nodiscard]] std::size_t length() const override { return text_.size(); }

 private:
  js::Bytes bytes_;
  std::string_view text_;
};

bool is_ascii(std::string_view text) {
  unsigned char seen = 0;
  for (const char unit : text) seen |= static_cast<unsigned char>(unit);
  return seen < 0x80;
}

js::Value to_text(js::Runtime& runtime, js::Bytes bytes) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  if (text.size() < large_text || text.size() > v8::String::kMaxLength || !is_ascii(text)) {
    return js::make_string(runtime.isolate(), text);
  }
  auto* resource = new AsciiText(std::move(bytes), text);
  return v8::String::NewExternalOneByte(runtime.isolate(), resource).ToLocalChecked();
}

FileResult<js::Typed<"string">> read_text(js::Runtime& runtime, const std::string& path) {
  return read_bytes(path).transform(
      [&](js::Bytes bytes) { return js::Typed<"string">{to_text(runtime, std::move(bytes))}; });
}

// For a file that is often absent, where making an error would cost more than the look.
std::optional<js::Typed<"string">> try_read_text(js::Runtime& runtime, const std::string& path) {
  auto text = read_text(runtime, path);
  return text ? std::optional(*text) : std::nullopt;
}

std::optional<js::Bytes> try_read_bytes(const std::string& path) {
  auto bytes = read_bytes(path);
  return bytes ? std::optional(std::move(*bytes)) : std::nullopt;
}

// For noticing a changed source or a damaged cache. It has 53 bits, so that a number holds it.
double text_checksum(std::string_view text) {
  return static_cast<double>(std::hash<std::string_view>()(text) >> 11U);
}

double checksum(std::span<const std::byte> bytes) {
  return text_checksum({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace

void define_files(js::Module& module) {
  module.function<&probe>("probe");
  module.function<&real_path>("realPath");
  module.function<&read_bytes>("readBytes");
  module.function<&try_read_bytes>("tryReadBytes");
  module.function<&checksum>("checksum");
  module.function<&text_checksum>("textChecksum");
  module.function<&read_text>("readText");
  module.function<&try_read_text>("tryReadText");
}

}  // namespace gyre::code
