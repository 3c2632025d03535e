// Runs a part of the library for the doctor, in a runtime of its own, since the program's may be
// stuck, out of memory or changed at will. lib/internal/doctor/consultant.ts is the other end.
#pragma once

#include "engine/runtime.hpp"
#include "gyre/watchdog.hpp"

namespace gyre::doctor {

// The thread id of such a runtime.
inline constexpr int consultant_id = -1;

// Blocks until it has answered. Fails for want of a thread or a descriptor.
Result<Stack> consult(js::Engine& engine, std::vector<std::string> question);

// For the consultant's thread.
void set_answer(Stack stack);

// Through source maps. A stack whose files have none costs nothing.
Stack original_stack(js::Engine& engine, Stack stack);

}  // namespace gyre::doctor
