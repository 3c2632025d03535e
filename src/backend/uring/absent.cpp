// Stands in for the io_uring back end in a build without liburing.
#include "backend/uring.hpp"

namespace gyre {

Result<std::unique_ptr<Backend>> make_uring_backend() {
  return fail(Errc::enosys, "io_uring_setup");
}

}  // namespace gyre
