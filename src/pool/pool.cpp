// Which lanes a pool has, and which crew serves each.
#include "gyre/pool.hpp"

#include <array>
#include <list>

#include "pool/lane.hpp"

namespace gyre {

void PoolLane::post(Job& job) {
  detail::JobTicket& ticket = job.ticket();
  GYRE_CHECK(!ticket.linked());
  ticket.lane = this;
  ticket.loop = nullptr;
  enqueue(job);
}

LaneStatistics PoolLane::statistics() const {
  LaneStatistics statistics = crew_.statistics(account_);
  statistics.inlined = inlined_.load(std::memory_order_relaxed);
  return statistics;
}

struct Pool::State {
  PoolLane& add(LaneOptions options) {
    const std::lock_guard lock(mutex);
    const bool shares = mode == PoolMode::shared && !options.isolated;
    Crew& crew = shares ? crews.front() : crews.emplace_back(options, setting);
    return lanes.emplace_back(std::move(options.name), options.kind, crew);
  }

  PoolMode mode = PoolMode::lanes;
  SizeSetting setting;
  std::array<PoolLane*, 4> standard{};
  std::mutex mutex;  // For the two lists.
  std::list<PoolLane> lanes;
  std::list<Crew> crews;  // Last, so that their threads have ended before the lanes go.
};

Pool::Pool(PoolOptions options) : state_(std::make_unique<State>()) {
  state_->mode = options.mode;
  const bool shared = options.mode == PoolMode::shared;
  if (shared) {
    state_->crews.emplace_back(LaneOptions{.name = "pool", .kind = LaneKind::blocking},
                               state_->setting, Crew::Growth::none);
  }
  state_->standard = {
      &state_->add({.name = "fs", .kind = LaneKind::blocking}),
      &state_->add({.name = "dns", .kind = LaneKind::blocking}),
      &state_->add({.name = "crypto", .kind = LaneKind::cpu, .background = true}),
      &state_->add({.name = "compress", .kind = LaneKind::cpu, .background = true}),
  };
  static_cast<PoolLane&>(lane(StandardLane::dns)).account().rationed = shared;
}

Pool::~Pool() {
  for (PoolLane& lane : state_->lanes) lane.close();
  // A running job may post to any lane, so every crew must outlast all of them.
  for (PoolLane& lane : state_->lanes) lane.wait_until_quiet(forever);
}

PoolMode Pool::mode() const { return state_->mode; }

Lane& Pool::lane(StandardLane which) const {
  return *state_->standard[static_cast<std::size_t>(which)];
}

Lane& Pool::add_lane(LaneOptions options) { return state_->add(std::move(options)); }

std::vector<Lane*> Pool::lanes() const {
  const std::lock_guard lock(state_->mutex);
  std::vector<Lane*> all;
  for (PoolLane& lane : state_->lanes) all.push_back(&lane);
  return all;
}

}  // namespace gyre
