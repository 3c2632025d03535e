// What the back ends over a real POSIX kernel share: its clocks and its sockets.
#pragma once

#include "backend/backend.hpp"

namespace gyre {

class SystemBackend : public Backend {
 public:
  [[nodiscard]] Instant now() const final { return std::chrono::steady_clock::now(); }
  [[nodiscard]] Instant read_clock() const final { return now(); }
  [[nodiscard]] WallTime wall_clock() const final { return std::chrono::system_clock::now(); }
  [[nodiscard]] Network& network() override;

 protected:
  // Whether any loop on this thread has used the network since this back end last asked.
  bool network_was_used();

 private:
  std::uint64_t network_uses_seen_ = 0;
};

}  // namespace gyre
