// Measurements of one runtime's heap and code. None runs JavaScript or returns a JavaScript value,
// so a worker can take them in an interrupt, for its parent.
#pragma once

#include <v8-profiler.h>

#include "engine/convert.hpp"

namespace gyre::probes {

// By Node's names.
using Figures = std::vector<std::pair<std::string_view, std::size_t>>;
using Spaces = std::vector<std::pair<std::string_view, Figures>>;

Figures heap_statistics(js::Runtime& runtime);
Spaces space_statistics(js::Runtime& runtime);

// Gives out the JSON of a snapshot piece by piece, for as long as `write` returns true.
void heap_snapshot(js::Runtime& runtime, bool internals, bool numbers,
                   const std::function<bool(std::string_view)>& write);
std::vector<js::Bytes> snapshot_pieces(js::Runtime& runtime, bool internals, bool numbers);

class Profilers final : public js::State {
 public:
  explicit Profilers(js::Runtime& runtime) : runtime_(runtime) {}
  ~Profilers() override;

  // The number that stops it. With `most_samples` 0 there is no limit.
  js::Outcome<std::uint32_t> start_cpu(int interval_us, std::uint32_t most_samples);
  // Both give the JSON that Chrome's tools open.
  js::Outcome<std::string> stop_cpu(std::uint32_t id);
  js::Outcome<std::string> stop_heap();
  js::Outcome<void> start_heap(std::uint32_t interval_bytes, int depth, int flags);

 private:
  js::Runtime& runtime_;
  v8::CpuProfiler* cpu_ = nullptr;
  std::vector<std::uint32_t> running_;
  bool sampling_heap_ = false;
};

}  // namespace gyre::probes
