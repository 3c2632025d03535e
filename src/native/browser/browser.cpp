// The loop's end of lib/browser/loop.ts. The browser host takes one turn in the check phase of an
// iteration, so that sockets, ports and the pool are polled between any two of its tasks.
#include "engine/module.hpp"
#include "gyre/loop.hpp"

namespace gyre {
namespace {

class Turns final : public js::State {
 public:
  explicit Turns(js::Runtime& runtime)
      : runtime_(runtime),
        alarm_(runtime.loop(), bind<&Turns::soon>(this)),
        check_(runtime.loop(), bind<&Turns::take>(this)),
        no_sleep_(runtime.loop(), {}) {}

  void on_turn(js::Function<> turn) { turn_ = std::move(turn); }

  // Each of these three replaces what was asked for before.
  void soon() {
    alarm_.stop();
    check_.start();
    no_sleep_.start();
  }

  // Unless it is `holding`, the loop may end before then.
  void at(double time_ms, bool holding) {
    never();
    const std::chrono::duration<double, std::milli> time(time_ms);
    alarm_.start_at(runtime_.time_origin() + std::chrono::ceil<Duration>(time));
    holding ? alarm_.ref() : alarm_.unref();
  }

  void never() {
    alarm_.stop();
    check_.stop();
    no_sleep_.stop();
  }

 private:
  void take() {
    const v8::HandleScope scope(runtime_.isolate());
    runtime_.enter(turn_.get(runtime_));
  }

  js::Runtime& runtime_;
  Timer alarm_;
  Check check_;
  Idle no_sleep_;
  js::Function<> turn_;
};

}  // namespace

void define_browser(js::Module& module) {
  module.function<&Turns::on_turn>("onTurn");
  module.function<&Turns::soon>("turnSoon");
  module.function<&Turns::at>("turnAt");
  module.function<&Turns::never>("turnNever");
}

}  // namespace gyre
