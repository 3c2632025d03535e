#include "engine/heap_pages.hpp"

#include <libplatform/libplatform.h>
#include <sys/mman.h>

#include <utility>

namespace gyre::js {
namespace {

constexpr std::size_t heap_page = std::size_t{256} << 10U;  // V8's unit, aligned to its size.
constexpr std::size_t huge_page = std::size_t{2} << 20U;

// The kernel would keep all of a huge page until memory ran short, whatever part of it is given
// back. This advice on a part splits it at once.
void split_off(void* start, std::size_t size) {
  if (size < huge_page) ::madvise(start, size, MADV_FREE);
}

}  // namespace

HeapPages::HeapPages()
    : donor_(v8::platform::NewSingleThreadedDefaultPlatform()),
      plain_(*donor_->GetPageAllocator()) {}

void* HeapPages::AllocatePages(void* hint, std::size_t size, std::size_t alignment,
                               Permission access) {
  return AllocatePages(size, alignment, access, AllocationHint().WithAddress(hint));
}

void* HeapPages::AllocatePages(std::size_t size, std::size_t alignment, Permission access,
                               AllocationHint hint) {
  if (access == kReadWrite && alignment == heap_page) {
    if (size == heap_page && !hint.MayGrow()) return carve_heap_page();
    if (size >= huge_page) return allocate_huge(size, hint);  // One large object.
  }
  return plain_.AllocatePages(size, alignment, access, hint);
}

bool HeapPages::FreePages(void* start, std::size_t size) {
  split_off(start, size);
  return plain_.FreePages(start, size);
}

bool HeapPages::DiscardSystemPages(void* start, std::size_t size) {
  split_off(start, size);
  return plain_.DiscardSystemPages(start, size);
}

void* HeapPages::allocate_huge(std::size_t size, AllocationHint hint) {
  void* start = plain_.AllocatePages(size, huge_page, kReadWrite, hint);
  // Only advice: where the system has huge pages off, or none to spare, it gives small ones.
  if (start != nullptr) ::madvise(start, size, MADV_HUGEPAGE);
  return start;
}

// Each is later unmapped by itself, as if it had been mapped so.
void* HeapPages::carve_heap_page() {
  const std::scoped_lock lock(mutex_);
  if (uncarved_.empty()) {
    void* start = allocate_huge(huge_page, AllocationHint().WithAddress(GetRandomMmapAddr()));
    if (start == nullptr) return nullptr;
    uncarved_ = {static_cast<std::byte*>(start), huge_page};
  }
  return std::exchange(uncarved_, uncarved_.subspan(heap_page)).data();
}

}  // namespace gyre::js
