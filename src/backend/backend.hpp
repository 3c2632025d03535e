// The seam between the loop and the world. A back end tells the time, says which channels are
// ready and makes the socket calls. Order, liveness and callbacks are the loop's alone.
#pragma once

#include <memory>

#include "gyre/descriptor.hpp"
#include "gyre/loop.hpp"

namespace gyre {

class Network;

// Belongs to its loop's thread, but for the members marked otherwise.
class Backend {
 public:
  virtual ~Backend() = default;

  // Any thread may call these four.
  [[nodiscard]] virtual const char* name() const = 0;
  [[nodiscard]] virtual Instant now() const = 0;
  [[nodiscard]] virtual WallTime wall_clock() const = 0;
  // A reading by the program. Simulated time moves on with each, and not with the loop's now().
  [[nodiscard]] virtual Instant read_clock() const { return now(); }

  // Fetched anew for each use, which tells the back end that something may have become ready.
  [[nodiscard]] virtual Network& network() = 0;

  // Its `descriptor`, `kind` and `holds_address` are fixed from add() until remove(). After that
  // the kernel holds nothing on its behalf, so closing the descriptor takes effect at once.
  virtual void add(Channel& channel) = 0;
  virtual void remove(Channel& channel) = 0;
  // Its `wanted` has changed. That need not reach the kernel before the next poll().
  virtual void update(Channel& channel) = 0;

  // Waits up to `limit` for a channel that wants something, sets its `ready` and lists it. It is
  // listed by every poll for as long as it stays ready. The wait may end early, and a channel may
  // be listed that turns out not to be ready. Runs no callback.
  virtual void poll(Duration limit, List<Channel>& ready) = 0;
  // Ends the wait in progress, or else the next. From any thread or a signal handler.
  virtual void wake() noexcept = 0;

  // These hand a job to the threads of its ticket's lane, and take it back if it has not begun. A
  // back end that owns time may keep the job instead, run it, and deliver it to the loop's Inbox.
  virtual void start_job(Job& job);
  virtual bool withdraw_job(Job& job);

  // The rest is for a back end that owns time.
  [[nodiscard]] virtual bool owns_time() const { return false; }
  // Runs and delivers the jobs that it has kept, without waiting for their time.
  virtual void finish_jobs() {}
  // As Loop::count_outside().
  virtual void count_outside(const char* /*what*/, int /*change*/) {}
};

Result<std::unique_ptr<Backend>> make_backend(BackendKind kind);

}  // namespace gyre
