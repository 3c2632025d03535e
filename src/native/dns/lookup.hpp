// The system's resolver. Both calls block, so they run in the pool.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "gyre/error.hpp"

namespace gyre {

// The hints as Node numbers them on Linux.
enum LookupHint : std::uint8_t { v4_mapped = 8, all_addresses = 16, configured_only = 32 };

// `family` is 4, 6, or 0 for both. The addresses come in the resolver's order.
Result<std::vector<std::string>> look_up(const std::string& host, int family, unsigned hints);

// The host's name and the service's.
Result<std::pair<std::string, std::string>> look_up_service(const std::string& ip,
                                                            const std::string& port);

}  // namespace gyre
