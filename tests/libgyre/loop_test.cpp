// The order of an iteration, liveness, timers and wake-ups.
#include <algorithm>
#include <deque>
#include <map>
#include <random>
#include <thread>

#include "fixture.hpp"

namespace gyre {
namespace {

struct Recorder final : LoopObserver {
  void on_phase(Phase phase) override { phases.emplace_back(phase_name(phase)); }
  void before_sleep(Duration limit) override { limits.push_back(limit); }
  void after_sleep(Duration span) override { slept += span; }

  Log phases;
  std::vector<Duration> limits;
  Duration slept{};
};

GYRE_ON_EVERY_BACKEND(Iteration);

TEST_P(Iteration, RunsItsPhasesInNodesOrder) {
  Timer timer(loop(), note("timer"));
  Timer closing(loop(), {});
  Check check(loop(), note("check"));
  Pending late(loop(), note("pending again"));
  Wakeup wakeup(loop(), keep([&] {
                  log.emplace_back("poll");
                  late.schedule();
                }));
  Prepare prepare(loop(), note("prepare"));
  Idle idle(loop(), note("idle"));
  Pending pending(loop(), note("pending"));
  timer.start(0s);
  closing.close(note("close"));
  check.start();
  wakeup.send();
  prepare.start();
  idle.start();
  pending.schedule();
  loop().run_once();
  EXPECT_EQ(
      log, (Log{"pending", "idle", "prepare", "poll", "pending again", "check", "close", "timer"}));
}

TEST_P(Iteration, AnnouncesEveryPhaseAfterOneTimersPass) {
  Recorder recorder;
  Pending pending(loop(), {});
  pending.schedule();
  loop().add_observer(recorder);
  loop().run();
  EXPECT_EQ(recorder.phases, (Log{"timers", "pending", "idle", "prepare", "poll", "check", "close",
                                  "timers", "none"}));
  EXPECT_EQ(loop().iteration(), 1U);
}

TEST_P(Iteration, BoundsAChainOfPendingCallbacks) {
  int calls = 0;
  Pending pending(loop(), keep([&] {
                    ++calls;
                    pending.schedule();
                  }));
  pending.schedule();
  EXPECT_TRUE(loop().run_once());
  EXPECT_EQ(calls, 1 + 8);
}

TEST_P(Iteration, ClosesTheNewestFirstAndOnlyOnce) {
  Timer first(loop(), {});
  Timer second(loop(), {});
  first.close(note("first"));
  second.close(note("second"));
  second.close(note("again"));
  second.start(0s);
  EXPECT_TRUE(log.empty());
  EXPECT_TRUE(first.holds_loop());
  loop().run();
  EXPECT_EQ(log, (Log{"second", "first"}));
}

TEST_P(Iteration, KeepsPhaseHandlesInTheOrderStarted) {
  Check added(loop(), note("added"));
  Check stopped(loop(), note("stopped"));
  Check first(loop(), keep([&] {
                log.emplace_back("first");
                added.start();
                stopped.stop();
              }));
  Check last(loop(), note("last"));
  first.start();
  stopped.start();
  last.start();
  iterate(2);
  EXPECT_EQ(log, (Log{"first", "last", "first", "last", "added"}));
}

TEST_P(Iteration, EndsWhenOnlyUnreferencedHandlesAreLeft) {
  Timer unreferenced(loop(), note("unreferenced"));
  unreferenced.unref();
  unreferenced.start(0s);
  loop().run();
  EXPECT_TRUE(log.empty());

  Timer referenced(loop(), note("referenced"));
  referenced.start(1ms);
  loop().run();
  EXPECT_EQ(log, (Log{"unreferenced", "referenced"}));
}

TEST_P(Iteration, StopsWithoutSleepingAndCanRunAgain) {
  Prepare prepare(loop(), keep([&] { loop().stop(); }));
  prepare.start();
  loop().run();
  loop().stop();
  loop().run();
  EXPECT_EQ(loop().iteration(), 1U);
  loop().run();
  EXPECT_EQ(loop().iteration(), 2U);
}

TEST_P(Iteration, DoesNotSleepWhileAnIdleHandleIsStarted) {
  Recorder recorder;
  const Wakeup hold(loop(), {});
  Idle idle(loop(), {});
  idle.unref();
  idle.start();
  loop().add_observer(recorder);
  loop().run_once();
  EXPECT_TRUE(recorder.limits.empty());
}

TEST_P(Iteration, CountsTheTimeItSleeps) {
  Recorder recorder;
  const Wakeup hold(loop(), {});
  loop().add_observer(recorder);
  const Instant start = loop().now();
  loop().run_once(2ms);
  EXPECT_EQ(recorder.limits, std::vector<Duration>{2ms});
  EXPECT_GE(recorder.slept, 2ms);
  EXPECT_EQ(loop().idle_time(), recorder.slept);
  EXPECT_GE(loop().busy_since().value(), start + 2ms);
}

TEST_P(Iteration, LetsAHandleBeDestroyedInItsOwnCallback) {
  std::unique_ptr<Timer> timer;
  std::unique_ptr<Check> check;
  auto due_too = std::make_unique<Timer>(loop(), note("destroyed while due"));
  timer = std::make_unique<Timer>(loop(), keep([&] {
                                    timer.reset();
                                    due_too.reset();
                                  }));
  check = std::make_unique<Check>(loop(), keep([&] { check.reset(); }));
  timer->start(0s);
  due_too->start(0s);
  check->start();
  EXPECT_FALSE(loop().run_once());
  EXPECT_TRUE(log.empty());
}

TEST_P(Iteration, LetsACallbackRunAnotherLoop) {
  Timer outer(loop(), keep([&] {
                const auto other = another_loop();
                Timer inner(*other, note("inner"));
                inner.start(100us);
                other->run();
                log.emplace_back("outer");
              }));
  outer.start(0s);
  loop().run();
  EXPECT_EQ(log, (Log{"inner", "outer"}));
}

GYRE_ON_EVERY_BACKEND(Timers);

TEST_P(Timers, NeverFireEarly) {
  int left = 30;
  Timer timer(loop(), keep([&] {
                EXPECT_GE(loop().now(), timer.deadline());
                if (--left > 0) timer.start(left * 13us);
              }));
  timer.start(1us);
  loop().run();
  EXPECT_EQ(left, 0);
}

TEST_P(Timers, RunByDeadlineAndThenByStartAfterAnyChanges) {
  constexpr std::size_t count = 300;
  for (unsigned seed = 0; seed < 10; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::size_t> fired;
    std::deque<Timer> timers;
    for (std::size_t id = 0; id < count; ++id) {
      timers.emplace_back(loop(), keep([&fired, id] { fired.push_back(id); }));
    }
    std::map<std::size_t, std::pair<Instant, int>> model;
    for (int step = 0; step < 1000; ++step) {
      const std::size_t id = random() % count;
      if (random() % 4 == 0) {
        timers[id].stop();
        model.erase(id);
      } else {
        timers[id].start_at(Instant(Duration(random() % 50)));
        model[id] = {timers[id].deadline(), step};
      }
    }
    std::vector<std::size_t> expected;
    expected.reserve(model.size());
    for (const auto& entry : model) expected.push_back(entry.first);
    std::ranges::sort(expected, {}, [&](std::size_t id) { return model[id]; });
    loop().run();
    ASSERT_EQ(fired, expected) << "seed " << seed;
  }
}

TEST_P(Timers, WaitForTheNextPassIfStartedDuringOne) {
  int calls = 0;
  Timer timer(loop(), keep([&] {
                ++calls;
                timer.start_at({});
              }));
  timer.start(-1s);
  iterate(3);
  EXPECT_EQ(calls, 3);
}

TEST_P(Timers, TakeAnEndlessDelay) {
  Timer timer(loop(), note("fired"));
  timer.start(forever);
  EXPECT_TRUE(loop().run_once(1ms));
  timer.start_at(loop().now() + 1h, forever);
  EXPECT_TRUE(loop().run_once(1ms));
  EXPECT_TRUE(log.empty());
}

TEST_P(Timers, SleepUntilTheFirstSlackRunsOut) {
  struct Interrupter final : LoopObserver {
    explicit Interrupter(Loop& loop) : wakeup(loop, {}) {}
    void before_sleep(Duration given) override {
      limit = given;
      wakeup.send();
    }
    Wakeup wakeup;
    Duration limit{};
  } interrupter(loop());
  Timer lax(loop(), {});
  Timer strict(loop(), {});
  lax.start_at(loop().now() + 1h, 9h);
  strict.start_at(loop().now() + 2h, 1h);
  loop().add_observer(interrupter);
  loop().run_once();
  EXPECT_GT(interrupter.limit, 3h - 10min);
  EXPECT_LE(interrupter.limit, 3h);
}

TEST_P(Timers, RunOnceDueWhateverTheirSlack) {
  Timer timer(loop(), note("fired"));
  timer.start_at(loop().now(), 1h);
  loop().run_once();
  EXPECT_EQ(log, Log{"fired"});
}

GYRE_ON_EVERY_BACKEND(Wakeups);

TEST_P(Wakeups, Coalesce) {
  Wakeup wakeup(loop(), note("sent"));
  const Wakeup other(loop(), note("not sent"));
  wakeup.send();
  wakeup.send();
  iterate();
  EXPECT_EQ(log, Log{"sent"});
}

TEST_P(Wakeups, AreNeverLostAndCarryWhatWasWritten) {
  constexpr int rallies = 200;
  int ball = 0;  // Not atomic: the wake-ups alone must order it.
  std::atomic<Wakeup*> theirs = nullptr;
  Wakeup ours(loop(), keep([&] {
                if (++ball >= 2 * rallies) ours.close();
                theirs.load()->send();
              }));
  const std::jthread partner([&] {
    const auto other = another_loop();
    auto answer = [&] {
      if (ball >= 2 * rallies) return other->stop();
      ++ball;
      ours.send();
    };
    Wakeup wakeup(*other, answer);
    theirs = &wakeup;
    wakeup.send();
    other->run();
  });
  loop().run();
  EXPECT_EQ(ball, 2 * rallies);
}

TEST_P(Wakeups, LeaveTheLoopAbleToSleep) {
  Wakeup wakeup(loop(), note("woken"));
  const std::jthread sender([&] {
    while (loop().busy_since()) std::this_thread::yield();
    wakeup.send();
  });
  run_until([&] { return !log.empty(); });
  EXPECT_TRUE(sleeps_soundly());
}

}  // namespace
}  // namespace gyre
