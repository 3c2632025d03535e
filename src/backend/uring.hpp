// The io_uring back end, which the build has only if it found liburing.
#pragma once

#include "backend/backend.hpp"

namespace gyre {

// Fails where io_uring is left out, missing, forbidden, or older than Linux 6.1.
Result<std::unique_ptr<Backend>> make_uring_backend();

}  // namespace gyre
