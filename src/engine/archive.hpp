// Named blobs in one file, read in place. tools/link.ts writes one of sources, and the packer one
// that also holds their code caches and the snapshot.
//
// It opens with a line "NAME SIZE" for each entry, sorted by name, and a blank line, so that
// finding an entry touches no page of the others. Their contents follow. Every part is padded with
// NULs to a multiple of 16 bytes, because V8 copies a code cache that is not aligned.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gyre::js {

struct ArchiveEntry {
  std::string_view name;
  std::string_view content;
};

std::vector<ArchiveEntry> read_archive(std::string_view archive);
std::string write_archive(const std::map<std::string, std::string>& entries);

}  // namespace gyre::js
