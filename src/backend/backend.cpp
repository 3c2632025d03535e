// Chooses a back end, and gives jobs to real threads.
#include "backend/backend.hpp"

#include "backend/makers.hpp"
#include "os/os.hpp"
#include "pool/lane.hpp"

namespace gyre {
namespace {

struct BuiltBackend {
  BackendKind kind;
  Result<std::unique_ptr<Backend>> (*make)();
};

// The first is `automatic`. epoll measures faster than io_uring, and no container forbids it.
constexpr BuiltBackend built[] = {
#ifdef GYRE_WITH_EPOLL
    {BackendKind::epoll, make_epoll_backend},
#endif
#ifdef GYRE_WITH_URING
    {BackendKind::io_uring, make_uring_backend},
#endif
#ifdef GYRE_WITH_KQUEUE
    {BackendKind::kqueue, make_kqueue_backend},
#endif
#ifdef GYRE_WITH_IOCP
    {BackendKind::iocp, make_iocp_backend},
#endif
};

}  // namespace

void Backend::start_job(Job& job) { PoolLane::of(job).enqueue(job); }

bool Backend::withdraw_job(Job& job) { return PoolLane::of(job).withdraw(job); }

const char* backend_name(BackendKind kind) {
  static constexpr std::array names{"automatic", "epoll", "io_uring", "kqueue", "iocp"};
  return names[static_cast<std::size_t>(kind)];
}

std::vector<BackendKind> built_backends() {
  std::vector<BackendKind> kinds;
  for (const BuiltBackend& each : built) kinds.push_back(each.kind);
  return kinds;
}

Result<std::unique_ptr<Backend>> make_backend(BackendKind kind) {
  os::prepare_process();
  for (const BuiltBackend& each : built) {
    if (kind == each.kind || kind == BackendKind::automatic) return each.make();
  }
  return fail(Errc::enotsup, backend_name(kind));
}

}  // namespace gyre
