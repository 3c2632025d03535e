// Windows' headers, and the way from its handles and error codes to libgyre's.
#pragma once

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#ifndef NOMINMAX
#define NOMINMAX
#endif

// clang-format off: each needs those before it.
#include <winsock2.h>
#include <ws2tcpip.h>
#include <mswsock.h>
#include <afunix.h>
#include <iphlpapi.h>
// clang-format on

#undef interface

#ifndef TCP_KEEPIDLE  // Windows 10 has them, and MinGW's older headers do not.
#define TCP_KEEPIDLE 3
#define TCP_KEEPCNT 16
#define TCP_KEEPINTVL 17
#endif

#include <string>

#include "gyre/descriptor.hpp"

namespace gyre::os {

// Only the low 32 bits of a handle mean anything, so that 32-bit processes can share it.
inline HANDLE handle_of(Descriptor descriptor) { return LongToHandle(descriptor); }
inline Descriptor descriptor_of(HANDLE handle) { return HandleToLong(handle); }

// For the codes of Winsock and of the system alike. The default is this thread's last.
std::unexpected<Error> windows_failure(const char* syscall, DWORD code = GetLastError());

// EINVAL, blamed on `syscall`, for text that is not UTF-8 or holds a NUL.
Result<std::wstring> widen(const std::string& text, const char* syscall);

}  // namespace gyre::os
