// Threads that leave signals to the program's own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "gyre/callback.hpp"
#include "gyre/error.hpp"

namespace gyre {

// The cores this process can keep busy, by its affinity mask and cgroup quota. At least 1.
unsigned usable_cores();

struct ThreadOptions {
  std::string name;  // Cut to 15 bytes.
  std::size_t stack_size = std::size_t{8} << 20U;
  bool background = false;  // Runs at a lower scheduling priority than the process.
};

// It starts with every signal blocked but those of faults and SIGPROF.
class Thread {
 public:
  Thread() = default;
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread() { join(); }

  // An earlier thread must have been joined or detached.
  Result<void> start(ThreadOptions options, Callback<> body);
  // Both do nothing unless joinable().
  void join();
  void detach();
  [[nodiscard]] bool joinable() const { return joinable_; }

 private:
  std::uintptr_t id_ = 0;
  bool joinable_ = false;
};

}  // namespace gyre
