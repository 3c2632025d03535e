// What timers, sockets and everything else that lives on a loop have in common.
//
// - A handle belongs to its loop's thread, cannot move, and is destroyed before its loop.
// - It calls back only from the loop, never from inside one of its own methods.
// - Destroying it is safe at any time, in its own callback too. That frees what it holds at once
//   and calls nothing back, not even for requests in flight. close() is the orderly way.
#pragma once

#include "gyre/callback.hpp"
#include "gyre/list.hpp"

namespace gyre {

class Loop;
class LoopCore;

class Handle : public ListNode {
 public:
  virtual ~Handle();

  [[nodiscard]] Loop& loop() const { return loop_; }

  // A handle keeps its loop alive while it is both active and referenced, as it is by default. An
  // unreferenced one works the same otherwise. Neither call is counted.
  void ref();
  void unref();
  [[nodiscard]] bool referenced() const { return referenced_; }
  // Started, reading or listening.
  [[nodiscard]] bool active() const { return active_; }
  // Also true, referenced or not, while it closes or has a request in flight, such as a write.
  [[nodiscard]] bool holds_loop() const { return holding_; }

  // Stops the handle for good and releases its descriptor at once. In the next close phase its
  // unfinished requests complete with ECANCELED, and then `done` runs. A second call does nothing.
  void close(Callback<> done = {});
  // True from close() on.
  [[nodiscard]] bool closed() const { return closed_; }

 protected:
  explicit Handle(Loop& loop) : loop_(loop) {}

  [[nodiscard]] LoopCore& core() const;
  void set_active(bool active);
  void set_busy(bool busy);
  // Asks for on_turn() in the next pending phase.
  void defer();
  // After a callback: false if that callback destroyed the handle that the loop is serving.
  [[nodiscard]] static bool survived(const LoopCore& core);

 private:
  friend class LoopCore;

  // The loop has reached this handle in one of its queues.
  virtual void on_turn() {}
  // close() was called: stop, and call nothing back.
  virtual void on_close() {}
  // The close phase has come: complete what is left.
  virtual void on_closed() {}

  void update_hold();

  Loop& loop_;
  Callback<> after_close_;
  bool referenced_ = true;
  bool active_ = false;
  bool busy_ = false;
  bool closed_ = false;
  bool holding_ = false;
};

}  // namespace gyre
