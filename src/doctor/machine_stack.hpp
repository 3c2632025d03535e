// Stacks of machine code. Where the system has no way to take one, they are empty.
#pragma once

#include <cstdint>
#include <vector>

#include "gyre/watchdog.hpp"

namespace gyre {

// The innermost first. A stack ends at code that has no unwind tables, such as V8 generates.
using Addresses = std::vector<std::uintptr_t>;

Addresses own_stack();

// Takes the stack of the thread that made it, from any other.
class ThreadSampler {
 public:
  ThreadSampler();
  // Empty if the thread does not answer soon, as when it is waiting for a disk.
  [[nodiscard]] Addresses sample() const;

 private:
  std::uintptr_t thread_ = 0;
};

// From the binary's own symbol table, so the function is nameless only if that was stripped.
StackFrame name_address(std::uintptr_t address);

}  // namespace gyre
