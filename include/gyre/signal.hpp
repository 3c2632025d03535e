// Signals, delivered at the end of the poll phase.
#pragma once

#include <cstdint>

#include "gyre/error.hpp"
#include "gyre/handle.hpp"

namespace gyre {

// Every started handle, on every loop, is called once for each arrival of its signal. When a
// signal's last handle stops, the action that it had before the first comes back.
class Signal final : public Handle {
 public:
  Signal(Loop& loop, Callback<int> callback) : Handle(loop), callback_(callback) {}
  ~Signal() override { stop(); }

  // Replaces the signal watched before. EINVAL for one that cannot be caught.
  Result<void> start(int number);
  void stop();
  // 0 unless started.
  [[nodiscard]] int number() const { return number_; }

 private:
  void on_turn() override;
  void on_close() override { stop(); }

  int number_ = 0;
  std::uint64_t seen_ = 0;
  Callback<int> callback_;
};

}  // namespace gyre
