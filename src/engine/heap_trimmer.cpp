#include "engine/heap_trimmer.hpp"

#include <malloc.h>
#include <v8-statistics.h>

#include "engine/buffer_memory.hpp"

namespace gyre::js {
namespace {

// The loop is quiet if it has slept through 95% of such a stretch.
constexpr std::chrono::milliseconds stretch(150);
// Work that comes in bursts should not pay for a collection after each.
constexpr std::chrono::seconds spacing(30);
constexpr std::size_t least_young = std::size_t{8} << 20U;
// Marking more than this costs more than the young generation is worth.
constexpr std::size_t most_used = std::size_t{128} << 20U;

}  // namespace

HeapTrimmer::HeapTrimmer(Runtime& runtime)
    : runtime_(runtime), timer_(runtime.loop(), bind<&HeapTrimmer::on_timer>(this)) {
  timer_.unref();
  // Collections come at no fixed point, so a timer that follows them would spoil a replay.
  if (runtime.loop().simulated()) return;
  runtime.isolate()->AddGCEpilogueCallback(after_collection, this);
  watching_collections_ = true;
}

HeapTrimmer::~HeapTrimmer() {
  if (watching_collections_) runtime_.isolate()->RemoveGCEpilogueCallback(after_collection, this);
}

void HeapTrimmer::after_collection(v8::Isolate*, v8::GCType type, v8::GCCallbackFlags, void* self) {
  auto& trimmer = *static_cast<HeapTrimmer*>(self);
  if (trimmer.collecting_) {
    if (type == v8::kGCTypeMarkSweepCompact) trimmer.timer_.start(Duration::zero());
  } else if (!trimmer.timer_.active()) {
    trimmer.watch();
  }
}

void HeapTrimmer::watch() {
  watched_since_ = runtime_.loop().glance();
  idle_before_ = runtime_.loop().idle_time();
  timer_.start_at(std::max(watched_since_ + stretch, earliest_));
}

void HeapTrimmer::on_timer() {
  buffer_memory::drop_spares();
  if (std::exchange(collecting_, false)) {
    // The collector and the compilers have freed much that malloc would keep.
    malloc_trim(0);
    return;
  }
  if (runtime_.stopping() || !worth_trimming()) return;
  const Instant now = runtime_.loop().glance();
  const Duration slept = runtime_.loop().idle_time() - idle_before_;
  if (slept * 20 < (now - watched_since_) * 19) return watch();
  earliest_ = now + spacing;
  collecting_ = true;
  // This starts an incremental collection, so work that arrives meanwhile is not held up.
  runtime_.isolate()->MemoryPressureNotification(v8::MemoryPressureLevel::kModerate);
  runtime_.isolate()->MemoryPressureNotification(v8::MemoryPressureLevel::kNone);
}

bool HeapTrimmer::worth_trimming() const {
  std::size_t young = 0;
  std::size_t used = 0;
  v8::HeapSpaceStatistics space;
  for (std::size_t i = 0; runtime_.isolate()->GetHeapSpaceStatistics(&space, i); i++) {
    if (std::string_view(space.space_name()) == "new_space") {
      young = space.physical_space_size();
    } else {
      used += space.space_used_size();
    }
  }
  return young >= least_young && used <= most_used;
}

}  // namespace gyre::js
