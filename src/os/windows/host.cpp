// Windows' start-up, text, cores and threads.
#include <pthread.h>

#include <bit>

#include "os/os.hpp"
#include "os/sockets.hpp"

namespace gyre::os {

void prepare_process() {
  static WSADATA winsock;
  static const int failure = WSAStartup(MAKEWORD(2, 2), &winsock);
  GYRE_CHECK(failure == 0);
}

Result<std::wstring> widen(const std::string& text, const char* syscall) {
  std::wstring wide(text.size() + 1, L'\0');
  const int size = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text.c_str(), -1, wide.data(),
                                       static_cast<int>(wide.size()));
  if (size == 0 || text.contains('\0')) return fail(Errc::einval, syscall);
  wide.resize(size - 1);
  return wide;
}

// No mask can describe a process that spans processor groups.
unsigned count_cores() {
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
  return allowed != 0 ? std::popcount(allowed) : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

// No signal is delivered to a thread that is already running.
void shield_from_signals(Callback<> start) { start(); }

void name_this_thread(const std::string& name) { pthread_setname_np(pthread_self(), name.c_str()); }

void lower_this_thread() { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL); }

}  // namespace gyre::os
