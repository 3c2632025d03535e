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

TEST(BufferMemory, ABlockThatWasReleasedIsUsedAgainAndZeroedOnRequest) {
  void* first = std::memset(allocate(4096), 0xff, 4096);
  release(first);
  EXPECT_EQ(spare_size(), 4096);
  const std::span second(static_cast<char*>(allocate_zeroed(4000)), 4000);
  EXPECT_EQ(spare_size(), 0);
  EXPECT_EQ(std::ranges::count(second, 0), std::ssize(second));
  release(second.data());
  drop_spares();
}

TEST(BufferMemory, SparesHaveALimitAndCanBeDropped) {
  constexpr std::size_t size = 65536;
  std::vector<void*> blocks(2 * most_spare / size);
  for (void*& block : blocks) block = allocate(size);
  for (void* block : blocks) release(block);
  EXPECT_EQ(spare_size(), most_spare);
  drop_spares();
  EXPECT_EQ(spare_size(), 0);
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
