// What kind of work a callback is doing, read from the machine's stack, and what to do about it.
#pragma once

#include "doctor/machine_stack.hpp"

namespace gyre::doctor {

inline constexpr std::string_view collecting_garbage = "garbage collection";

// As Stall::cause has it. Empty for plain JavaScript.
std::string cause_in(const Addresses& stack);

std::string remedy_for(const Stall& stall);

}  // namespace gyre::doctor
