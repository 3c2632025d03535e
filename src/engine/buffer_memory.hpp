// The memory of ArrayBuffers, for every thread.
//
// Buffers die thousands at a time, on the collector's thread, and as many are needed again at once.
// malloc takes each burst for the end of the work: it gives the pages back to the kernel, and its
// locks put the allocating threads to sleep meanwhile. So dead blocks are kept here as spares.
#pragma once

#include <v8-array-buffer.h>

#include <cstddef>
#include <memory>

namespace gyre::js::buffer_memory {

// Uninitialised, or null. Every block is malloc's, so realloc() and free() take it too.
void* allocate(std::size_t size);
// Takes any block of malloc's, or null.
void release(void* block);

// How much is kept, and a call to give all of that to malloc.
std::size_t spare_size();
void drop_spares();

std::shared_ptr<v8::ArrayBuffer::Allocator> make_allocator();

}  // namespace gyre::js::buffer_memory
