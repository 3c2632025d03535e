// JavaScript's hold on some Samples. A histogram that is sent to a worker is a second hold on them.
#pragma once

#include "engine/convert.hpp"
#include "native/perf/samples.hpp"

namespace gyre {

class Histogram final : public js::Native {
 public:
  static constexpr js::NativeType type{"Histogram"};

  Histogram(js::Runtime& runtime, std::shared_ptr<Samples> shared)
      : Native(runtime, type), samples(std::move(shared)) {}

  [[nodiscard]] js::Replica replica() const override {
    return [shared = samples](js::Runtime& runtime) {
      return js::to_js(runtime, std::make_unique<Histogram>(runtime, shared));
    };
  }

  const std::shared_ptr<Samples> samples;
};

}  // namespace gyre
