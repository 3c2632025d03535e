// Errors by name, for the systems whose errno values are not the ones that Errc has.
#include <algorithm>
#include <cerrno>
#include <utility>

#include "gyre/error.hpp"

namespace gyre {
namespace {

using enum Errc;

// clang-format off
constexpr std::pair<int, Errc> errno_names[] = {
    {E2BIG, e2big}, {EACCES, eacces}, {EADDRINUSE, eaddrinuse}, {EADDRNOTAVAIL, eaddrnotavail},
    {EAFNOSUPPORT, eafnosupport}, {EAGAIN, eagain}, {EALREADY, ealready}, {EBADF, ebadf},
    {EBUSY, ebusy}, {ECANCELED, ecanceled}, {ECONNABORTED, econnaborted},
    {ECONNREFUSED, econnrefused}, {ECONNRESET, econnreset}, {EDESTADDRREQ, edestaddrreq},
    {EEXIST, eexist}, {EFAULT, efault}, {EFBIG, efbig}, {EHOSTUNREACH, ehostunreach},
    {EILSEQ, eilseq}, {EINTR, eintr}, {EINVAL, einval}, {EIO, eio}, {EISCONN, eisconn},
    {EISDIR, eisdir}, {ELOOP, eloop}, {EMFILE, emfile}, {EMLINK, emlink}, {EMSGSIZE, emsgsize},
    {ENAMETOOLONG, enametoolong}, {ENETDOWN, enetdown}, {ENETUNREACH, enetunreach},
    {ENFILE, enfile}, {ENOBUFS, enobufs}, {ENODEV, enodev}, {ENOENT, enoent}, {ENOEXEC, enoexec},
    {ENOMEM, enomem}, {ENOPROTOOPT, enoprotoopt}, {ENOSPC, enospc}, {ENOSYS, enosys},
    {ENOTCONN, enotconn}, {ENOTDIR, enotdir}, {ENOTEMPTY, enotempty}, {ENOTSOCK, enotsock},
    {ENOTSUP, enotsup}, {ENOTTY, enotty}, {ENXIO, enxio}, {EOPNOTSUPP, enotsup},
    {EOVERFLOW, eoverflow}, {EPERM, eperm}, {EPIPE, epipe}, {EPROTO, eproto},
    {EPROTONOSUPPORT, eprotonosupport}, {EPROTOTYPE, eprototype}, {ERANGE, erange}, {EROFS, erofs},
    {ESPIPE, espipe}, {ESRCH, esrch}, {ETIMEDOUT, etimedout}, {ETXTBSY, etxtbsy}, {EXDEV, exdev},
#ifdef EFTYPE  // The names of BSD, which Windows' C library lacks.
    {EFTYPE, eftype}, {EHOSTDOWN, ehostdown}, {ESHUTDOWN, eshutdown},
    {ESOCKTNOSUPPORT, esocktnosupport},
#endif
};
// clang-format on

}  // namespace

Error Error::from_errno(int value, const char* syscall) {
  const auto* found = std::ranges::find(errno_names, value, &std::pair<int, Errc>::first);
  return {found != std::end(errno_names) ? found->second : Errc::unknown, syscall};
}

}  // namespace gyre
