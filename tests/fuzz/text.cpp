// libFuzzer's entry point for the decoders that a peer's text passes through, be it a body or an
// IPC message. UTF-8 must agree with ICU's. Every buffer has its exact size, so that ASan sees a
// vector load or store that goes past it.
#include <unicode/ustring.h>

#include <vector>

#include "gyre/check.hpp"
#include "native/buffer/radix.hpp"
#include "native/buffer/unicode.hpp"

namespace {

using gyre::Octets;

void check_decoding(Octets bytes) {
  const int size = static_cast<int>(bytes.size());
  std::vector<char16_t> theirs(size);
  int length = 0;
  int replaced = 0;
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8WithSub(theirs.data(), size, &length, reinterpret_cast<const char*>(bytes.data()),
                       size, U'\ufffd', &replaced, &status);
  theirs.resize(length);
  std::vector<char16_t> ours(size);
  ours.resize(gyre::utf8_to_utf16(bytes, ours.data()));
  GYRE_CHECK(ours == theirs);
  GYRE_CHECK(gyre::is_utf8(bytes) == (replaced == 0));

  if (replaced > 0) return;
  const std::vector<std::uint16_t> units(ours.begin(), ours.end());
  std::vector<std::byte> again(size);
  GYRE_CHECK(gyre::to_utf8(units, again).written == bytes.size());
  GYRE_CHECK(std::ranges::equal(gyre::octets(again), bytes));
}

void check_encoding(Octets bytes, std::size_t room) {
  const std::span units(reinterpret_cast<const std::uint16_t*>(bytes.data()), bytes.size() / 2);
  std::vector<std::byte> out(room);
  GYRE_CHECK(gyre::is_utf8(gyre::octets(out).first(gyre::to_utf8(units, out).written)));
  GYRE_CHECK(gyre::is_utf8(gyre::octets(out).first(gyre::to_utf8(bytes, out).written)));
  out.resize(2 * bytes.size());
  GYRE_CHECK(gyre::utf8_size(units) == gyre::to_utf8(units, out).written);
  GYRE_CHECK(gyre::utf8_size(bytes) == gyre::to_utf8(bytes, out).written);
}

void check_radixes(Octets bytes, std::size_t room) {
  namespace radix = gyre::radix;
  std::vector<std::byte> out(room);
  GYRE_CHECK(radix::read_hex(bytes, out) <= bytes.size() / 2);
  GYRE_CHECK(radix::read_base64(bytes, out) <= bytes.size() * 3 / 4);

  std::vector<char> text((bytes.size() + 2) / 3 * 4);
  radix::write_base64(bytes, radix::base64, true, text.data());
  std::vector<std::byte> again(bytes.size());
  GYRE_CHECK(radix::read_base64<char>(text, again) == bytes.size());
  GYRE_CHECK(std::ranges::equal(gyre::octets(again), bytes));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const Octets bytes(data, size);
  const std::size_t room = size * bytes.back() / 128;
  check_decoding(bytes);
  check_encoding(bytes, room);
  check_radixes(bytes, room);
  return 0;
}
