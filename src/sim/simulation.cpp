// The simulated back end. It stands in front of a real one, and decides how each wait ends.
#include "gyre/simulation.hpp"

#include <algorithm>
#include <thread>

#include "loop/core.hpp"
#include "sim/jobs.hpp"
#include "sim/network.hpp"

namespace gyre {
namespace {

using namespace std::chrono_literals;

// Real time: between looks at a thread that is awaited, and before a silence counts as a deadlock.
constexpr Duration thread_patience = 20ms;
// Polls with no step between them, after which a loop is spinning and time must pass all the same.
constexpr unsigned max_idle_polls = 64;
// A loop that has spun for this many acts is taken to be waiting for whatever is under way.
constexpr std::uint64_t spinning_after = 1000;
constexpr Duration spin_time = 1ms;

}  // namespace

class Simulation::World {
 public:
  class Seam;

  World(SimulationOptions options, std::unique_ptr<Backend> backend)
      : real(std::move(backend)), course(std::move(options), bind<&World::catch_up>(this)) {}

  Instant read_clock() {
    const Instant reading = course.now();
    if (std::this_thread::get_id() == thread_ && !jobs.running()) course.act();
    return reading;
  }

  void step(std::uint64_t identity) {
    idle_polls_ = 0;
    course.step(identity);
    if (course.busy_for() < spinning_after) return;
    const Instant next = next_event();
    if (next != never) course.advance(std::min(spin_time, time_left(course.now(), next)));
  }

  void poll(Duration limit, List<Channel>& ready) {
    const Instant deadline = after(course.now(), limit);
    if (!told_of_steps || (limit == Duration::zero() && ++idle_polls_ > max_idle_polls)) step(0);
    catch_up();
    real->poll({}, ready);
    network.collect(ready);
    if (ready.empty() && !has_notices() && course.now() < deadline) {
      wait(deadline, ready);
      network.collect(ready);
    }
    if (!told_of_steps) note_finds(ready);
  }

  void count_outside(const char* what, int change) {
    outsiders_ += change;
    course.clock().hold(change);
    network.count_company(change);
    if (change >= 0) course.observer().on_outside(what);
  }

  [[nodiscard]] bool clock_is_held() const {
    const bool real_jobs = course.schedule() ? jobs.any_stuck() : core->has_jobs();
    return outsiders_ > 0 || real_jobs || network.awaits_outside();
  }

  std::unique_ptr<Backend> real;
  sim::Course course;
  sim::MemoryNetwork network{course, *real};
  sim::Jobs jobs{course};
  LoopCore* core = nullptr;
  bool told_of_steps = false;

 private:
  void catch_up() { jobs.catch_up(course.now()); }
  [[nodiscard]] bool has_notices() const { return core->inbox().has_notices(); }
  [[nodiscard]] Instant next_event() const {
    return std::min(jobs.next_event(), network.next_event());
  }

  void wait(Instant deadline, List<Channel>& ready) {
    const Instant next = std::min(deadline, next_event());
    if (course.observer().awaits_thread()) {
      real->poll(thread_patience, ready);
    } else if (clock_is_held() || (next > course.horizon() && !course.schedule())) {
      course.clock().hold(1);
      real->poll(time_left(course.now(), next), ready);
      course.clock().hold(-1);
      course.sleep_until(course.now());
    } else if (has_notices()) {
      return;  // What held the clock has only just ended.
    } else if (next <= course.horizon()) {
      course.sleep_until(next);
    } else {
      await_deadlock(ready);
    }
  }

  void await_deadlock(List<Channel>& ready) {
    const Instant give_up = real_now() + thread_patience;
    while (ready.empty() && !has_notices()) {
      if (real_now() >= give_up) {
        course.observer().on_hang(Hang::deadlock);
        core->inbox().notify(Inbox::wakeups);  // Or the loop would sleep on, stopped or not.
      }
      real->poll(time_left(real_now(), give_up), ready);
    }
  }

  void note_finds(const List<Channel>& ready) {
    for (const Channel& channel : ready)
      course.note(network.number_of(channel) << 3U | channel.ready);
    course.note(jobs.order());
  }

  const std::thread::id thread_ = std::this_thread::get_id();
  int outsiders_ = 0;
  unsigned idle_polls_ = 0;
};

// What the Loop owns. The world outlives it, since a loop settles its jobs as it ends.
class Simulation::World::Seam final : public Backend {
 public:
  explicit Seam(World& world) : world_(world) {}

  [[nodiscard]] const char* name() const override { return "simulated"; }
  [[nodiscard]] Instant now() const override { return world_.course.now(); }
  [[nodiscard]] Instant read_clock() const override { return world_.read_clock(); }
  [[nodiscard]] WallTime wall_clock() const override {
    return world_.course.to_wall_time(read_clock());
  }

  [[nodiscard]] Network& network() override { return world_.network; }
  void add(Channel& channel) override { world_.network.add(channel); }
  void remove(Channel& channel) override { world_.network.remove(channel); }
  void update(Channel& channel) override { world_.network.update(channel); }
  void poll(Duration limit, List<Channel>& ready) override { world_.poll(limit, ready); }
  void wake() noexcept override { world_.real->wake(); }

  void start_job(Job& job) override {
    world_.course.schedule() ? world_.jobs.submit(job) : Backend::start_job(job);
  }
  bool withdraw_job(Job& job) override {
    return world_.course.schedule() ? world_.jobs.withdraw(job) : Backend::withdraw_job(job);
  }

  [[nodiscard]] bool owns_time() const override { return true; }
  void finish_jobs() override { world_.jobs.catch_up(never); }
  void count_outside(const char* what, int change) override { world_.count_outside(what, change); }

 private:
  World& world_;
};

Result<std::unique_ptr<Simulation>> Simulation::create(SimulationOptions options) {
  auto real = make_backend(options.real.backend);
  if (!real) return std::unexpected(real.error());
  std::unique_ptr<Simulation> made(new Simulation);
  made->world_ = std::make_unique<World>(std::move(options), std::move(*real));
  made->loop_ = std::make_unique<Loop>(std::make_unique<World::Seam>(*made->world_));
  made->world_->core = &made->loop_->core();
  return made;
}

Simulation::~Simulation() = default;

const Tally& Simulation::tally() const { return world_->course.tally(); }

void Simulation::step(std::uint64_t identity) {
  world_->told_of_steps = true;
  world_->step(identity);
}

std::optional<std::uint32_t> Simulation::vary(Variation what) { return world_->course.vary(what); }

bool Simulation::skip(Duration span) {
  sim::Course& course = world_->course;
  const Instant end = after(course.now(), span);
  if (world_->clock_is_held() || end > course.horizon()) return false;
  course.sleep_until(end);
  return true;
}

void Simulation::finish_jobs() { world_->jobs.catch_up(never); }

}  // namespace gyre
