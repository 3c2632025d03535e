// Chooses a back end, and gives jobs to real threads.
#include "backend/backend.hpp"

#include "backend/epoll.hpp"
#include "backend/uring.hpp"
#include "pool/lane.hpp"

namespace gyre {

void Backend::start_job(Job& job) { PoolLane::of(job).enqueue(job); }

bool Backend::withdraw_job(Job& job) { return PoolLane::of(job).withdraw(job); }

Result<std::unique_ptr<Backend>> make_backend(BackendKind kind) {
  prepare_process();
  if (kind == BackendKind::io_uring) return make_uring_backend();
  // Also for `automatic`: it measures faster (docs/libgyre.md), and no container forbids it.
  return EpollBackend::create();
}

}  // namespace gyre
