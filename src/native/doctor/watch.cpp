#include "native/doctor/watch.hpp"

#include <v8-exception.h>

#include <csignal>

#include "native/doctor/consult.hpp"
#include "native/doctor/output.hpp"
#include "native/doctor/records.hpp"

namespace gyre::doctor {
namespace {

using WatchMilliseconds = std::chrono::duration<double, std::milli>;

// Of each list of stalls. Past it, the shortest go.
constexpr std::size_t most_stalls = 2000;

void add_bounded(std::vector<Stall>& stalls, Stall stall) {
  stalls.push_back(std::move(stall));
  if (stalls.size() > most_stalls)
    stalls.erase(std::ranges::min_element(stalls, {}, &Stall::length));
}

// Calls back when the loop has turned, at most once in a period. A timer would wake an idle loop,
// and would be part of the schedule of a simulated one.
class Metronome final : public js::State, private LoopObserver {
 public:
  explicit Metronome(js::Runtime& runtime) : loop_(runtime.loop()) { loop_.add_observer(*this); }
  ~Metronome() override { loop_.remove_observer(*this); }

  std::function<void()> on_period;

 private:
  void on_phase(Phase phase) override {
    constexpr std::chrono::seconds period(10);
    if (phase != Phase::close || real_now() - began_ < period) return;
    began_ = real_now();
    on_period();
  }

  Loop& loop_;
  Instant began_ = real_now();
};

}  // namespace

Watch::Watch(js::Runtime& runtime)
    : runtime_(runtime),
      monitor_(Monitor::get()),
      settings_(monitor_.settings()),
      name_(runtime.thread_id() == 0 ? "main" : "worker " + std::to_string(runtime.thread_id())),
      origin_(real_now()) {}

Watch::~Watch() { monitor_.withdraw(*this); }

int Watch::start(js::Held<std::int32_t> words, js::Held<double> times,
                 js::Function<std::string> attend) {
  Loop& loop = runtime_.loop();
  const bool is_main = runtime_.thread_id() == 0;
  attend_ = std::move(attend);
  witness_.emplace(runtime_, Pulse(std::move(words), std::move(times)));
  wakeup_.emplace(loop, bind<&Watch::on_wakeup>(this)).unref();
  if (settings_.diagnoses) {
    profile_.emplace(runtime_.isolate());
    runtime_.state<Metronome>().on_period = [this] { end_period(true); };
  }
  if (settings_.diagnoses || settings_.serves_metrics) meter_.emplace(loop);
  if (Trace* trace = monitor_.trace()) tracer_.emplace(*trace, loop, name_);
  if (settings_.explains) {
    const auto handles = [this] { return open_handles(runtime_); };
    timeline_.emplace(loop, is_main ? "" : name_, handles, settings_.timeline_ink);
  }
  if (settings_.threshold > Duration::zero()) {
    watchdog_.emplace(loop, WatchdogOptions{.threshold = settings_.threshold,
                                            .pool = &runtime_.pool(),
                                            .on_stall = bind<&Watch::on_stall>(this),
                                            .witness = this});
  }
  rearm();
  monitor_.enrol(*this);
  if (is_main) {
    user_signal_.emplace(loop, bind<&Watch::on_user_signal>(this)).unref();
    std::ignore = user_signal_->start(SIGUSR1);
    monitor_.catch_signals();
  }
  return (profile_ ? 1 : 0) | (timeline_ ? 2 : 0) | (tracer_ ? 4 : 0);
}

void Watch::rearm() {
  const bool is_wanted = is_serving_ || settings_.is_asked || profile_ || tracer_ || wants_stalls_;
  witness_->set_armed(watchdog_ && is_wanted);
  if (watchdog_ && (is_wanted || meter_)) watchdog_->start();
}

void Watch::set_servers(std::vector<std::string> addresses) {
  is_serving_ = !addresses.empty();
  witness_->set_servers(std::move(addresses));
  rearm();
}

void Watch::examine(const Stall& stall, bool first) {
  witness_->examine(stall, first);
  if (first) warned_of_.erase(stall.lane);
  if (stall.length < settings_.speaks_at || warned_of_.contains(stall.lane)) return;
  if (!(settings_.is_asked || witness_->is_harmful(stall)) || !monitor_.may_warn()) return;
  warned_of_.insert(stall.lane);
  Stall described = stall;
  witness_->describe(described);
  warn(described);
}

// Most programs have no use for the description of a stall that earned no warning.
void Watch::describe(Stall& stall) {
  const std::scoped_lock lock(mutex_);
  if (meter_ || tracer_ || settings_.is_asked) witness_->describe(stall);
}

void Watch::warn(const Stall& stall) {
  Stall shown = stall;
  if (!shown.ended) shown.stack = original_stack(runtime_.engine(), std::move(shown.stack));
  std::string text = stall_report(shown, settings_.notice_ink.color);
  if (stall.kind != StallKind::pool &&
      std::exchange(owes_stack_, !stall.ended && stall.stack_is_partial) && stall.ended) {
    // V8 answers soon after the call that kept it from answering.
    const Stack late = original_stack(runtime_.engine(), witness_->stack_seen());
    if (!late.empty())
      text += report_row("went on at", frame_text(late.front()), settings_.notice_ink);
  }
  if (runtime_.thread_id() != 0) text.insert(text.find(' ') + 1, "in " + name_ + ", ");
  print_notice(text);
}

void Watch::on_stall(const Stall& stall) {
  if (!stall.ended) {
    const std::scoped_lock lock(mutex_);
    if (meter_) meter_->count_stall(stall.kind);
    return;
  }
  bool was_warned = warned_of_.erase(stall.lane) > 0;
  // It passed the threshold after the last look.
  if (!was_warned && settings_.is_asked) {
    Stall ongoing = stall;
    ongoing.ended = false;
    warn(ongoing);
    was_warned = true;
  }
  if (was_warned) warn(stall);
  if (tracer_) tracer_->add_stall(stall);
  keep(stall);
}

void Watch::keep(const Stall& stall) {
  const std::scoped_lock lock(mutex_);
  if (settings_.diagnoses)
    add_bounded(stall.kind == StallKind::pool ? findings_ : unprofiled_, stall);
  if (!wants_stalls_) return;
  add_bounded(events_, stall);
  wakeup_->send();
}

void Watch::end_period(bool begin_another) {
  profile_->end_period(begin_another);
  const std::scoped_lock lock(mutex_);
  for (Stall& stall : std::exchange(unprofiled_, {})) {
    Stack stack = profile_->heaviest_stack(stall.began, stall.began + stall.length);
    if (!stack.empty()) {
      stall.stack = std::move(stack);
      stall.stack_is_partial = false;
    }
    add_bounded(findings_, std::move(stall));
  }
}

void Watch::attend(const char* what) {
  const v8::HandleScope scope(runtime_.isolate());
  std::array<js::Value, 1> arguments{js::intern(runtime_.isolate(), what)};
  runtime_.enter(attend_.get(runtime_), arguments);
}

void Watch::on_wakeup() {
  if (asked_to_close_) return close_on_request(true);
  if (wants_stalls_) attend("stalls");
}

void Watch::measure(bool wants_stalls) {
  wants_stalls_ = wants_stalls;
  {
    const std::scoped_lock lock(mutex_);
    if (!meter_) meter_.emplace(runtime_.loop());
  }
  rearm();
}

LoopFigures Watch::figures() const {
  const std::scoped_lock lock(mutex_);
  return meter_ ? meter_->figures() : LoopFigures();
}

std::string Watch::statistics() const { return figures_json(figures()); }

std::string Watch::take_stalls() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> stalls;
  for (const Stall& stall : std::exchange(events_, {}))
    stalls.push_back(stall_json(stall, origin_));
  return json_array(stalls);
}

void Watch::set_statement(std::string json) {
  const std::scoped_lock lock(mutex_);
  statement_ = std::move(json);
}

std::string Watch::summary() const {
  const LoopFigures now = figures();
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> stalls;
  for (const auto* list : {&findings_, &unprofiled_}) {
    for (const Stall& stall : *list) stalls.push_back(stall_json(stall, now.began));
  }
  return "{\"name\":" + json_string(name_) + ",\"figures\":" + figures_json(now) +
         ",\"history\":" + history_json(now) + ",\"stalls\":" + json_array(stalls) +
         ",\"statement\":" + statement_ + "}";
}

double Watch::glance() const {
  return milliseconds(runtime_.loop().glance() - runtime_.time_origin());
}

void Watch::begin_span(std::string_view name, std::string_view category, std::string_view place,
                       std::optional<double> scheduled) {
  if (!tracer_) return;
  tracer_->begin(name, category, place, scheduled.transform([this](double ms) {
    return runtime_.time_origin() + std::chrono::round<Duration>(WatchMilliseconds(ms));
  }));
}

void Watch::end_span() {
  if (tracer_) tracer_->end();
}

void Watch::explain_callback(int depth, std::string_view text) {
  if (timeline_) timeline_->add_callback(depth, text);
}

void Watch::explain_place(std::string_view place) {
  if (timeline_) timeline_->set_place(place);
}

void Watch::explain_output(int descriptor, std::string_view text) {
  if (timeline_) timeline_->add_output(descriptor, text);
}

void Watch::ask_to_close() {
  asked_to_close_ = true;
  wakeup_->send();
}

void Watch::interrupt_to_close() {
  runtime_.isolate()->RequestInterrupt(
      [](v8::Isolate*, void* self) { static_cast<Watch*>(self)->close_on_request(false); }, this);
}

void Watch::stop_watching() {
  if (watchdog_) watchdog_->stop();
  if (timeline_)
    timeline_->finish(monitor_.is_interrupted() ? "a signal ends the run" : "the run ends");
}

void Watch::close(bool may_run_javascript) {
  if (std::exchange(closed_, true) || !witness_) return;
  if (watchdog_) watchdog_->stop();
  if (profile_) end_period(false);
  // Not by Runtime::enter(), which refuses once an exit has begun.
  if (may_run_javascript && (profile_ || timeline_)) {
    const v8::HandleScope scope(runtime_.isolate());
    const v8::TryCatch attempt(runtime_.isolate());
    attend_.call(runtime_, v8::Undefined(runtime_.isolate()), "statement");
  }
  stop_watching();
  monitor_.withdraw(*this);
}

// After Ctrl-C the program must do no more, while another thread reports and ends the process.
void Watch::close_on_request(bool may_run_javascript) {
  close(may_run_javascript);
  while (monitor_.is_interrupted()) pause();
}

void Watch::before_exit() {
  const bool is_main = runtime_.thread_id() == 0;
  close(is_main);
  if (is_main) monitor_.end_run();
}

}  // namespace gyre::doctor
