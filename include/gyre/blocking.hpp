// Calls on files and the system's resolver that wait until they are done. They are for a job on a
// lane; <gyre/file.hpp> and <gyre/net.hpp> have the same for a task to await.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gyre/socket.hpp"
#include "gyre/time.hpp"

namespace gyre {

enum class OpenMode : std::uint8_t {
  read,
  write,       // Creates the file, or empties it.
  append,      // Creates it if need be. Every write goes to its end.
  update,      // Reads and writes a file that exists.
  create_new,  // Reads and writes a file that must not exist yet.
};

// For an offset: the file's own position, which then advances.
inline constexpr std::int64_t current_position = -1;

struct FileStatus {
  enum class Kind : std::uint8_t { file, directory, other };

  Kind kind = Kind::other;
  std::uint64_t size = 0;
  WallTime modified;
};

struct LookupOptions {
  std::optional<Family> family;  // Empty for both of IP's.
  bool v4_mapped = false;        // As AI_V4MAPPED, AI_ALL and AI_ADDRCONFIG.
  bool all = false;
  bool configured_only = false;
};

struct HostAndService {
  std::string host;
  std::string service;
};

// A path is UTF-8 on Windows, and any bytes elsewhere. A NUL in a path or a name is EINVAL.
namespace blocking {

// No child inherits the descriptor.
Result<Descriptor> open(const std::string& path, OpenMode mode = OpenMode::read);
Result<void> close(Descriptor file);
// Each may move fewer bytes than it is given. A read of none is the end of the file.
Result<std::size_t> read(Descriptor file, std::span<std::byte> into,
                         std::int64_t offset = current_position);
Result<std::size_t> write(Descriptor file, Bytes bytes, std::int64_t offset = current_position);
Result<void> truncate(Descriptor file, std::int64_t size);
// Waits until what was written is on the disk.
Result<void> flush(Descriptor file);
Result<FileStatus> status(Descriptor file);

// Follows symbolic links.
Result<FileStatus> status(const std::string& path);
// Replaces a file at `to`.
Result<void> rename(const std::string& from, const std::string& to);
Result<void> remove_file(const std::string& path);

// At least one address, in the resolver's order. A name of over 255 bytes is EINVAL.
Result<std::vector<SocketAddress>> look_up(const std::string& host, std::uint16_t port = 0,
                                           LookupOptions options = {});
Result<HostAndService> look_up_name(const SocketAddress& address);

}  // namespace blocking
}  // namespace gyre
