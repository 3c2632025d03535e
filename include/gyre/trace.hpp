// Writes what loops do as Chrome trace JSON, which Perfetto (ui.perfetto.dev) opens.
#pragma once

#include <cstdio>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <unordered_map>

#include "gyre/watchdog.hpp"

namespace gyre {

class Tracer;

// One file, which the loops of any number of threads may share. Events go to it in batches of 64
// KiB, and it is whole JSON after each, so a process that is killed loses only its latest.
class Trace {
 public:
  static constexpr std::uint64_t default_limit = std::uint64_t{512} << 20U;

  // Recording stops once the file has `limit` bytes.
  static Result<std::unique_ptr<Trace>> open(const std::string& path,
                                             std::uint64_t limit = default_limit);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  // Its tracers must be gone.
  ~Trace() { std::ignore = finish(); }

  // Ends what is in progress and closes the file, from any thread. The error is the first that
  // writing met, or EFBIG if the limit was reached.
  Result<void> finish();

 private:
  friend class Tracer;

  Trace(std::FILE* file, std::uint64_t limit);
  // The lock is held for these. `fields` is JSON that begins with a comma.
  void add(char type, unsigned track, Instant at, std::string_view fields);
  void name_track(unsigned track, std::string_view name);
  void flush();

  std::mutex mutex_;
  std::FILE* file_;
  const bool seekable_;
  std::uint64_t room_;
  Result<void> outcome_;
  std::string batch_;
  std::optional<Instant> origin_;
  std::set<Tracer*> tracers_;
  std::map<unsigned, Instant> pool_threads_;  // When the latest job of each ended.
  unsigned tracks_ = 0;
  std::uint64_t arrows_ = 0;
};

// Records one loop: its phases and sleeps, and its jobs on the tracks of the pool's threads. Made,
// used and destroyed on the loop's thread.
class Tracer final : private LoopObserver {
 public:
  Tracer(Trace& trace, Loop& loop, std::string_view name);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer() override;

  // A span within the phase, such as a callback. Spans nest, and those left open end with the
  // phase. An arrow leads to it from whatever was running at `scheduled`, a reading of glance().
  void begin(std::string_view name, std::string_view category, std::string_view place = {},
             std::optional<Instant> scheduled = {});
  void end();
  // One that has just ended, on a track of its own. Any thread may call it.
  void add_stall(const Stall& stall);

 private:
  friend class Trace;

  struct Span {
    Instant began;
    std::string fields;
  };

  void on_phase(Phase phase) override;
  void before_sleep(Duration limit) override;
  void after_sleep(Duration slept) override;
  void on_submit(const JobRecord& job) override;
  void on_complete(const JobRecord& job) override;

  // The trace's lock is held for these.
  void add_span(unsigned track, Instant from, Instant to, const std::string& fields);
  void add_arrow(unsigned from_track, Instant from, unsigned to_track, Instant to);
  void end_phase(Instant now);

  Trace& trace_;
  Loop& loop_;
  const std::string name_;
  unsigned track_ = 0;
  unsigned stall_track_ = 0;
  Phase phase_;
  Instant phase_began_;
  std::uint64_t iteration_ = 0;
  std::uint64_t callbacks_ = 0;  // The loop's count when the phase began.
  bool phase_has_spans_ = false;
  std::vector<Span> open_;
  std::unordered_map<std::uint64_t, Instant> submitted_;
  // The track of the job whose callback comes next, and a moment at which it was running.
  std::optional<std::pair<unsigned, Instant>> finished_job_;
};

}  // namespace gyre
