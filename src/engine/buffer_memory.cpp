#include "engine/buffer_memory.hpp"

#include <malloc.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "pool/spinner.hpp"

namespace gyre::js::buffer_memory {
namespace {

// Sizes come in eight steps to each doubling, so rounding up wastes an eighth at most.
constexpr unsigned step_bits = 3;
constexpr unsigned steps = 1U << step_bits;
constexpr std::size_t least_step = 16;
constexpr std::size_t smallest = steps * least_step;
constexpr std::size_t largest = std::size_t{64} << 10U;

constexpr std::size_t size_at(unsigned index) {
  return (steps + index % steps) * least_step << (index / steps);
}

// The last shelf whose size is no more than this.
constexpr unsigned index_below(std::size_t size) {
  const auto doublings = static_cast<unsigned>(std::bit_width(size / smallest)) - 1;
  return doublings * steps + static_cast<unsigned>((size / least_step) >> doublings) - steps;
}

constexpr unsigned index_above(std::size_t size) { return index_below(size - 1) + 1; }

struct Spare {
  Spare* next;
};

struct alignas(64) Shelf {
  std::mutex mutex;
  Spare* top = nullptr;
};

constinit std::array<Shelf, index_below(largest) + 1> shelves;
constinit std::atomic<std::size_t> spare = 0;

// Smaller blocks come from the thread's own cache in malloc, and larger ones are few.
bool is_shelved(std::size_t size) { return size > smallest && size <= largest; }

void* take_spare(unsigned index) {
  Shelf& shelf = shelves[index];
  const auto lock = acquire_briefly(shelf.mutex);
  if (shelf.top == nullptr) return nullptr;
  spare.fetch_sub(size_at(index), std::memory_order_relaxed);
  Spare* taken = std::exchange(shelf.top, shelf.top->next);
  __builtin_prefetch(shelf.top, 1);
  return taken;
}

}  // namespace

void* allocate(std::size_t size) {
  if (!is_shelved(size)) return std::malloc(size);
  void* block = take_spare(index_above(size));
  return block != nullptr ? block : std::malloc(size_at(index_above(size)));
}

// calloc() leaves fresh pages untouched, so they take no memory until they are used.
void* allocate_zeroed(std::size_t size) {
  if (!is_shelved(size)) return std::calloc(size, 1);
  void* block = take_spare(index_above(size));
  return block != nullptr ? std::memset(block, 0, size)
                          : std::calloc(size_at(index_above(size)), 1);
}

void* resize(void* block, std::size_t size) {
  return block == nullptr ? allocate(size) : std::realloc(block, size);
}

void release(void* block) {
  const std::size_t size = malloc_usable_size(block);
  const bool fits = size >= size_at(1) && size < size_at(shelves.size());
  if (!fits || spare_size() >= most_spare) return std::free(block);
  const unsigned index = index_below(size);
  Shelf& shelf = shelves[index];
  const auto lock = acquire_briefly(shelf.mutex);
  spare.fetch_add(size_at(index), std::memory_order_relaxed);
  shelf.top = new (block) Spare{shelf.top};
}

std::size_t spare_size() { return spare.load(std::memory_order_relaxed); }

void drop_spares() {
  for (unsigned index = 0; index < shelves.size(); index++) {
    Shelf& shelf = shelves[index];
    auto lock = acquire_briefly(shelf.mutex);
    Spare* rest = std::exchange(shelf.top, nullptr);
    lock.unlock();
    while (rest != nullptr) {
      std::free(std::exchange(rest, rest->next));
      spare.fetch_sub(size_at(index), std::memory_order_relaxed);
    }
  }
}

}  // namespace gyre::js::buffer_memory
