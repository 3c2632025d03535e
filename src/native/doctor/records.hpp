// Stalls and figures as JSON, in the shapes of lib/internal/doctor/records.ts.
#pragma once

#include <span>

#include "gyre/meter.hpp"

namespace gyre::doctor {

std::string json_array(std::span<const std::string> values);
std::string stack_json(const Stack& stack);
// Its start is counted from `origin`.
std::string stall_json(const Stall& stall, Instant origin);
std::string figures_json(const LoopFigures& figures);
std::string history_json(const LoopFigures& figures);
std::string lanes_json(const Pool& pool);

}  // namespace gyre::doctor
