// `gyre explain`: one loop's run as lines on standard output, written as it happens.
//
// A line is shown ten times, and after that only counted, so the timeline of a long run grows with
// the program's size and not with its length. The program's output is never left out.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "doctor/text.hpp"

namespace gyre::doctor {

class Timeline final : private LoopObserver {
 public:
  // Names the handles that poll waits for: "1 server".
  using Handles = std::function<std::vector<std::string>()>;

  // `thread` is empty for the main one.
  Timeline(Loop& loop, std::string thread, Handles handles, Ink ink);
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;
  ~Timeline() override;

  // At depth 0 the loop called it, and at 1 it is a tick or a microtask.
  void add_callback(int depth, std::string_view text);
  // Where the jobs that follow are queued from.
  void set_place(std::string_view place) { place_ = printable(place); }
  void add_output(int descriptor, std::string_view text);
  // Any thread may call it.
  void finish(const std::string& reason);

 private:
  void before_sleep(Duration limit) override;
  void after_sleep(Duration slept) override;
  void on_submit(const JobRecord& job) override;
  void on_complete(const JobRecord& job) override;
  [[nodiscard]] bool wants_phases() const override { return false; }

  // The lock is held for these. Lines with one key are repeats of each other.
  void add(int depth, const std::string& key, const std::string& text);
  void catch_up();
  void sum_up_folded();
  [[nodiscard]] std::string row(Phase phase, const std::string& text) const;
  void write(const std::string& lines) const;

  Loop& loop_;
  const std::string thread_;
  const Handles handles_;
  const Ink ink_;
  const Instant origin_;
  std::string place_;
  std::size_t jobs_ = 0;
  Duration sleep_limit_{};

  std::mutex mutex_;  // Guards what follows.
  bool finished_ = false;
  int depth_ = 0;
  std::uint64_t iteration_shown_ = 0;
  std::string sleep_rows_;  // Of this iteration, held back while folding.
  std::uint64_t sleep_iteration_ = 0;
  std::map<std::string, std::size_t> shown_;
  std::map<std::string, std::size_t> folded_;
  std::uint64_t folded_since_ = 0;
  bool output_among_folded_ = false;
};

}  // namespace gyre::doctor
