// libFuzzer's entry point for gyre's own compressor, to which servers give what peers have sent.
// The input is a recipe for a longer text, and zlib-ng must inflate the output to that text.
#include <zlib-ng.h>

#include <memory>
#include <utility>
#include <vector>

#include "gyre/check.hpp"
#include "native/zlib/match_finder.hpp"

namespace {

using Text = std::vector<std::uint8_t>;

// 0xff and two more bytes repeat earlier text: they give the distance and the length, on a scale
// that reaches past the window. Any other byte stands for itself.
Text expand(std::span<const std::uint8_t> recipe) {
  constexpr std::size_t enough = 200'000;
  Text text;
  for (std::size_t at = 0; at < recipe.size() && text.size() < enough; at++) {
    if (recipe[at] != 0xff || recipe.size() - at < 3 || text.empty()) {
      text.push_back(recipe[at]);
      continue;
    }
    const std::size_t far = recipe[++at];
    const std::size_t lasting = recipe[++at];
    const std::size_t distance = 1 + far * far % text.size();
    const std::size_t start = text.size();
    text.resize(start + lasting * lasting);
    for (std::size_t i = start; i < text.size(); i++) text[i] = text[i - distance];
  }
  return text;
}

Text deflated(std::span<const std::byte> text, std::size_t block_size) {
  auto finder = std::make_unique<gyre::compression::MatchFinder>();
  gyre::compression::BlockWriter writer;
  Text output;
  const auto take_output = [&] {
    for (std::array<std::uint8_t, 1024> room{}; writer.has_output();) {
      gyre::compression::Cursor cursor{.room = std::as_writable_bytes(std::span(room))};
      writer.take(cursor);
      const std::size_t size = room.size() - cursor.room.size();
      output.insert(output.end(), room.data(), room.data() + size);
    }
  };
  while (!text.empty()) {
    text = text.subspan(finder->gather(text.first(std::min(text.size(), block_size))));
    writer.write(finder->block(), finder->search(), text.empty());
    finder->next_block();
    take_output();
    if (text.size() % 5 == 2) {  // As at the edge of a segment.
      const auto earlier =
          std::exchange(finder, std::make_unique<gyre::compression::MatchFinder>());
      finder->resume_after(earlier->history());
    }
    if (text.size() % 3 == 1) writer.write_sync_marker();
    take_output();
  }
  return output;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const Text text = expand({data + 1, size - 1});
  const Text packed = deflated(std::as_bytes(std::span(text)), 300 * (1 + std::size_t{data[0]}));
  Text again(text.size());
  zng_stream stream{.next_in = packed.data(),
                    .avail_in = static_cast<std::uint32_t>(packed.size()),
                    .next_out = again.data(),
                    .avail_out = static_cast<std::uint32_t>(again.size())};
  GYRE_CHECK(zng_inflateInit2(&stream, -MAX_WBITS) == Z_OK);
  GYRE_CHECK(zng_inflate(&stream, Z_FINISH) == Z_STREAM_END);
  GYRE_CHECK(stream.avail_in == 0 && stream.avail_out == 0 && again == text);
  zng_inflateEnd(&stream);
  return 0;
}
