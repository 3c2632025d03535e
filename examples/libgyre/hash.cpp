// Prints the 64-bit FNV-1a hash of each file: `hash FILE...`. Reads run on one lane and the hashing
// on another, several files at a time.
#include <cinttypes>
#include <cstdio>
#include <gyre/gyre.hpp>

using gyre::Result;
using gyre::Task;

struct Entry {
  std::string path;
  Result<std::uint64_t> hash;
};

std::uint64_t mix(std::uint64_t hash, gyre::Bytes bytes) {
  for (const std::byte byte : bytes)
    hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

Task<Result<std::uint64_t>> hash_file(std::string path) {
  const auto file = co_await gyre::co::File::open(path);
  if (!file) co_return std::unexpected(file.error());
  std::vector<std::byte> buffer(std::size_t{1} << 20U);
  Result<std::uint64_t> hash = 0xcbf29ce484222325;
  while (hash) {
    const auto size = co_await file->read(buffer);
    if (!size) co_return std::unexpected(size.error());
    if (*size == 0) break;
    hash = co_await gyre::run_on(gyre::StandardLane::crypto,
                                 [&] { return mix(*hash, std::span(buffer).first(*size)); });
  }
  co_return hash;
}

// A few of these share the list, which bounds the open files and the buffers.
Task<> work_through(std::span<Entry>& left) {
  while (!left.empty()) {
    Entry& entry = left.front();
    left = left.subspan(1);
    entry.hash = co_await hash_file(entry.path);
  }
}

Task<> hash_all(std::span<Entry> entries) {
  gyre::TaskGroup workers(co_await gyre::this_loop());
  while (workers.size() < 2 * gyre::usable_cores()) workers.spawn(work_through(entries));
  co_await workers.join();
}

int main(int count, char** arguments) {
  std::vector<Entry> entries;
  for (int index = 1; index < count; ++index) entries.push_back({arguments[index], 0});
  gyre::Loop().run(hash_all(entries));

  int status = 0;
  for (const auto& [path, hash] : entries) {
    if (hash) {
      std::printf("%016" PRIx64 "  %s\n", *hash, path.c_str());
    } else {
      std::fprintf(stderr, "hash: %s: %s\n", path.c_str(), hash.error().message());
      status = 1;
    }
  }
  return status;
}
