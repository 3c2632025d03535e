// How signals reach loops. The handler, on whichever thread it lands, appends the signal to one
// log for the process and notifies the loops that listen. Each reads the log at its own pace, and
// so sees signals in the order they came.
#pragma once

#include <cstdint>

#include "gyre/error.hpp"

namespace gyre {

class Inbox;
struct SignalSubscription;

// One loop's place in the log.
class SignalReader {
 public:
  struct Arrival {
    std::uint64_t position = 0;
    int number = 0;
  };

  explicit SignalReader(Inbox& inbox) : inbox_(inbox) {}
  SignalReader(const SignalReader&) = delete;
  ~SignalReader();

  // Both are counted, over all loops. Returns the position from which arrivals are the caller's.
  Result<std::uint64_t> watch(int number);
  void unwatch(int number);

  // A batch is what had arrived by begin_batch(). Each advance() makes the next of them current.
  void begin_batch();
  bool advance();
  [[nodiscard]] Arrival current() const { return current_; }

 private:
  bool recover_overwritten();

  Inbox& inbox_;
  SignalSubscription* subscription_ = nullptr;
  unsigned watches_ = 0;
  std::uint64_t next_ = 0;
  std::uint64_t batch_end_ = 0;
  Arrival current_;
};

}  // namespace gyre
