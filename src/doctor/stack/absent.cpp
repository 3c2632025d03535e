// For systems on which gyre takes no stacks.
#include "doctor/machine_stack.hpp"

namespace gyre {

Addresses own_stack() { return {}; }

ThreadSampler::ThreadSampler() = default;

Addresses ThreadSampler::sample() const {
  (void)thread_;
  return {};
}

StackFrame name_address(std::uintptr_t /*address*/) { return {}; }

}  // namespace gyre
