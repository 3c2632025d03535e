// Writing and reading replay tokens.
#include "sim/token.hpp"

#include "sim/course.hpp"

namespace gyre::sim {
namespace {

constexpr std::string_view version = "g1";
constexpr std::string_view digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
constexpr std::size_t checksum_size = 3;
constexpr std::size_t fixed_numbers = 7;

using Octets = std::vector<std::uint8_t>;

void put(Octets& octets, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7U) octets.push_back(number | 0x80U);
  octets.push_back(number);
}

std::string to_digits(const Octets& octets) {
  std::string text;
  unsigned bits = 0;
  unsigned count = 0;
  for (const std::uint8_t octet : octets) {
    bits = bits << 8U | octet;
    for (count += 8; count >= 6; count -= 6) text += digits[bits >> (count - 6) & 63U];
  }
  if (count > 0) text += digits[bits << (6 - count) & 63U];
  return text;
}

Octets from_digits(std::string_view text) {
  Octets octets;
  unsigned bits = 0;
  unsigned count = 0;
  for (const char digit : text) {
    bits = bits << 6U | (digits.find(digit) & 63U);
    for (count += 6; count >= 8; count -= 8) octets.push_back(bits >> (count - 8));
  }
  return octets;
}

std::vector<std::uint64_t> numbers_in(std::span<const std::uint8_t> octets) {
  std::vector<std::uint64_t> numbers;
  std::uint64_t number = 0;
  unsigned shift = 0;
  for (const std::uint8_t octet : octets) {
    number |= std::uint64_t{octet & 0x7fU} << shift % 64;
    shift += 7;
    if (octet >= 0x80) continue;
    numbers.push_back(number);
    number = shift = 0;
  }
  return numbers;
}

}  // namespace

std::string Token::text() const {
  Octets octets;
  for (const std::uint64_t number : std::array<std::uint64_t, fixed_numbers>{
           schedule.seed, static_cast<std::uint64_t>(schedule.start.count()), order, ending,
           max_steps, patience, part}) {
    put(octets, number);
  }
  for (const Departure& departure : schedule.departures) {
    put(octets, static_cast<std::uint8_t>(departure.what));
    put(octets, departure.place);
    put(octets, departure.amount);
  }
  std::uint64_t checksum = 0;
  for (const std::uint8_t octet : octets) checksum = mix(checksum, octet);
  for (std::size_t index = 0; index < checksum_size; ++index)
    octets.push_back(checksum >> 8 * index);
  return std::string(version) + to_digits(octets);
}

// It reads leniently, and believes only what would be written the same again.
Result<Token> Token::parse(std::string_view text) {
  if (text.size() > version.size() && text[0] == version[0] && text[1] > '1' && text[1] <= '9') {
    return fail(Errc::enotsup);
  }
  const Octets octets = from_digits(text.substr(std::min(text.size(), version.size())));
  if (octets.size() < checksum_size) return fail(Errc::einval);
  const auto numbers = numbers_in(std::span(octets).first(octets.size() - checksum_size));
  if (numbers.size() < fixed_numbers) return fail(Errc::einval);

  const auto narrow = [&](std::size_t index) { return static_cast<std::uint32_t>(numbers[index]); };
  Token token{.schedule = {.seed = narrow(0), .start = std::chrono::seconds(narrow(1))},
              .order = narrow(2),
              .ending = narrow(3),
              .max_steps = numbers[4],
              .patience = narrow(5),
              .part = narrow(6)};
  for (std::size_t at = fixed_numbers; at + 2 < numbers.size(); at += 3) {
    const auto what = static_cast<Variation>(numbers[at] % variation_count);
    token.schedule.departures.push_back({what, narrow(at + 1), narrow(at + 2)});
  }
  if (token.text() != text) return fail(Errc::einval);
  return token;
}

}  // namespace gyre::sim
