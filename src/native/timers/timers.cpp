// The loop's end of lib/internal/timers: one timer for every setTimeout, and the check phase.
#include "engine/module.hpp"
#include "gyre/loop.hpp"

namespace gyre {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;

double now(js::Runtime& runtime) {
  return Milliseconds(runtime.loop().now() - runtime.time_origin()).count();
}

class Timers final : public js::State {
 public:
  explicit Timers(js::Runtime& runtime)
      : runtime_(runtime),
        timer_(runtime.loop(), bind<&Timers::run_timers>(this)),
        check_(runtime.loop(), bind<&Timers::run_immediates>(this)),
        no_sleep_(runtime.loop(), {}) {
    timer_.unref();
    check_.unref();
  }

  void on_timers(js::Function<> run, js::Held<double> dial) {
    GYRE_CHECK(dial.span().size() == 1);
    timers_ = std::move(run);
    dial_ = std::move(dial);
  }
  void on_immediates(js::Function<> run) { immediates_ = std::move(run); }

  void set_dial() { dial_[0] = now(runtime_); }

  void arm(double deadline_ms, double slack_ms) {
    timer_.start_at(runtime_.time_origin() + std::chrono::ceil<Duration>(Milliseconds(deadline_ms)),
                    std::chrono::floor<Duration>(Milliseconds(slack_ms)));
  }

  void reference(bool referenced) { referenced ? timer_.ref() : timer_.unref(); }

  // Unreferenced immediates are `wanted` but not `holding`: poll may sleep, and the loop may end.
  void want_immediates(bool wanted, bool holding) {
    wanted ? check_.start() : check_.stop();
    holding ? no_sleep_.start() : no_sleep_.stop();
  }

 private:
  void run_timers() { run_batch(timers_); }
  void run_immediates() { run_batch(immediates_); }

  // A batch that an exception cuts short goes on where it left off.
  void run_batch(const js::Function<>& batch) {
    for (bool finished = false; !finished;) {
      const v8::HandleScope scope(runtime_.isolate());
      finished = runtime_.enter(batch.get(runtime_));
    }
  }

  js::Runtime& runtime_;
  Timer timer_;
  Check check_;
  Idle no_sleep_;
  js::Held<double> dial_;
  js::Function<> timers_;
  js::Function<> immediates_;
};

}  // namespace

void define_timers(js::Module& module) {
  module.function<&now>("now");
  module.function<&Timers::on_timers>("onTimers");
  module.function<&Timers::set_dial>("setDial");
  module.function<&Timers::arm>("armTimers");
  module.function<&Timers::reference>("referenceTimers");
  module.function<&Timers::on_immediates>("onImmediates");
  module.function<&Timers::want_immediates>("wantImmediates");
}

}  // namespace gyre
