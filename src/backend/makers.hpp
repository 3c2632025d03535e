// How each real back end is made. A build defines those that its system has.
#pragma once

#include "backend/backend.hpp"

namespace gyre {

Result<std::unique_ptr<Backend>> make_epoll_backend();
// Fails where io_uring is missing, forbidden, or older than Linux 6.1.
Result<std::unique_ptr<Backend>> make_uring_backend();
Result<std::unique_ptr<Backend>> make_kqueue_backend();
Result<std::unique_ptr<Backend>> make_iocp_backend();

}  // namespace gyre
