// Listing, making and removing directories.
#pragma once

#include <cstdint>
#include <vector>

#include "native/fs/outcome.hpp"

namespace gyre::files {

enum class EntryType : std::uint8_t {
  unknown,
  file,
  directory,
  link,
  fifo,
  socket,
  character,
  block
};

struct Entry {
  Path name;
  EntryType type;
};

// "." and ".." are left out.
using Listing = std::vector<Entry>;

// In the order of the names' bytes.
Outcome<Listing> list_directory(const Path& path);

Outcome<Descriptor> open_directory(const Path& path);
// The next entries, in the disk's order and about as many as `wanted`. None means the end.
Outcome<Listing> next_entries(Descriptor directory, std::uint32_t wanted);

Outcome<void> make_directory(const Path& path, std::uint32_t mode);
// With its missing parents. Gives the outermost directory that it made.
Outcome<std::optional<Path>> make_directories(const Path& path, std::uint32_t mode);
Outcome<Path> make_temporary_directory(const Path& prefix);

Outcome<void> remove_directory(const Path& path);
// With all it holds, to a depth of 4096. It never follows a link, not even one that is swapped in
// meanwhile, and what someone else removes first is no error.
Outcome<void> remove_tree(const Path& path);

}  // namespace gyre::files
