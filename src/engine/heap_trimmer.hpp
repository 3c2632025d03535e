// Gives memory back to the system after a burst of work.
//
// A burst, such as thousands of clients arriving, makes V8 grow its young generation by tens of
// megabytes, and only a later collection shrinks it. A loop that has gone quiet causes none.
// Each look at the heap also drops the spare buffers, so that none outlasts the work that it
// suited.
#pragma once

#include "engine/runtime.hpp"
#include "gyre/loop.hpp"

namespace gyre::js {

class HeapTrimmer final : public State {
 public:
  explicit HeapTrimmer(Runtime& runtime);
  ~HeapTrimmer() override;

 private:
  static void after_collection(v8::Isolate*, v8::GCType type, v8::GCCallbackFlags, void* self);

  void watch();
  void on_timer();
  [[nodiscard]] bool worth_trimming() const;

  Runtime& runtime_;
  Timer timer_;
  Instant watched_since_;
  Duration idle_before_{};
  Instant earliest_;  // For the next trim.
  bool watching_collections_ = false;
  bool collecting_ = false;
};

}  // namespace gyre::js
