// Errors as values, with the names, numbers and wording that Node programs expect.
#pragma once

#include <cstdint>
#include <expected>
#include <span>

namespace gyre {

// Node's names in lower case. Each value is Node's `errno` on Linux, whatever the platform. A
// system error with no name here keeps its number and is called UNKNOWN.
enum class Errc : std::int32_t {
  e2big = -7,
  eacces = -13,
  eaddrinuse = -98,
  eaddrnotavail = -99,
  eafnosupport = -97,
  eagain = -11,
  eai_addrfamily = -3000,
  eai_again = -3001,
  eai_badflags = -3002,
  eai_badhints = -3013,
  eai_canceled = -3003,
  eai_fail = -3004,
  eai_family = -3005,
  eai_memory = -3006,
  eai_nodata = -3007,
  eai_noname = -3008,
  eai_overflow = -3009,
  eai_protocol = -3014,
  eai_service = -3010,
  eai_socktype = -3011,
  ealready = -114,
  ebadf = -9,
  ebusy = -16,
  ecanceled = -125,
  echarset = -4080,
  econnaborted = -103,
  econnrefused = -111,
  econnreset = -104,
  edestaddrreq = -89,
  eexist = -17,
  efault = -14,
  efbig = -27,
  ehostunreach = -113,
  eintr = -4,
  einval = -22,
  eio = -5,
  eisconn = -106,
  eisdir = -21,
  eloop = -40,
  emfile = -24,
  emsgsize = -90,
  enametoolong = -36,
  enetdown = -100,
  enetunreach = -101,
  enfile = -23,
  enobufs = -105,
  enodev = -19,
  enoent = -2,
  enomem = -12,
  enonet = -64,
  enoprotoopt = -92,
  enospc = -28,
  enosys = -38,
  enotconn = -107,
  enotdir = -20,
  enotempty = -39,
  enotsock = -88,
  enotsup = -95,
  eoverflow = -75,
  eperm = -1,
  epipe = -32,
  eproto = -71,
  eprotonosupport = -93,
  eprototype = -91,
  erange = -34,
  erofs = -30,
  eshutdown = -108,
  espipe = -29,
  esrch = -3,
  etimedout = -110,
  etxtbsy = -26,
  exdev = -18,
  unknown = -4094,
  eof = -4095,
  enxio = -6,
  emlink = -31,
  ehostdown = -112,
  eremoteio = -121,
  enotty = -25,
  eftype = -4028,
  eilseq = -84,
  esocktnosupport = -94,
  enodata = -61,
  eunatch = -49,
  enoexec = -8,
};

struct Error {
  Errc code = Errc::unknown;
  const char* syscall = nullptr;  // A string literal, or null.

  static Error from_errno(int value, const char* syscall = nullptr);
  // The inverse of number().
  static Error from_number(int number, const char* syscall = nullptr) {
    return {static_cast<Errc>(number), syscall};
  }

  [[nodiscard]] const char* name() const;     // "ENOENT"
  [[nodiscard]] const char* message() const;  // "no such file or directory"
  [[nodiscard]] int number() const { return static_cast<int>(code); }  // -2

  bool operator==(Errc other) const { return code == other; }
};

template <class T>
using Result = std::expected<T, Error>;

// `return fail(Errc::einval, "bind");`
inline std::unexpected<Error> fail(Errc code, const char* syscall = nullptr) {
  return std::unexpected(Error{code, syscall});
}

// The failure that errno describes.
std::unexpected<Error> fail_errno(const char* syscall);

struct ErrorDescription {
  Errc code;
  const char* name;
  const char* message;
};

// Every named error, in the order of Node's util.getSystemErrorMap().
std::span<const ErrorDescription> all_errors();

}  // namespace gyre
