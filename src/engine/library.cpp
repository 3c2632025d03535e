#include "engine/library.hpp"

#include <v8-script.h>

#include <algorithm>
#include <charconv>

#include "engine/module.hpp"
#include "gyre/check.hpp"

namespace gyre::js {
namespace {

constexpr std::size_t alignment = 16;  // V8 copies a code cache that is not aligned.

std::size_t padded(std::size_t size) { return (size + alignment - 1) / alignment * alignment; }

ArchiveEntry take_entry(std::string_view& archive) {
  const std::string_view header = archive.substr(0, archive.find('\n'));
  const std::size_t space = header.find(' ');
  GYRE_CHECK(space != std::string_view::npos);
  std::size_t size = 0;
  std::from_chars(header.begin() + space + 1, header.end(), size);
  const std::size_t start = padded(header.size() + 1);
  GYRE_CHECK(start + padded(size) <= archive.size());
  const ArchiveEntry entry{header.substr(0, space), archive.substr(start, size)};
  archive.remove_prefix(start + padded(size));
  return entry;
}

// Packages that tidy stack traces know the runtime's own frames by the prefix "node:".
std::string script_name(std::string_view name) {
  name.remove_prefix(std::string_view(name.starts_with("gyre:node/") ? "gyre:node/" : "gyre:").size());
  return "node:" + std::string(name);
}

}  // namespace

void append_entry(std::string& archive, ArchiveEntry entry) {
  archive.append(entry.name).append(" ").append(std::to_string(entry.content.size())).append("\n");
  archive.resize(padded(archive.size()));
  archive.append(entry.content);
  archive.resize(padded(archive.size()));
}

Library::Library(std::string_view archive)
    : allocator_(v8::ArrayBuffer::Allocator::NewDefaultAllocator()) {
  // The table of contents would touch every page of the archive if it were spread through it.
  std::string_view contents = take_entry(archive).content;
  (void)contents;
}

}  // namespace gyre::js
