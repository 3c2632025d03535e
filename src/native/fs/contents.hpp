// Whole files in one call, so that reading, writing or copying one is a single job for a thread.
#pragma once

#include <memory>
#include <variant>

#include "engine/buffer_memory.hpp"
#include "native/fs/calls.hpp"

namespace gyre::files {

// A file to open and close again, or one that is open and is used from its current position.
using Source = std::variant<Path, Descriptor>;

struct Contents {
  // Null for a file past the limit, of which `size` is then all that is known.
  std::unique_ptr<std::byte, js::buffer_memory::Release> data;
  std::size_t size = 0;

  // Keeps what `data` holds. False, with errno set, if there is no memory.
  [[nodiscard]] bool reserve(std::size_t capacity);
};

Outcome<Contents> read_file(const Source& source, int flags, std::size_t limit);
Outcome<void> write_file(const Source& target, int flags, std::uint32_t mode, Bytes data);

enum CopyFlags : std::uint8_t { copy_exclusive = 1, copy_try_clone = 2, copy_must_clone = 4 };

// The copy gets the original's permissions. A failure leaves no partial copy behind.
Outcome<void> copy_file(const Path& from, const Path& to, int flags);

}  // namespace gyre::files
