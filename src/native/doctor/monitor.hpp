// What the threads of a process share in being watched: the flags, the trace, the metrics, and the
// end of the run, whether by exit or by Ctrl-C.
#pragma once

#include <deque>
#include <expected>
#include <set>

#include "doctor/text.hpp"
#include "engine/runtime.hpp"
#include "gyre/metrics.hpp"
#include "gyre/thread.hpp"
#include "gyre/trace.hpp"
#include "pool/condition.hpp"

namespace gyre::doctor {

class Watch;

struct Settings {
  Duration threshold{};    // Of the watchdog, which is off at 0.
  Duration speaks_at{};    // From what length it warns, or `forever`.
  bool is_asked = false;   // Every stall gets a warning, and not just a few harmful ones.
  bool diagnoses = false;  // gyre doctor
  bool explains = false;   // gyre explain
  bool serves_metrics = false;
  Ink notice_ink;
  Ink timeline_ink;
};

// Never destroyed. Any thread may use it once it is open.
class Monitor {
 public:
  // Before any runtime starts. The error is for the user.
  static std::expected<void, std::string> open(js::Engine& engine, const Launch& launch);
  static Monitor& get();

  [[nodiscard]] const Settings& settings() const { return settings_; }
  // Null without --trace.
  [[nodiscard]] Trace* trace() const { return trace_.get(); }

  void enrol(Watch& watch);
  // It has closed, and leaves its part of the doctor's report.
  void withdraw(Watch& watch);
  // False past five in a minute, unless the user asked for all.
  bool may_warn();

  // From the main thread, once the library has set what its signals do by default.
  void catch_signals();
  // The program's own listeners, which come before ours. `claim` counts a call of them.
  void set_heard(int signal, bool heard);
  void claim(int signal);

  // The main thread is about to exit.
  void end_run();
  [[nodiscard]] bool is_interrupted() const { return signal_ != 0; }

 private:
  struct Listening {
    std::atomic<bool> heard = false;
    std::atomic<int> claims = 0;  // Less the arrivals that have been left to the program.
  };

  explicit Monitor(js::Engine& engine) : engine_(engine) {}
  std::expected<void, std::string> read_threshold(const Launch& launch);
  std::expected<void, std::string> open_outputs(const Launch& launch);
  std::expected<void, std::string> serve_metrics(const std::string& address);
  void await_signal();
  void conclude();
  void close_watches();

  js::Engine& engine_;
  Settings settings_;
  std::vector<std::string> report_paths_;  // Of the JSON and of the page. Either may be empty.
  std::string program_;
  std::string trace_path_;
  std::unique_ptr<Trace> trace_;
  std::unique_ptr<MetricsServer> metrics_;
  std::array<Listening, 16> listening_;
  std::atomic<int> signal_ = 0;
  std::atomic<Wakeup*> stop_awaiting_ = nullptr;
  Thread signal_thread_;

  std::mutex warnings_mutex_;
  std::deque<Instant> warnings_;

  std::mutex mutex_;  // Guards what follows.
  Condition changed_;
  bool awaiting_ = false;
  std::set<Watch*> watches_;
  std::deque<std::string> summaries_;
};

}  // namespace gyre::doctor
