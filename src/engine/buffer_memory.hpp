// The memory of ArrayBuffers, for every thread.
//
// Buffers die thousands at a time, on the collector's thread, and as many are needed again at once.
// malloc takes each burst for the end of the work: it gives the pages back to the kernel, and its
// locks put the allocating threads to sleep meanwhile. So dead blocks are kept here as spares.
#pragma once

#include <cstddef>

namespace gyre::js::buffer_memory {

// These three give null if there is no memory.
void* allocate(std::size_t size);
void* allocate_zeroed(std::size_t size);
// As realloc(), for a size above zero.
void* resize(void* block, std::size_t size);
// Null does nothing.
void release(void* block);

struct Release {
  void operator()(void* block) const { release(block); }
};

// Once this much is kept, a released block goes back to malloc.
inline constexpr std::size_t most_spare = std::size_t{16} << 20U;

std::size_t spare_size();
void drop_spares();

}  // namespace gyre::js::buffer_memory
