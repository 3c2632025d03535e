// JavaScript's hold on some Samples. A histogram that is sent to a worker is a second hold on them.
#pragma once

#include "engine/native.hpp"
#include "native/perf/samples.hpp"

namespace gyre {

class Histogram final : public js::Native {
 public:
  static constexpr js::NativeType type{"Histogram"};

  Histogram(js::Runtime& runtime, std::shared_ptr<Samples> shared)
      : Native(runtime, type), samples(std::move(shared)) {}

  const std::shared_ptr<Samples> samples;
};

}  // namespace gyre
