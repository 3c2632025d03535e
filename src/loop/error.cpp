// The names and wording of errors, and the end of a process whose invariant broke.
#include "gyre/error.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "gyre/check.hpp"

namespace gyre {
namespace {

constexpr auto descriptions = std::to_array<ErrorDescription>({
    {Errc::e2big, "E2BIG", "argument list too long"},
    {Errc::eacces, "EACCES", "permission denied"},
    {Errc::eaddrinuse, "EADDRINUSE", "address already in use"},
    {Errc::eaddrnotavail, "EADDRNOTAVAIL", "address not available"},
    {Errc::eafnosupport, "EAFNOSUPPORT", "address family not supported"},
    {Errc::eagain, "EAGAIN", "resource temporarily unavailable"},
    {Errc::eai_addrfamily, "EAI_ADDRFAMILY", "address family not supported"},
    {Errc::eai_again, "EAI_AGAIN", "temporary failure"},
    {Errc::eai_badflags, "EAI_BADFLAGS", "bad ai_flags value"},
    {Errc::eai_badhints, "EAI_BADHINTS", "invalid value for hints"},
    {Errc::eai_canceled, "EAI_CANCELED", "request canceled"},
    {Errc::eai_fail, "EAI_FAIL", "permanent failure"},
    {Errc::eai_family, "EAI_FAMILY", "ai_family not supported"},
    {Errc::eai_memory, "EAI_MEMORY", "out of memory"},
    {Errc::eai_nodata, "EAI_NODATA", "no address"},
    {Errc::eai_noname, "EAI_NONAME", "unknown node or service"},
    {Errc::eai_overflow, "EAI_OVERFLOW", "argument buffer overflow"},
    {Errc::eai_protocol, "EAI_PROTOCOL", "resolved protocol is unknown"},
    {Errc::eai_service, "EAI_SERVICE", "service not available for socket type"},
    {Errc::eai_socktype, "EAI_SOCKTYPE", "socket type not supported"},
    {Errc::ealready, "EALREADY", "connection already in progress"},
    {Errc::ebadf, "EBADF", "bad file descriptor"},
    {Errc::ebusy, "EBUSY", "resource busy or locked"},
    {Errc::ecanceled, "ECANCELED", "operation canceled"},
    {Errc::echarset, "ECHARSET", "invalid Unicode character"},
    {Errc::econnaborted, "ECONNABORTED", "software caused connection abort"},
    {Errc::econnrefused, "ECONNREFUSED", "connection refused"},
    {Errc::econnreset, "ECONNRESET", "connection reset by peer"},
    {Errc::edestaddrreq, "EDESTADDRREQ", "destination address required"},
    {Errc::eexist, "EEXIST", "file already exists"},
    {Errc::efault, "EFAULT", "bad address in system call argument"},
    {Errc::efbig, "EFBIG", "file too large"},
    {Errc::ehostunreach, "EHOSTUNREACH", "host is unreachable"},
    {Errc::eintr, "EINTR", "interrupted system call"},
    {Errc::einval, "EINVAL", "invalid argument"},
    {Errc::eio, "EIO", "i/o error"},
    {Errc::eisconn, "EISCONN", "socket is already connected"},
    {Errc::eisdir, "EISDIR", "illegal operation on a directory"},
    {Errc::eloop, "ELOOP", "too many symbolic links encountered"},
    {Errc::emfile, "EMFILE", "too many open files"},
    {Errc::emsgsize, "EMSGSIZE", "message too long"},
    {Errc::enametoolong, "ENAMETOOLONG", "name too long"},
    {Errc::enetdown, "ENETDOWN", "network is down"},
    {Errc::enetunreach, "ENETUNREACH", "network is unreachable"},
    {Errc::enfile, "ENFILE", "file table overflow"},
    {Errc::enobufs, "ENOBUFS", "no buffer space available"},
    {Errc::enodev, "ENODEV", "no such device"},
    {Errc::enoent, "ENOENT", "no such file or directory"},
    {Errc::enomem, "ENOMEM", "not enough memory"},
    {Errc::enonet, "ENONET", "machine is not on the network"},
    {Errc::enoprotoopt, "ENOPROTOOPT", "protocol not available"},
    {Errc::enospc, "ENOSPC", "no space left on device"},
    {Errc::enosys, "ENOSYS", "function not implemented"},
    {Errc::enotconn, "ENOTCONN", "socket is not connected"},
    {Errc::enotdir, "ENOTDIR", "not a directory"},
    {Errc::enotempty, "ENOTEMPTY", "directory not empty"},
    {Errc::enotsock, "ENOTSOCK", "socket operation on non-socket"},
    {Errc::enotsup, "ENOTSUP", "operation not supported on socket"},
    {Errc::eoverflow, "EOVERFLOW", "value too large for defined data type"},
    {Errc::eperm, "EPERM", "operation not permitted"},
    {Errc::epipe, "EPIPE", "broken pipe"},
    {Errc::eproto, "EPROTO", "protocol error"},
    {Errc::eprotonosupport, "EPROTONOSUPPORT", "protocol not supported"},
    {Errc::eprototype, "EPROTOTYPE", "protocol wrong type for socket"},
    {Errc::erange, "ERANGE", "result too large"},
    {Errc::erofs, "EROFS", "read-only file system"},
    {Errc::eshutdown, "ESHUTDOWN", "cannot send after transport endpoint shutdown"},
    {Errc::espipe, "ESPIPE", "invalid seek"},
    {Errc::esrch, "ESRCH", "no such process"},
    {Errc::etimedout, "ETIMEDOUT", "connection timed out"},
    {Errc::etxtbsy, "ETXTBSY", "text file is busy"},
    {Errc::exdev, "EXDEV", "cross-device link not permitted"},
    {Errc::unknown, "UNKNOWN", "unknown error"},
    {Errc::eof, "EOF", "end of file"},
    {Errc::enxio, "ENXIO", "no such device or address"},
    {Errc::emlink, "EMLINK", "too many links"},
    {Errc::ehostdown, "EHOSTDOWN", "host is down"},
    {Errc::eremoteio, "EREMOTEIO", "remote I/O error"},
    {Errc::enotty, "ENOTTY", "inappropriate ioctl for device"},
    {Errc::eftype, "EFTYPE", "inappropriate file type or format"},
    {Errc::eilseq, "EILSEQ", "illegal byte sequence"},
    {Errc::esocktnosupport, "ESOCKTNOSUPPORT", "socket type not supported"},
    {Errc::enodata, "ENODATA", "no data available"},
    {Errc::eunatch, "EUNATCH", "protocol driver not attached"},
    {Errc::enoexec, "ENOEXEC", "exec format error"},
});

const ErrorDescription& describe(Errc code) {
  const auto* found = std::ranges::find(descriptions, code, &ErrorDescription::code);
  return found != descriptions.end() ? *found : describe(Errc::unknown);
}

}  // namespace

const char* Error::name() const { return describe(code).name; }

const char* Error::message() const { return describe(code).message; }

std::unexpected<Error> fail_errno(const char* syscall) {
  return std::unexpected(Error::from_errno(errno, syscall));
}

std::span<const ErrorDescription> all_errors() { return descriptions; }

void check_failed(const char* condition, const char* file, int line) noexcept {
  std::fprintf(stderr, "gyre: %s:%d: check failed: %s\n", file, line, condition);
  std::abort();
}

}  // namespace gyre
