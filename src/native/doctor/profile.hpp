// V8's sampling profiler, which sees the caller even of a call that serves no interrupt.
#pragma once

#include <array>

#include "gyre/watchdog.hpp"

namespace v8 {
class CpuProfile;
class CpuProfiler;
class Isolate;
}  // namespace v8

namespace gyre::doctor {

// For the isolate's thread alone. It keeps the samples of two periods, which bounds its memory.
class Profile {
 public:
  explicit Profile(v8::Isolate* isolate);
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;
  ~Profile();

  // Ends a period, whose samples can then be asked about.
  void end_period(bool begin_another);
  // The program's stack on which most of that time was spent. Empty if no sample has one.
  [[nodiscard]] Stack heaviest_stack(Instant from, Instant to) const;

 private:
  std::uint32_t begin_period();

  v8::Isolate* isolate_;
  v8::CpuProfiler* profiler_;
  std::uint32_t running_ = 0;
  std::array<v8::CpuProfile*, 2> ended_{};  // The latest first.
};

}  // namespace gyre::doctor
