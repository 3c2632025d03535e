// A run as a short word that can be typed: "g1" and then base64url of these numbers, each in as
// many bytes as it needs at 7 bits a byte, and of a 24-bit checksum.
//
//     seed, start, order, ending, max_steps, patience, part, { what, place, amount }...
#pragma once

#include "gyre/simulation.hpp"

namespace gyre::sim {

struct Token {
  Schedule schedule;
  std::uint32_t order = 0;      // By short_order().
  std::uint32_t ending = 0;     // 0 for a run that passed.
  std::uint64_t max_steps = 0;  // For a run that was stopped after so many, else 0.
  std::uint32_t patience = 0;   // Likewise, in seconds of real time.
  std::uint32_t part = 0;       // Which of several programs it was.

  static constexpr std::uint32_t short_order(const Tally& tally) { return tally.order >> 43U; }

  [[nodiscard]] std::string text() const;
  // EINVAL if it is damaged, and ENOTSUP if it is of a later version.
  static Result<Token> parse(std::string_view text);
};

}  // namespace gyre::sim
