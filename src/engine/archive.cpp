#include "engine/archive.hpp"

#include <charconv>

#include "gyre/check.hpp"

namespace gyre::js {
namespace {

constexpr std::size_t alignment = 16;

std::size_t padded(std::size_t size) { return (size + alignment - 1) / alignment * alignment; }

}  // namespace

std::vector<ArchiveEntry> read_archive(std::string_view archive) {
  std::string_view lines = archive.substr(0, archive.find("\n\n") + 1);
  std::size_t offset = padded(lines.size() + 1);
  std::vector<ArchiveEntry> entries;
  while (!lines.empty()) {
    const std::size_t space = lines.find(' ');
    std::size_t size = 0;
    const char* newline = std::from_chars(lines.begin() + space + 1, lines.end(), size).ptr;
    GYRE_CHECK(*newline == '\n' && offset + size <= archive.size());
    entries.push_back({lines.substr(0, space), archive.substr(offset, size)});
    offset += padded(size);
    lines = {newline + 1, lines.end()};
  }
  return entries;
}

std::string write_archive(const std::map<std::string, std::string>& entries) {
  std::string archive;
  for (const auto& [name, content] : entries) {
    archive.append(name).append(" ").append(std::to_string(content.size())).append("\n");
  }
  archive.append("\n");
  for (const auto& [name, content] : entries) {
    archive.resize(padded(archive.size()));
    archive.append(content);
  }
  return archive;
}

}  // namespace gyre::js
