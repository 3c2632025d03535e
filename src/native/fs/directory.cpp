#include "native/fs/directory.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string_view>

namespace gyre::files {
namespace {

constexpr int directory_flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
constexpr std::size_t typical_record_size = 48;
constexpr std::size_t largest_batch_size = std::size_t{32} << 10U;
constexpr int deepest_tree = 4096;

EntryType type_of(Descriptor directory, const dirent64& record) {
  unsigned type = record.d_type;
  // Not every file system keeps types in its directories.
  if (struct stat found;
      type == DT_UNKNOWN && ::fstatat(directory, record.d_name, &found, AT_SYMLINK_NOFOLLOW) == 0) {
    type = IFTODT(found.st_mode);
  }
  switch (type) {
    case DT_REG: return EntryType::file;
    case DT_DIR: return EntryType::directory;
    case DT_LNK: return EntryType::link;
    case DT_FIFO: return EntryType::fifo;
    case DT_SOCK: return EntryType::socket;
    case DT_CHR: return EntryType::character;
    case DT_BLK: return EntryType::block;
    default: return EntryType::unknown;
  }
}

// Appends entries until there are `enough`, or no more. False, with errno set, on failure.
bool gather(Descriptor directory, std::size_t batch_size, std::size_t enough, Listing& into) {
  const auto batch = std::make_unique_for_overwrite<char[]>(batch_size);
  while (into.size() < enough) {
    const long size = uninterrupted(
        [&] { return ::syscall(SYS_getdents64, directory, batch.get(), batch_size); });
    // A directory that has been removed is at its end.
    if (size <= 0) return size == 0 || errno == ENOENT;
    for (long at = 0; at < size;) {
      const auto& record = *reinterpret_cast<const dirent64*>(&batch[at]);
      const std::string_view name = record.d_name;
      if (name != "." && name != "..") {
        into.push_back({Path{std::string(name)}, type_of(directory, record)});
      }
      at += record.d_reclen;
    }
  }
  return true;
}

bool gather_all(Descriptor directory, Listing& into) {
  return gather(directory, largest_batch_size, SIZE_MAX, into);
}

// The length of the parent's path, or zero if it names none.
std::size_t parent_length(std::string_view path) {
  const std::size_t slash = path.rfind('/', path.find_last_not_of('/'));
  if (slash == std::string_view::npos) return 0;
  return path.find_last_not_of('/', slash) + 1;
}

// Removes `name` from `parent`. `path` is the same file's full name, which only errors need.
Outcome<void> remove_entry(Descriptor parent, const char* name, EntryType type, Path& path,
                           int depth) {
  if (type != EntryType::directory) {
    if (::unlinkat(parent, name, 0) == 0 || errno == ENOENT) return {};
    if (errno != EISDIR) return failed("unlink", path);
  }
  if (depth > deepest_tree) {
    errno = ENAMETOOLONG;
    return failed("rmdir", path);
  }
  // An empty directory can be removed even by one who may not read it.
  if (::unlinkat(parent, name, AT_REMOVEDIR) == 0 || errno == ENOENT) return {};
  if (errno != ENOTEMPTY && errno != EEXIST) return failed("rmdir", path);

  const File directory(::openat(parent, name, directory_flags | O_NOFOLLOW));
  Listing entries;
  if (!directory && errno == ENOENT) return {};
  if (!directory || !gather_all(directory.get(), entries)) return failed("scandir", path);
  const std::size_t length = path.bytes.size();
  for (const Entry& entry : entries) {
    path.bytes.append("/").append(entry.name.bytes);
    auto removed = remove_entry(directory.get(), entry.name.c_str(), entry.type, path, depth + 1);
    if (!removed) return removed;
    path.bytes.resize(length);
  }
  if (::unlinkat(parent, name, AT_REMOVEDIR) == 0 || errno == ENOENT) return {};
  return failed("rmdir", path);
}

}  // namespace

Outcome<Listing> list_directory(const Path& path) {
  const File directory(::open(path.c_str(), directory_flags));
  Listing entries;
  if (!directory || !gather_all(directory.get(), entries)) return failed("scandir", path);
  std::ranges::sort(entries, {},
                    [](const Entry& entry) { return std::string_view(entry.name.bytes); });
  return entries;
}

Outcome<Descriptor> open_directory(const Path& path) {
  const int directory = ::open(path.c_str(), directory_flags);
  if (directory < 0) return failed("opendir", path);
  return directory;
}

Outcome<Listing> next_entries(Descriptor directory, std::uint32_t wanted) {
  const std::size_t batch_size =
      std::clamp(wanted * typical_record_size, sizeof(dirent64), largest_batch_size);
  Listing entries;
  if (!gather(directory, batch_size, wanted, entries)) return failed("readdir");
  return entries;
}

Outcome<void> make_directory(const Path& path, std::uint32_t mode) {
  return checked(::mkdir(path.c_str(), mode), "mkdir", path);
}

Outcome<std::optional<Path>> make_directories(const Path& path, std::uint32_t mode) {
  std::optional<Path> outermost;
  std::vector<std::size_t> lengths{path.bytes.size()};  // Of the prefixes still to make.
  bool climbing = true;
  while (!lengths.empty()) {
    Path prefix{path.bytes.substr(0, lengths.back())};
    if (::mkdir(prefix.c_str(), mode) == 0) {
      if (!outermost) outermost = std::move(prefix);
    } else if (errno == ENOENT && climbing && parent_length(prefix.bytes) > 0) {
      lengths.push_back(parent_length(prefix.bytes));
      continue;
    } else {
      // A directory that exists will do, whatever the reason for refusing to make it.
      const int refusal = errno;
      struct stat found;
      const bool present = ::stat(prefix.c_str(), &found) == 0;
      if (!present || !S_ISDIR(found.st_mode)) {
        if (present || refusal != EEXIST) errno = refusal;
        return failed("mkdir", path);
      }
    }
    climbing = false;
    lengths.pop_back();
  }
  return outermost;
}

Outcome<Path> make_temporary_directory(const Path& prefix) {
  const Path pattern{prefix.bytes + "XXXXXX"};
  Path made = pattern;
  if (::mkdtemp(made.bytes.data()) == nullptr) return failed("mkdtemp", pattern);
  return made;
}

Outcome<void> remove_directory(const Path& path) {
  return checked(::rmdir(path.c_str()), "rmdir", path);
}

Outcome<void> remove_tree(const Path& path) {
  Path shown = path;
  return remove_entry(AT_FDCWD, path.c_str(), EntryType::unknown, shown, 0);
}

}  // namespace gyre::files
