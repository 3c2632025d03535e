// gyre:native/sim: the library's line to the simulation that the main thread may be running in.
#include "engine/module.hpp"

#include "explore/session.hpp"

namespace gyre {
namespace {

using explorer::Session;
using FractionalMilliseconds = std::chrono::duration<double, std::milli>;

// Null on a real loop, which every worker's is.
Session* session_of(const js::Runtime& runtime) {
  return runtime.thread_id() == 0 ? Session::current() : nullptr;
}

// For a runtime that has a session.
class Simulated final : public js::State {
 public:
  explicit Simulated(js::Runtime& runtime) : session_(*session_of(runtime)) {
    session_.exit = [&runtime](int status) { runtime.exit(status); };
    session_.is_compiling = [&runtime] { return runtime.isolate()->HasPendingBackgroundTasks(); };
  }

  void before_exit() override { session_.close(); }

  void step(std::uint32_t identity) { session_.simulation().step(identity); }

  void write(std::uint8_t note, std::uint32_t id, std::uint32_t value, std::string_view text) {
    session_.write(static_cast<explorer::Note>(note), id, value, text);
  }

  bool skip(double milliseconds) {
    constexpr double longest = 1e12;  // Thirty years, well within a Duration.
    if (milliseconds > longest) return false;
    return session_.simulation().skip(
        std::chrono::ceil<Duration>(FractionalMilliseconds(milliseconds)));
  }

  double glance() {
    return FractionalMilliseconds(session_.simulation().loop().glance().time_since_epoch()).count();
  }

 private:
  Session& session_;
};

// Gives the session's Duty.
std::optional<int> attach_session(js::Runtime& runtime) {
  const Session* session = session_of(runtime);
  if (session == nullptr) return std::nullopt;
  runtime.state<Simulated>();
  return std::to_underlying(session->duty());
}

bool is_scheduled(js::Runtime& runtime) {
  const Session* session = session_of(runtime);
  return session != nullptr && session->duty() != explorer::Duty::keep_time;
}

std::uint32_t amount_of(Variation what, const js::Runtime& runtime) {
  const Session* session = session_of(runtime);
  return session != nullptr ? session->simulation().vary(what).value_or(0) : 0;
}

// How much of the first frame's interval has passed already, from 0 up to 1.
double frame_phase(js::Runtime& runtime) {
  return amount_of(Variation::frame_phase, runtime) % 1000 / 1e3;
}

double frames_missed(js::Runtime& runtime) { return amount_of(Variation::late_frame, runtime); }

// True if the schedule has the running callback last until a frame's time, on the page's clock.
bool lasts_until_frame(js::Runtime& runtime, double time) {
  const Session* session = session_of(runtime);
  if (session == nullptr || !session->simulation().vary(Variation::early_frame)) return false;
  const Instant due =
      runtime.time_origin() + std::chrono::ceil<Duration>(FractionalMilliseconds(time));
  return session->simulation().skip(std::max(due - runtime.loop().glance(), Duration::zero()));
}

void note_secure_random(js::Runtime& runtime) {
  runtime.loop().count_outside("secure random bytes", 0);
}

}  // namespace

void define_sim(js::Module& module) {
  module.function<&attach_session>("attach");
  module.function<&is_scheduled>("isScheduled");
  module.function<&frame_phase>("framePhase");
  module.function<&frames_missed>("framesMissed");
  module.function<&lasts_until_frame>("lastsUntilFrame");
  module.function<&note_secure_random>("noteSecureRandom");

  module.function<&Simulated::step>("step");
  module.function<&Simulated::write>("write");
  module.function<&Simulated::skip>("skip");
  module.function<&Simulated::glance>("glance");
}

}  // namespace gyre
