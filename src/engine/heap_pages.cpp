#include "engine/heap_pages.hpp"

#include <libplatform/libplatform.h>
#include <sys/mman.h>

#include <utility>

namespace gyre::js {
namespace {

constexpr std::size_t heap_page = std::size_t{256} << 10U;  // V8's unit, aligned to its size.
constexpr std::size_t huge_page = std::size_t{2} << 20U;

// A huge page is resident as a whole, which costs some MiB. Heaps below this gain nothing by it.
constexpr std::ptrdiff_t small_heap_pages = (std::size_t{32} << 20U) / heap_page;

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
  void* start = nullptr;
  if (access == kReadWrite && alignment == heap_page) {
    if (size >= huge_page) {
      // One large object, which V8 fills at once.
      start = allocate_huge(size, hint);
    } else if (size == heap_page && !hint.MayGrow() && heap_pages_ >= small_heap_pages) {
      start = carve_heap_page();
    }
  }
  if (start == nullptr) start = plain_.AllocatePages(size, alignment, access, hint);
  if (start != nullptr && size == heap_page) heap_pages_++;
  return start;
}

bool HeapPages::FreePages(void* start, std::size_t size) {
  if (size == heap_page) heap_pages_--;
  return plain_.FreePages(start, size);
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
