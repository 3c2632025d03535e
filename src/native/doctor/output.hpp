// Writing to the standard descriptors from any thread. The program may have made them non-blocking.
#pragma once

#include <unistd.h>

#include <cstdlib>

#include "doctor/text.hpp"
#include "gyre/descriptor.hpp"
#include "native/process/system.hpp"

namespace gyre::doctor {

inline void print_to(int descriptor, std::string_view text, int patience_ms) {
  const DescriptorKind kind = classify(descriptor);
  const bool can_fill = kind != DescriptorKind::file && kind != DescriptorKind::tty;
  std::ignore =
      system::write_output(descriptor, std::as_bytes(std::span(text)), can_fill, patience_ms);
}

// A full pipe must not hold up the watchdog.
inline void print_notice(std::string_view text) { print_to(STDERR_FILENO, text, 250); }

// A pager's reader may take an hour.
inline void print_timeline(std::string_view text) { print_to(STDOUT_FILENO, text, 3'600'000); }

// Not for other threads than the main one, which may be changing the environment.
inline Ink ink_for(int descriptor) {
  const char* unwanted = std::getenv("NO_COLOR");
  return {(unwanted == nullptr || *unwanted == '\0') && isatty(descriptor) == 1};
}

}  // namespace gyre::doctor
