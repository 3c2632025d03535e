// Opening a file by POSIX's own flags, which Node programs pass as numbers.
#pragma once

#include <string>

#include "gyre/descriptor.hpp"

namespace gyre::os {

Result<Descriptor> open_file(const std::string& path, int flags, std::uint32_t mode);

}  // namespace gyre::os
