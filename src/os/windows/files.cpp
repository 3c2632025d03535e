// Files on Windows.
#include <algorithm>
#include <climits>

#include "gyre/blocking.hpp"
#include "os/windows/windows.hpp"

namespace gyre::blocking {
namespace {

using os::handle_of;
using os::windows_failure;

struct Access {
  DWORD rights;
  DWORD disposition;
};

Access access_of(OpenMode mode) {
  switch (mode) {
    case OpenMode::write: return {GENERIC_WRITE | FILE_READ_ATTRIBUTES, CREATE_ALWAYS};
    case OpenMode::append:
      return {(FILE_GENERIC_WRITE & ~FILE_WRITE_DATA) | FILE_READ_ATTRIBUTES, OPEN_ALWAYS};
    case OpenMode::update: return {GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING};
    case OpenMode::create_new: return {GENERIC_READ | GENERIC_WRITE, CREATE_NEW};
    default: return {GENERIC_READ, OPEN_EXISTING};
  }
}

// Others may use, rename and remove it meanwhile, as on the other systems.
Result<Descriptor> create_file(const std::string& path, Access access, const char* syscall) {
  const auto wide = os::widen(path, syscall);
  if (!wide) return std::unexpected(wide.error());
  const DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  HANDLE file = CreateFileW(wide->c_str(), access.rights, sharing, nullptr, access.disposition,
                            FILE_FLAG_BACKUP_SEMANTICS, nullptr);  // Which admits a directory.
  if (file == INVALID_HANDLE_VALUE) return windows_failure(syscall);
  return os::descriptor_of(file);
}

Result<void> succeeded(BOOL success, const char* syscall) {
  if (success == FALSE) return windows_failure(syscall);
  return {};
}

// A transfer at an offset moves the file's own position, which is therefore put back.
template <class Call, class Byte>
Result<std::size_t> move_bytes(const char* syscall, Call call, Descriptor file,
                               std::span<Byte> bytes, std::int64_t offset) {
  LARGE_INTEGER position{};
  OVERLAPPED place{};
  if (offset >= 0) {
    SetFilePointerEx(handle_of(file), {}, &position, FILE_CURRENT);
    place.Offset = static_cast<DWORD>(offset);
    place.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  }
  const auto size = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), INT_MAX));
  DWORD moved = 0;
  const BOOL done =
      call(handle_of(file), bytes.data(), size, &moved, offset >= 0 ? &place : nullptr);
  const DWORD code = GetLastError();
  if (offset >= 0) SetFilePointerEx(handle_of(file), position, nullptr, FILE_BEGIN);
  if (done != FALSE || code == ERROR_HANDLE_EOF) return std::size_t{moved};
  if (code == ERROR_ACCESS_DENIED) return fail(Errc::ebadf, syscall);  // Not opened for this.
  if (code == ERROR_INVALID_FUNCTION) return fail(Errc::eisdir, syscall);
  return windows_failure(syscall, code);
}

std::uint64_t join_halves(DWORD high, DWORD low) { return std::uint64_t{high} << 32U | low; }

WallTime wall_time_of(FILETIME time) {
  using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
  constexpr std::chrono::seconds from_1601_to_1970{11'644'473'600};
  return WallTime(Ticks(join_halves(time.dwHighDateTime, time.dwLowDateTime)) - from_1601_to_1970);
}

}  // namespace

Result<Descriptor> open(const std::string& path, OpenMode mode) {
  return create_file(path, access_of(mode), "open");
}

Result<void> close(Descriptor file) {
  if (file == no_descriptor) return fail(Errc::ebadf, "close");  // As a handle, it is this process.
  return succeeded(CloseHandle(handle_of(file)), "close");
}

Result<std::size_t> read(Descriptor file, std::span<std::byte> into, std::int64_t offset) {
  if (file == no_descriptor) return fail(Errc::ebadf, "read");
  return move_bytes("read", ReadFile, file, into, offset);
}

Result<std::size_t> write(Descriptor file, Bytes bytes, std::int64_t offset) {
  if (file == no_descriptor) return fail(Errc::ebadf, "write");
  return move_bytes("write", WriteFile, file, bytes, offset);
}

Result<void> truncate(Descriptor file, std::int64_t size) {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = size;
  return succeeded(SetFileInformationByHandle(handle_of(file), FileEndOfFileInfo, &end, sizeof end),
                   "ftruncate");
}

Result<void> flush(Descriptor file) {
  return succeeded(FlushFileBuffers(handle_of(file)), "fsync");
}

Result<FileStatus> status(Descriptor file) {
  const DWORD type = GetFileType(handle_of(file));
  if (type == FILE_TYPE_CHAR || type == FILE_TYPE_PIPE) return FileStatus{};
  BY_HANDLE_FILE_INFORMATION found{};
  if (GetFileInformationByHandle(handle_of(file), &found) == FALSE) return windows_failure("fstat");
  const bool is_directory = (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  return FileStatus{.kind = is_directory ? FileStatus::Kind::directory : FileStatus::Kind::file,
                    .size = join_halves(found.nFileSizeHigh, found.nFileSizeLow),
                    .modified = wall_time_of(found.ftLastWriteTime)};
}

Result<FileStatus> status(const std::string& path) {
  const auto file = create_file(path, {FILE_READ_ATTRIBUTES, OPEN_EXISTING}, "stat");
  if (!file) return std::unexpected(file.error());
  const auto found = status(*file);
  CloseHandle(handle_of(*file));
  return found;
}

Result<void> rename(const std::string& from, const std::string& to) {
  const auto source = os::widen(from, "rename");
  const auto target = os::widen(to, "rename");
  if (!source || !target) return fail(Errc::einval, "rename");
  return succeeded(MoveFileExW(source->c_str(), target->c_str(), MOVEFILE_REPLACE_EXISTING),
                   "rename");
}

Result<void> remove_file(const std::string& path) {
  const auto wide = os::widen(path, "unlink");
  if (!wide) return std::unexpected(wide.error());
  return succeeded(DeleteFileW(wide->c_str()), "unlink");
}

}  // namespace gyre::blocking
