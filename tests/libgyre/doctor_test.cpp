// The watchdog, the meter and the trace, all of which go by the machine's own clock.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <thread>

#include "gyre/metrics.hpp"
#include "gyre/pool.hpp"

namespace gyre {

// Outside the anonymous namespace and never inlined, so that a stack can name it.
[[gnu::noinline]] void hold_loop_until(const std::atomic<bool>& released) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!released && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

namespace {

using namespace std::chrono_literals;

// Its lists are read once the watchdog has been destroyed.
struct StallLog {
  void operator()(const Stall& stall) {
    if (stall.kind != wanted || (stall.kind == StallKind::blocked && stall.phase != Phase::timers))
      return;
    (stall.ended ? ended : ongoing).push_back(stall);
    reported = true;
  }

  StallKind wanted;
  std::vector<Stall> ongoing;
  std::vector<Stall> ended;
  std::atomic<bool> reported = false;
};

TEST(Watchdog, NamesACallbackWhileItStillHoldsTheLoop) {
  const auto loop = Loop::create().value();
  StallLog stalls{StallKind::blocked};
  {
    const Watchdog watchdog(*loop, {.threshold = 50ms, .on_stall = stalls});
    auto hold = [&] { hold_loop_until(stalls.reported); };
    Timer timer(*loop, hold);
    timer.start(1ms);
    loop->run();
  }
  ASSERT_EQ(stalls.ongoing.size(), 1U);
  ASSERT_EQ(stalls.ended.size(), 1U);
  EXPECT_GE(stalls.ongoing[0].length, 50ms);
  EXPECT_GE(stalls.ended[0].length, 50ms);
  // ThreadSanitizer delays a signal, and takes its stack elsewhere.
#if defined(__linux__) && !defined(__SANITIZE_THREAD__)
  EXPECT_NE(stall_report(stalls.ongoing[0]).find("hold_loop_until"), std::string::npos);
#endif
}

TEST(Watchdog, TakesNeitherSleepNorTimeOutsideTheLoopForAStall) {
  const auto loop = Loop::create().value();
  std::atomic<int> stalls = 0;
  auto count = [&](const Stall&) { ++stalls; };
  const Watchdog watchdog(*loop, {.threshold = 300ms, .on_stall = count});
  Timer timer(*loop, {});
  timer.start(400ms);
  loop->run();
  std::this_thread::sleep_for(400ms);
  EXPECT_EQ(stalls, 0);
}

TEST(Watchdog, NamesALaneWhoseJobsWait) {
  struct Held final : Job {
    explicit Held(StallLog& log) : stalls(log) {}
    void run() noexcept override { hold_loop_until(stalls.reported); }
    void complete(bool /*canceled*/) noexcept override {}
    StallLog& stalls;
  };
  Pool pool;
  const auto loop = Loop::create().value();
  Lane& lane = pool.add_lane({.name = "images", .threads = 1});
  StallLog stalls{StallKind::pool};
  {
    const Watchdog watchdog(*loop, {.threshold = 50ms, .pool = &pool, .on_stall = stalls});
    Held first(stalls);
    Held second(stalls);
    loop->submit(lane, first);
    loop->submit(lane, second);
    loop->run();
  }
  ASSERT_FALSE(stalls.ended.empty());
  EXPECT_EQ(stalls.ended[0].lane, "images");
}

TEST(LagHistogram, GivesAStallTheWeightOfItsTime) {
  LagHistogram lag;
  lag.add_busy(1500ms);
  lag.add_idle(1500ms);
  EXPECT_EQ(lag.percentile(50), 0ms);
  EXPECT_LT(std::chrono::abs(lag.percentile(99) - 1470ms), 1ms);
  EXPECT_EQ(lag.mean(), 375ms);
}

TEST(LagHistogram, AgreesWithALookAtEveryMoment) {
  for (unsigned seed = 1; seed <= 20; ++seed) {
    std::mt19937 random(seed);
    LagHistogram lag;
    std::vector<Duration> moments;
    for (int stretch = 0; stretch < 30; ++stretch) {
      const auto steps = 1 + random() % (1U << (random() % 12));
      lag.add_busy(steps * 100us);
      for (unsigned step = 0; step < steps; ++step) moments.emplace_back(step * 100us + 50us);
    }
    std::ranges::sort(moments);
    for (const std::size_t percent : {50, 90, 99}) {
      const Duration exact = moments[moments.size() * percent / 100];
      const Duration error = std::chrono::abs(lag.percentile(static_cast<double>(percent)) - exact);
      EXPECT_LE(error, exact / 5 + 100us) << "seed " << seed << ", p" << percent;
    }
  }
}

TEST(Meter, AccountsForAllTheTimeWhileAnotherThreadReads) {
  const auto loop = Loop::create().value();
  const Meter meter(*loop);
  std::atomic<bool> seen_held = false;
  std::atomic<bool> holding = false;
  auto hold = [&] {
    holding = true;
    hold_loop_until(seen_held);
  };
  Timer timer(*loop, hold);
  timer.start(20ms);
  std::thread reader([&] {
    hold_loop_until(holding);
    std::this_thread::sleep_for(20ms);
    EXPECT_GE(meter.figures().held, 20ms);
    seen_held = true;
  });
  loop->run();
  reader.join();
  const LoopFigures figures = meter.figures();
  Duration accounted = figures.asleep;
  for (const Duration phase : figures.phases) accounted += phase;
  EXPECT_EQ(accounted, figures.elapsed);
  EXPECT_GE(figures.phases[static_cast<std::size_t>(Phase::timers)], 20ms);
}

TEST(Metrics, KeepALabelAsText) {
  const std::vector<ThreadFigures> loops{{"a\"} 1\n\\", {}}};
  const std::string text = prometheus_text(loops, nullptr);
  EXPECT_NE(text.find(R"(gyre_loop_iterations_total{thread="a\"} 1\\x0a\\"} 0)"),
            std::string::npos);
}

}  // namespace
}  // namespace gyre
