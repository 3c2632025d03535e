#include "native/zlib/segmenter.hpp"

#include <gtest/gtest.h>
#include <zlib-ng.h>

#include <array>
#include <random>

#include "gyre/pool.hpp"

namespace gyre::compression {
namespace {

using Data = std::vector<std::byte>;

Data log_lines(std::size_t size) {
  std::minstd_rand random(size);
  std::string text;
  while (text.size() < size) text += "GET /users/" + std::to_string(random() % 1000) + " 200\n";
  const auto bytes = std::as_bytes(std::span(text)).first(size);
  return {bytes.begin(), bytes.end()};
}

void feed(Segmenter& segmenter, Cursor cursor, int flush, Data& output) {
  std::array<std::byte, 5000> room{};
  for (auto progress = Progress::needs_room; progress == Progress::needs_room;) {
    cursor.room = room;
    progress = segmenter.advance(cursor, flush);
    output.append_range(std::span(room).first(room.size() - cursor.room.size()));
  }
}

Data deflated(std::span<const std::byte> text, Lane* helpers) {
  constexpr std::size_t piece = 100'000;
  Segmenter segmenter({});
  Data output;
  for (; text.size() > piece; text = text.subspan(piece)) {
    feed(segmenter, {.input = text.first(piece), .sharing{helpers, true}}, Z_NO_FLUSH, output);
  }
  feed(segmenter, {.input = text, .sharing{helpers, false}}, Z_FINISH, output);
  return output;
}

Data inflated(const Data& compressed, std::size_t limit) {
  Data text(limit);
  zng_stream stream{};
  EXPECT_EQ(zng_inflateInit2(&stream, -MAX_WBITS), Z_OK);
  stream.next_in = reinterpret_cast<const std::uint8_t*>(compressed.data());
  stream.avail_in = compressed.size();
  stream.next_out = reinterpret_cast<std::uint8_t*>(text.data());
  stream.avail_out = text.size();
  EXPECT_EQ(zng_inflate(&stream, Z_FINISH), Z_STREAM_END);
  text.resize(stream.total_out);
  zng_inflateEnd(&stream);
  return text;
}

TEST(Segmenter, HelpersDoNotChangeTheOutput) {
  const Pool pool;
  const Data text = log_lines(6 * Segmenter::segment_size + 123);
  const Data helped = deflated(text, &pool.lane(StandardLane::compress));
  EXPECT_TRUE(helped == deflated(text, nullptr));
  EXPECT_TRUE(inflated(helped, text.size() + 1) == text);
}

TEST(Segmenter, ItMayEndWhileHelpersWork) {
  const Pool pool;
  Lane& lane = pool.lane(StandardLane::compress);
  const Data text = log_lines(3 * Segmenter::segment_size);
  for (int round = 0; round < 4; round++) {
    Segmenter abandoned({});
    Data output;
    feed(abandoned, {.input = text, .sharing{&lane, true}}, Z_NO_FLUSH, output);
  }
  EXPECT_TRUE(lane.wait_until_quiet(std::chrono::minutes(1)));
}

}  // namespace
}  // namespace gyre::compression
