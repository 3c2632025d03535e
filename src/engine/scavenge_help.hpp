// Decides whether a collection of the young generation gets other threads.
//
// V8 asks for them every time. Most such collections find little alive, and are over before a
// thread has woken; waking it and waiting for it to leave then only lengthen the pause.
#pragma once

#include <chrono>

#include "engine/runtime.hpp"

namespace gyre::js {

class ScavengeHelp final : public State {
 public:
  explicit ScavengeHelp(Runtime& runtime);
  ~ScavengeHelp() override;

  // True while this thread is in a collection that should be brief.
  static bool is_withheld();

 private:
  static void began(v8::Isolate*, v8::GCType, v8::GCCallbackFlags, void* self);
  static void ended(v8::Isolate*, v8::GCType, v8::GCCallbackFlags, void* self);

  v8::Isolate* isolate_;
  std::chrono::steady_clock::time_point began_;
  std::chrono::steady_clock::duration longest_lately_{};
};

}  // namespace gyre::js
