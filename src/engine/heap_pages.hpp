// Where V8 gets memory from the kernel. By itself it maps each page of its heap at a random
// address. Here eight of them share a huge page: one fault then stands for 512, and the collector's
// walk over scattered objects stays within the TLB. The price is that a page's unused part is
// resident too.
#pragma once

#include <v8-platform.h>

#include <memory>
#include <mutex>
#include <span>

namespace gyre::js {

class HeapPages final : public v8::PageAllocator {
 public:
  HeapPages();

  void* AllocatePages(void* hint, std::size_t size, std::size_t alignment,
                      Permission access) override;
  void* AllocatePages(std::size_t size, std::size_t alignment, Permission access,
                      AllocationHint hint) override;
  bool FreePages(void* start, std::size_t size) override;
  bool DiscardSystemPages(void* start, std::size_t size) override;

  // The rest is as V8 would do it.
  std::size_t AllocatePageSize() override { return plain_.AllocatePageSize(); }
  std::size_t CommitPageSize() override { return plain_.CommitPageSize(); }
  void SetRandomMmapSeed(std::int64_t seed) override { plain_.SetRandomMmapSeed(seed); }
  void* GetRandomMmapAddr() override { return plain_.GetRandomMmapAddr(); }
  bool ResizeAllocationAt(void* start, std::size_t size, std::size_t new_size,
                          Permission access) override {
    return plain_.ResizeAllocationAt(start, size, new_size, access);
  }
  bool ReleasePages(void* start, std::size_t size, std::size_t new_size) override {
    return plain_.ReleasePages(start, size, new_size);
  }
  bool SetPermissions(void* start, std::size_t size, Permission access) override {
    return plain_.SetPermissions(start, size, access);
  }
  bool RecommitPages(void* start, std::size_t size, Permission access) override {
    return plain_.RecommitPages(start, size, access);
  }
  bool DecommitPages(void* start, std::size_t size) override {
    return plain_.DecommitPages(start, size);
  }
  bool SealPages(void* start, std::size_t size) override { return plain_.SealPages(start, size); }

 private:
  void* allocate_huge(std::size_t size, AllocationHint hint);
  void* carve_heap_page();

  // V8 gives out its own allocator only as a part of a platform.
  std::unique_ptr<v8::Platform> donor_;
  v8::PageAllocator& plain_;

  std::mutex mutex_;  // Guards what follows.
  std::span<std::byte> uncarved_;
};

}  // namespace gyre::js
