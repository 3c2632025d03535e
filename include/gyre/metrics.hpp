// A loop's figures for Prometheus, served from a thread that no callback can hold up.
#pragma once

#include <functional>
#include <span>

#include "gyre/meter.hpp"
#include "gyre/socket.hpp"

namespace gyre {

struct ThreadFigures {
  std::string thread;  // The value of the label `thread`.
  LoopFigures figures;
};

// In the text exposition format. `pool` may be null.
std::string prometheus_text(std::span<const ThreadFigures> loops, const Pool* pool);

// Answers GET /metrics. It takes 64 clients at once, a head of 8 KiB from each, and gives each 10
// s.
class MetricsServer {
 public:
  // Runs on the server's thread.
  using Source = std::function<std::string()>;

  static Result<std::unique_ptr<MetricsServer>> start(const SocketAddress& address, Source source);
  virtual ~MetricsServer() = default;

  // With the port that the system chose, if 0 was asked for.
  [[nodiscard]] virtual const SocketAddress& address() const = 0;
};

}  // namespace gyre
