#include "engine/buffer_memory.hpp"

#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <random>
#include <span>
#include <thread>
#include <vector>

namespace gyre::js::buffer_memory {
namespace {

TEST(BufferMemory, ASpareIsLargeEnoughForWhoeverGetsIt) {
  for (std::size_t size = 1; size < 80'000; size += 1 + size / 100) {
    // Resized, a block may have any size at all.
    release(resize(allocate(1), size));
    for (const std::size_t wanted : {size, size + 1, size + size / 8}) {
      void* block = allocate(wanted);
      ASSERT_GE(malloc_usable_size(block), wanted);
      release(block);
    }
  }
  drop_spares();
}

TEST(BufferMemory, ABlockThatWasReleasedIsUsedAgain) {
  void* first = allocate(4096);
  release(first);
  void* second = allocate(4000);
  EXPECT_EQ(first, second);
  release(second);
  drop_spares();
}

TEST(BufferMemory, ThreadsThatReleaseEachOthersBlocksNeverShareOne) {
  std::array<std::atomic<void*>, 16> passed{};
  auto work = [&](unsigned char mark) {
    std::minstd_rand random(mark);
    for (int round = 0; round < 3000; round++) {
      const std::size_t size = 100 + random() % 300;
      const std::span block(static_cast<unsigned char*>(allocate(size)), size);
      std::ranges::fill(block, mark);
      if (random() % 500 == 0) drop_spares();
      EXPECT_EQ(std::ranges::count(block, mark), std::ssize(block));
      release(passed[random() % passed.size()].exchange(block.data()));
    }
  };
  {
    std::vector<std::jthread> threads;
    for (unsigned char mark = 1; mark <= 4; mark++) threads.emplace_back(work, mark);
  }
  for (const auto& block : passed) release(block);
  drop_spares();
}

}  // namespace
}  // namespace gyre::js::buffer_memory
