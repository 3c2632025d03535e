// Windows' error codes, under the names that the other systems have for them.
#include <utility>

#include "os/sockets.hpp"

namespace gyre::os {
namespace {

using enum Errc;

// clang-format off
constexpr std::pair<DWORD, Errc> windows_names[] = {
    {WSAEACCES, eacces}, {WSAEADDRINUSE, eaddrinuse}, {WSAEADDRNOTAVAIL, eaddrnotavail},
    {WSAEAFNOSUPPORT, eafnosupport}, {WSAEALREADY, ealready}, {WSAEBADF, ebadf},
    {WSAECONNABORTED, econnaborted}, {WSAECONNREFUSED, econnrefused}, {WSAECONNRESET, econnreset},
    {WSAEDESTADDRREQ, edestaddrreq}, {WSAEFAULT, efault}, {WSAEHOSTDOWN, ehostdown},
    {WSAEHOSTUNREACH, ehostunreach}, {WSAEINTR, eintr}, {WSAEINVAL, einval}, {WSAEISCONN, eisconn},
    {WSAEMFILE, emfile}, {WSAEMSGSIZE, emsgsize}, {WSAENETDOWN, enetdown},
    {WSAENETRESET, econnreset}, {WSAENETUNREACH, enetunreach}, {WSAENOBUFS, enobufs},
    {WSAENOPROTOOPT, enoprotoopt}, {WSAENOTCONN, enotconn}, {WSAEOPNOTSUPP, enotsup},
    {WSAEPROTONOSUPPORT, eprotonosupport}, {WSAEPROTOTYPE, eprototype}, {WSAESHUTDOWN, epipe},
    {WSAESOCKTNOSUPPORT, esocktnosupport}, {WSAETIMEDOUT, etimedout}, {WSAEWOULDBLOCK, eagain},
    {WSANO_DATA, eai_nodata},
    {WSAENOTSOCK, ebadf},  // Winsock says it of a descriptor that is not open, too.

    {ERROR_ACCESS_DENIED, eacces}, {ERROR_ALREADY_EXISTS, eexist}, {ERROR_BAD_PATHNAME, enoent},
    {ERROR_BROKEN_PIPE, epipe}, {ERROR_CANT_RESOLVE_FILENAME, eloop}, {ERROR_CRC, eio},
    {ERROR_DIR_NOT_EMPTY, enotempty}, {ERROR_DIRECTORY, enotdir}, {ERROR_DISK_FULL, enospc},
    {ERROR_FILE_EXISTS, eexist}, {ERROR_FILE_NOT_FOUND, enoent}, {ERROR_FILE_TOO_LARGE, efbig},
    {ERROR_FILENAME_EXCED_RANGE, enametoolong}, {ERROR_HANDLE_DISK_FULL, enospc},
    {ERROR_INVALID_DRIVE, enoent}, {ERROR_INVALID_HANDLE, ebadf}, {ERROR_INVALID_NAME, enoent},
    {ERROR_INVALID_PARAMETER, einval}, {ERROR_IO_DEVICE, eio}, {ERROR_LOCK_VIOLATION, ebusy},
    {ERROR_NEGATIVE_SEEK, einval}, {ERROR_NETNAME_DELETED, econnreset},
    {ERROR_NOT_ENOUGH_MEMORY, enomem}, {ERROR_NOT_SAME_DEVICE, exdev},
    {ERROR_NOT_SUPPORTED, enotsup}, {ERROR_OPERATION_ABORTED, ecanceled},
    {ERROR_OUTOFMEMORY, enomem}, {ERROR_PATH_NOT_FOUND, enoent}, {ERROR_PRIVILEGE_NOT_HELD, eperm},
    {ERROR_SHARING_VIOLATION, ebusy}, {ERROR_TOO_MANY_OPEN_FILES, emfile},
    {ERROR_WRITE_PROTECT, erofs},
};
// clang-format on

}  // namespace

std::unexpected<Error> windows_failure(const char* syscall, DWORD code) {
  for (const auto& [number, name] : windows_names) {
    if (number == code) return fail(name, syscall);
  }
  return fail(Errc::unknown, syscall);
}

std::unexpected<Error> socket_failure(const char* syscall) {
  return windows_failure(syscall, WSAGetLastError());
}

}  // namespace gyre::os
