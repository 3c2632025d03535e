// Values from task to task, on one loop.
#pragma once

#include <deque>

#include "gyre/wait.hpp"

namespace gyre::co {

// First in, first out, for any number of tasks at each end. A canceled push has added nothing, and
// a canceled pop has taken nothing. Destroying it cancels both.
template <class T>
class Queue {
  class Push;
  class Pop;

 public:
  // With a capacity of 0, each push waits for a pop.
  explicit Queue(std::size_t capacity) : capacity_(capacity) {}

  // Gives a Result<void> once there is room: EPIPE after close().
  Push push(T value) { return Push(*this, std::move(value)); }
  // Gives a Result<T>: Errc::eof once the queue is closed and empty.
  Pop pop() { return Pop(*this); }

  // For a callback, or a task that must not wait: EAGAIN if it is full.
  Result<void> try_push(T value) { return offer(value); }

  // What it holds can still be popped.
  void close() {
    closed_ = true;
    while (!pushes_.empty()) first<Push>(pushes_).end(fail(Errc::epipe, "push"));
    while (!pops_.empty()) first<Pop>(pops_).end(fail(Errc::eof, "pop"));
  }
  [[nodiscard]] std::size_t size() const { return values_.size(); }

 private:
  template <class Value>
  class Side : public detail::WaitFor<Value> {
   public:
    Side(Queue& queue, const char* name) : detail::WaitFor<Value>(name), queue_(queue) {}
    void end(Result<Value> result) {
      this->give(std::move(result));
      this->finish_soon();
    }

   protected:
    Queue& queue_;
  };

  class [[nodiscard]] Push final : public Side<void> {
   public:
    Push(Queue& queue, T offered) : Side<void>(queue, "push"), value(std::move(offered)) {}
    T value;

   private:
    bool start() override {
      const auto taken = this->queue_.offer(value);
      if (taken || taken.error() != Errc::eagain) return this->give(taken);
      this->queue_.pushes_.push_back(*this);
      return false;
    }
  };

  class [[nodiscard]] Pop final : public Side<T> {
   public:
    explicit Pop(Queue& queue) : Side<T>(queue, "pop") {}

   private:
    bool start() override {
      Queue& queue = this->queue_;
      if (!queue.pushes_.empty()) {
        Push& waiting = first<Push>(queue.pushes_);
        queue.values_.push_back(std::move(waiting.value));
        waiting.end({});
      }
      if (!queue.values_.empty()) {
        this->give(std::move(queue.values_.front()));
        queue.values_.pop_front();
        return true;
      }
      if (queue.closed_) return this->refuse(Errc::eof);
      queue.pops_.push_back(*this);
      return false;
    }
  };

  template <class Kind>
  static Kind& first(detail::Waiters& waiters) {
    return static_cast<Kind&>(waiters.front());
  }

  // Moves from the value only if it succeeds.
  Result<void> offer(T& value) {
    if (closed_) return fail(Errc::epipe, "push");
    if (!pops_.empty()) {
      first<Pop>(pops_).end(std::move(value));
    } else if (values_.size() < capacity_) {
      values_.push_back(std::move(value));
    } else {
      return fail(Errc::eagain, "push");
    }
    return {};
  }

  std::size_t capacity_;
  bool closed_ = false;
  std::deque<T> values_;
  detail::Waiters pushes_;
  detail::Waiters pops_;
};

}  // namespace gyre::co
