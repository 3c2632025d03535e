// The public face of a loop.
#include "gyre/loop.hpp"

#include <cstdio>
#include <cstdlib>

#include "loop/core.hpp"
#include "pool/lane.hpp"

namespace gyre {

const char* phase_name(Phase phase) {
  static constexpr std::array names{"none",    "timers", "pending", "idle",
                                    "prepare", "poll",   "check",   "close"};
  return names[static_cast<std::size_t>(phase)];
}

Result<std::unique_ptr<Loop>> Loop::create(LoopOptions options) {
  auto backend = make_backend(options.backend);
  if (!backend) return std::unexpected(backend.error());
  return std::make_unique<Loop>(std::move(*backend));
}

Loop::Loop(LoopOptions options) {
  auto backend = make_backend(options.backend);
  if (!backend) {
    const Error error = backend.error();
    std::fprintf(stderr, "gyre: cannot make a loop: %s: %s\n", error.syscall, error.message());
    std::abort();
  }
  core_ = std::make_unique<LoopCore>(std::move(*backend));
}

Loop::Loop(std::unique_ptr<Backend> backend)
    : core_(std::make_unique<LoopCore>(std::move(backend))) {}

Loop::~Loop() { settle_jobs(); }

void Loop::run() { core_->run(); }

bool Loop::run_once(Duration patience) {
  core_->run_once(patience);
  return alive();
}

void Loop::stop() { core_->stop(); }

bool Loop::alive() const { return core_->alive(); }

Pool& Loop::pool() {
  if (pool_ == nullptr) {
    own_pool_ = std::make_unique<Pool>();
    pool_ = own_pool_.get();
  }
  return *pool_;
}

void Loop::submit(Lane& lane, Job& job) {
  core_->enrol(lane, job);
  core_->backend().start_job(job);
}

void Loop::run_inline(Lane& lane, Job& job) {
  core_->enrol(lane, job);
  PoolLane::of(job).count_inlined();
  job.run();
  core_->inbox().deliver(job);
}

bool Loop::cancel(Job& job) { return core_->cancel(job); }

bool Loop::settle_jobs(Duration patience) { return core_->settle_jobs(patience); }

void Loop::add_observer(LoopObserver& observer) { core_->add_observer(observer); }

void Loop::remove_observer(LoopObserver& observer) { core_->remove_observer(observer); }

void Loop::count_outside(const char* what, int change) {
  core_->backend().count_outside(what, change);
}

Instant Loop::now() const { return core_->backend().read_clock(); }

Instant Loop::glance() const { return core_->backend().now(); }

WallTime Loop::wall_clock() const { return core_->backend().wall_clock(); }

const char* Loop::backend_name() const { return core_->backend().name(); }

bool Loop::simulated() const { return core_->backend().owns_time(); }

Phase Loop::phase() const { return core_->phase(); }

std::uint64_t Loop::iteration() const { return core_->iteration(); }

std::uint64_t Loop::callbacks() const { return core_->callbacks(); }

bool Loop::has_finished_jobs() const { return core_->inbox().has_notice(Inbox::jobs); }

std::optional<Instant> Loop::busy_since() const { return core_->busy_since(); }

Duration Loop::idle_time() const { return core_->idle_time(); }

}  // namespace gyre
