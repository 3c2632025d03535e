// A thread unwinds its own stack in a signal handler, and the names come from ELF symbol tables.
#include <cxxabi.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <span>
#include <thread>

#include "doctor/machine_stack.hpp"

namespace gyre {
namespace {

struct Unwound {
  std::array<std::uintptr_t, 48> addresses{};
  std::size_t size = 0;

  void take() {
    size = 0;
    _Unwind_Backtrace(add_frame, this);
  }

  static _Unwind_Reason_Code add_frame(_Unwind_Context* context, void* data) {
    Unwound& self = *static_cast<Unwound*>(data);
    int interrupted = 0;
    const std::uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    if (interrupted != 0) self.size = 0;  // What came before was the signal's handler.
    if (address == 0 || self.size == self.addresses.size()) return _URC_END_OF_STACK;
    // A return address may lie past the end of its function.
    self.addresses[self.size++] = interrupted != 0 ? address : address - 1;
    return _URC_NO_REASON;
  }

  [[nodiscard]] Addresses copy() const { return {addresses.data(), addresses.data() + size}; }
};

int sampling_signal() { return SIGRTMAX - 2; }

// One sample is taken at a time. A signal that arrives after its sampler gave up does nothing.
std::mutex sampling;
std::atomic<pthread_t> asked;
std::atomic<bool> answered;
Unwound answer;

void on_sampling_signal(int /*number*/) {
  pthread_t self = pthread_self();
  if (!asked.compare_exchange_strong(self, {})) return;
  const int saved = errno;
  answer.take();
  errno = saved;
  answered = true;
}

// False if the program has its own use for the signal.
bool claim_signal() {
  struct sigaction action{};
  sigaction(sampling_signal(), nullptr, &action);
  if (action.sa_handler != SIG_DFL) return action.sa_handler == on_sampling_signal;
  own_stack();  // The unwinder's first use is not safe in a handler.
  action.sa_handler = on_sampling_signal;
  action.sa_flags = SA_RESTART;
  return sigaction(sampling_signal(), &action, nullptr) == 0;
}

struct Binary {
  std::uintptr_t address = 0;  // Made relative to the binary once that is found.
  std::string path;
};

int find_binary(dl_phdr_info* info, std::size_t /*size*/, void* data) {
  Binary& binary = *static_cast<Binary*>(data);
  const std::uintptr_t offset = binary.address - info->dlpi_addr;
  for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD || offset - segment.p_vaddr >= segment.p_memsz) continue;
    binary = {offset, info->dlpi_name};
    return 1;
  }
  return 0;
}

// Empty unless the whole array lies within the image.
template <class T>
std::span<const T> array_at(std::string_view image, std::size_t offset, std::size_t bytes) {
  if (offset > image.size() || bytes > image.size() - offset) return {};
  return {reinterpret_cast<const T*>(image.data() + offset), bytes / sizeof(T)};
}

std::string symbol_at(std::string_view image, std::uintptr_t address) {
  const auto header = array_at<ElfW(Ehdr)>(image, 0, sizeof(ElfW(Ehdr)));
  if (header.empty()) return {};
  const auto sections =
      array_at<ElfW(Shdr)>(image, header[0].e_shoff, header[0].e_shnum * sizeof(ElfW(Shdr)));
  for (const auto& table : sections) {
    const bool has_symbols = table.sh_type == SHT_SYMTAB || table.sh_type == SHT_DYNSYM;
    if (!has_symbols || table.sh_link >= sections.size()) continue;
    const auto& strings = sections[table.sh_link];
    const auto names = array_at<char>(image, strings.sh_offset, strings.sh_size);
    for (const auto& symbol : array_at<ElfW(Sym)>(image, table.sh_offset, table.sh_size)) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_name >= names.size()) continue;
      if (address - symbol.st_value >= symbol.st_size) continue;
      const auto name = names.subspan(symbol.st_name);
      return {name.data(), strnlen(name.data(), name.size())};
    }
  }
  return {};
}

std::string symbol_in_file(const char* path, std::uintptr_t address) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  const auto size = static_cast<std::size_t>(lseek(file, 0, SEEK_END));
  void* image = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (image == MAP_FAILED) return {};
  std::string symbol = symbol_at({static_cast<const char*>(image), size}, address);
  munmap(image, size);
  return symbol;
}

std::string demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

}  // namespace

Addresses own_stack() {
  Unwound stack;
  stack.take();
  return stack.copy();
}

ThreadSampler::ThreadSampler() : thread_(pthread_self()) {
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, sampling_signal());
  pthread_sigmask(SIG_UNBLOCK, &wanted, nullptr);
}

Addresses ThreadSampler::sample() const {
  constexpr std::chrono::microseconds nap{500};
  constexpr int most_naps = 400;
  const std::lock_guard lock(sampling);
  if (!claim_signal()) return {};
  answered = false;
  asked = thread_;
  pthread_kill(thread_, sampling_signal());
  for (int naps = 0; !answered; ++naps) {
    if (naps == most_naps && asked.exchange({}) == thread_) return {};
    std::this_thread::sleep_for(nap);
  }
  return answer.copy();
}

StackFrame name_address(std::uintptr_t address) {
  Binary binary{address};
  const bool found = dl_iterate_phdr(find_binary, &binary) != 0;
  std::array<char, 24> offset{};
  std::snprintf(offset.data(), offset.size(), "0x%zx", static_cast<std::size_t>(binary.address));
  if (!found) return {.file = offset.data()};
  const bool is_program = binary.path.empty();
  const std::string symbol =
      symbol_in_file(is_program ? "/proc/self/exe" : binary.path.c_str(), binary.address);
  return {demangled(symbol),
          (is_program ? program_invocation_name : binary.path) + "+" + offset.data()};
}

}  // namespace gyre
