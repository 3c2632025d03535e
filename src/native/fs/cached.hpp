// Answers that the kernel has in memory, for a thread that must not wait for a disk or a network.
// Each gives nothing unless it has the whole answer at once: the caller then makes the blocking call.
#pragma once

#include "native/fs/contents.hpp"

namespace gyre::files {

std::optional<Status> cached_status(const Path& path, Links links);
std::optional<Contents> cached_contents(const Path& path, std::size_t limit);

}  // namespace gyre::files
