// Everything that watches one runtime: its watchdog, and whatever the flags add to that.
#pragma once

#include <set>

#include "gyre/signal.hpp"
#include "gyre/trace.hpp"
#include "native/doctor/monitor.hpp"
#include "native/doctor/profile.hpp"
#include "native/doctor/timeline.hpp"
#include "native/doctor/witness.hpp"

namespace gyre::doctor {

class Watch final : public js::State, private StallWitness {
 public:
  explicit Watch(js::Runtime& runtime);
  ~Watch() override;
  void before_exit() override;

  // For lib/internal/doctor, on the runtime's thread. `attend` is told what is wanted of it.

  // Returns the bits of that folder's DUTIES.
  int start(js::Held<std::int32_t> words, js::Held<double> times, js::Function<std::string> attend);
  void set_servers(std::vector<std::string> addresses);
  void set_requests(js::Held<std::int32_t> table) {
    witness_->set_requests(RequestTable(std::move(table)));
  }
  std::int32_t identify(v8::Local<v8::Function> function) { return witness_->identify(function); }
  void take_stack() { witness_->take_stack(); }
  void set_statement(std::string json);
  // Starts the meter, and says whether ended stalls are to be kept for take_stalls().
  void measure(bool wants_stalls);
  std::string statistics() const;
  std::string take_stalls();

  double glance() const;
  void begin_span(std::string_view name, std::string_view category, std::string_view place,
                  std::optional<double> scheduled);
  void end_span();
  void explain_callback(int depth, std::string_view text);
  void explain_place(std::string_view place);
  void explain_output(int descriptor, std::string_view text);

  // For the monitor, from any thread.

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] LoopFigures figures() const;
  // Its part of the doctor's report, as JSON.
  [[nodiscard]] std::string summary() const;
  void ask_to_close();
  void interrupt_to_close();
  void stop_watching();

 private:
  [[nodiscard]] std::uint64_t beat() const override { return witness_->beat(); }
  void examine(const Stall& stall, bool first) override;
  void describe(Stall& stall) override;
  void on_stall(const Stall& stall);
  void keep(const Stall& stall);
  void warn(const Stall& stall);

  void rearm();
  void attend(const char* what);
  void on_wakeup();
  void on_user_signal(int /*number*/) { attend("signal"); }
  void end_period(bool begin_another);
  void close(bool may_run_javascript);
  void close_on_request(bool may_run_javascript);

  js::Runtime& runtime_;
  Monitor& monitor_;
  const Settings& settings_;
  const std::string name_;
  const Instant origin_;
  js::Function<std::string> attend_;
  bool is_serving_ = false;
  bool closed_ = false;
  std::set<std::string> warned_of_;  // Lanes, and "" for the loop. For the watchdog's thread.
  bool owes_stack_ = false;
  std::atomic<bool> wants_stalls_ = false;
  std::atomic<bool> asked_to_close_ = false;

  std::optional<Witness> witness_;
  std::optional<Profile> profile_;
  std::optional<Tracer> tracer_;
  std::optional<Timeline> timeline_;
  std::optional<Signal> user_signal_;
  std::optional<Wakeup> wakeup_;

  mutable std::mutex mutex_;  // Guards what follows, up to the watchdog.
  std::optional<Meter> meter_;
  std::vector<Stall> events_;
  std::vector<Stall> findings_;
  std::vector<Stall> unprofiled_;  // Findings that await the end of the profile's period.
  std::string statement_ = "{}";

  std::optional<Watchdog> watchdog_;  // Last, so that its thread ends first.
};

}  // namespace gyre::doctor
