// Tasks, groups, cancellation, time-outs, lanes and queues.
#include <random>
#include <thread>

#include "fixture.hpp"

namespace gyre {
namespace {

Task<int> twice(int value) { co_return 2 * value; }

Task<Result<void>> nap(Log& log, std::string name, Duration delay) {
  const auto slept = co_await sleep_for(delay);
  log.push_back(name + " " + outcome(slept));
  co_return slept;
}

Task<Result<void>> fail_soon(Errc code) {
  co_await sleep_for(0s);
  co_return fail(code);
}

Task<> throw_soon() {
  co_await sleep_for(0s);
  throw std::runtime_error("thrown");
}

GYRE_ON_EVERY_BACKEND(Tasks);

TEST_P(Tasks, StartOnlyWhenAwaitedAndGiveTheirValue) {
  std::ignore = nap(log, "dropped", 0s);
  EXPECT_EQ(loop().run(twice(21)), 42);
  const Instant start = loop().now();
  EXPECT_OK(loop().run(nap(log, "run", 2ms)));
  EXPECT_GE(loop().now() - start, 2ms);
  EXPECT_OK(loop().run(sleep_until(start + 4ms)));
  EXPECT_GE(loop().now() - start, 4ms);
  EXPECT_EQ(log, Log{"run ok"});
}

TEST_P(Tasks, NeedNoStackToAwaitManyThatEndAtOnce) {
  run_task([]() -> Task<> {
    int sum = 0;
    for (int round = 0; round < 100'000; ++round) sum += co_await twice(1);
    EXPECT_EQ(sum, 200'000);
  });
}

TEST_P(Tasks, LetTheLoopTurnThoughTheyNeverHaveToWait) {
  Timer timer(loop(), {});
  run_task([&]() -> Task<> {
    co::Queue<int> closed(1);
    closed.close();
    for (timer.start(0s); timer.active();) co_await timeout(1h, closed.pop());
  });
}

TEST_P(Tasks, PassAnExceptionToWhoeverWaits) {
  EXPECT_THROW(loop().run(throw_soon()), std::runtime_error);
  EXPECT_THROW(std::ignore = loop().run(timeout(1h, throw_soon())), std::runtime_error);
  EXPECT_THROW(std::ignore = loop().run(run_on(StandardLane::fs, [] { throw 1; })), int);
  const auto in_a_group = [&]() -> Task<> {
    TaskGroup group(loop(), OnFailure::cancel_others);
    group.spawn(nap(log, "other", 1h));
    group.spawn(throw_soon());
    co_await group.join();
  };
  EXPECT_THROW(run_task(in_a_group), std::runtime_error);
  EXPECT_EQ(log, Log{"other ECANCELED"});
}

TEST_P(Tasks, AreCanceledByAStopOrADeadlock) {
  co::Queue<int> empty(1);
  EXPECT_EQ(outcome(loop().run(empty.pop())), "ECANCELED");
  Timer stopper(loop(), keep([&] { loop().stop(); }));
  stopper.start(1ms);
  EXPECT_EQ(outcome(loop().run(sleep_for(1h))), "ECANCELED");
  EXPECT_OK(loop().run(sleep_for(0s)));
}

TEST_P(Tasks, StayCanceledExceptBehindAShield) {
  const auto body = [&]() -> Task<> {
    co_await nap(log, "first", 1h);
    co_await shield(nap(log, "shielded", 1ms));
    co_await nap(log, "second", 0s);
    const auto limited = co_await shield(timeout(1ms, sleep_for(1h)));
    log.push_back(outcome(limited));
  };
  EXPECT_EQ(outcome(loop().run(timeout(1ms, body()))), "ETIMEDOUT");
  EXPECT_EQ(log, (Log{"first ECANCELED", "shielded ok", "second ECANCELED", "ETIMEDOUT"}));
}

TEST_P(Tasks, TimeOutAtTheLimitThatRanOut) {
  const auto inside = [&]() -> Task<Result<void>> {
    const auto slept = co_await timeout(1h, sleep_for(2h));
    log.push_back(outcome(slept));
    co_return slept;
  };
  EXPECT_EQ(outcome(loop().run(timeout(1ms, inside()))), "ETIMEDOUT");
  EXPECT_EQ(log, Log{"ECANCELED"});
  EXPECT_EQ(loop().run(timeout(1h, twice(2))).value(), 4);
  EXPECT_EQ(outcome(loop().run(timeout(1h, fail_soon(Errc::eio)))), "EIO");
  EXPECT_FALSE(loop().alive());
}

TEST_P(Tasks, EndTogetherAndReportTheFirstFailure) {
  run_task([&]() -> Task<> {
    TaskGroup group(loop());
    group.spawn(fail_soon(Errc::eio));
    group.spawn(fail_soon(Errc::epipe));
    group.spawn(nap(log, "slow", 2ms));
    EXPECT_EQ(group.size(), 3U);
    const auto first = co_await group.join();
    EXPECT_EQ(outcome(first), "EIO");
    group.spawn(nap(log, "stopped", 1h));
    const auto second = co_await group.cancel_and_join();
    EXPECT_OK(second);
    group.spawn(nap(log, "afresh", 0s));
    const auto third = co_await group.join();
    EXPECT_OK(third);
  });
  EXPECT_EQ(log, (Log{"slow ok", "stopped ECANCELED", "afresh ok"}));
}

// A tree of groups, time-outs and shields, all of which wait for far too long.
Task<> branch(std::mt19937& random, int depth, int& living) {
  ++living;
  TaskGroup group(co_await this_loop());
  for (auto children = depth > 0 ? 1 + (random() % 3) : 0; children > 0; --children) {
    group.spawn(
        timeout(random() % 2 == 0 ? 1h : random() % 2000 * 1us, branch(random, depth - 1, living)));
    if (random() % 3 == 0) co_await shield(sleep_for(random() % 300 * 1us));
    if (random() % 3 == 0) co_await run_on(StandardLane::fs, [] {});
  }
  group.spawn(sleep_for(1h));
  co_await group.join();
  --living;
}

TEST_P(Tasks, LeaveNothingBehindWhereverACancellationFindsThem) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    std::mt19937 random(seed);
    int living = 0;
    EXPECT_EQ(outcome(loop().run(timeout(seed * 300us, branch(random, 4, living)))), "ETIMEDOUT");
    EXPECT_EQ(living, 0);
    EXPECT_FALSE(loop().alive());
  }
}

TEST_P(Tasks, PassValuesThroughAQueueInOrder) {
  for (const std::size_t capacity : {0U, 1U, 5U}) {
    co::Queue<std::unique_ptr<int>> queue(capacity);
    const auto produce = [&]() -> Task<> {
      for (int value = 0; value < 100; ++value) {
        co_await queue.push(std::make_unique<int>(value));
        EXPECT_LE(queue.size(), capacity);
      }
      queue.close();
    };
    run_task([&]() -> Task<> {
      TaskGroup group(loop());
      group.spawn(produce());
      int expected = 0;
      for (;;) {
        const auto value = co_await timeout(0s, queue.pop());
        if (!value && value.error() == Errc::etimedout) continue;
        if (!value) break;
        EXPECT_EQ(**value, expected++);
      }
      EXPECT_EQ(expected, 100);
      co_await group.join();
    });
    EXPECT_EQ(outcome(queue.try_push(nullptr)), "EPIPE");
  }
}

TEST_P(Tasks, AddNothingToAQueueIfCanceled) {
  co::Queue<int> queue(1);
  EXPECT_OK(queue.try_push(1));
  EXPECT_EQ(outcome(queue.try_push(2)), "EAGAIN");
  EXPECT_EQ(outcome(loop().run(timeout(0s, queue.push(3)))), "ETIMEDOUT");
  EXPECT_EQ(loop().run(queue.pop()).value(), 1);
  EXPECT_EQ(queue.size(), 0U);
}

GYRE_ON_EVERY_BACKEND(TasksOnThreads);

TEST_P(TasksOnThreads, AwaitAnyFunction) {
  const auto where = loop().run(run_on(StandardLane::crypto, std::this_thread::get_id));
  EXPECT_NE(where.value(), std::this_thread::get_id());
  auto take = [owned = std::make_unique<int>(7)]() mutable { return std::move(owned); };
  EXPECT_EQ(*loop().run(run_on(StandardLane::fs, std::move(take))).value(), 7);
  const auto refuse = []() -> Result<int> { return fail(Errc::eio); };
  EXPECT_EQ(outcome(loop().run(run_on(StandardLane::fs, refuse))), "EIO");
}

TEST_P(TasksOnThreads, DropAQueuedFunctionButWaitForARunningOne) {
  Lane& lane = loop().pool().add_lane({.name = "one", .threads = 1});
  Latch running;
  Latch released;
  const auto hold = [&]() -> Task<> {
    const auto held = co_await run_on(lane, [&] {
      running.open();
      released.wait();
    });
    log.push_back("running " + outcome(held));
  };
  run_task([&]() -> Task<> {
    TaskGroup group(loop());
    group.spawn(hold());
    co_await sleep_for(0s);
    running.wait();
    const auto queued = co_await timeout(0s, run_on(lane, [] { ADD_FAILURE(); }));
    log.push_back("queued " + outcome(queued));
    group.cancel();
    co_await sleep_for(1ms);
    EXPECT_EQ(group.size(), 1U);
    released.open();
    co_await group.join();
  });
  EXPECT_EQ(log, (Log{"queued ETIMEDOUT", "running ok"}));
}

TEST(TaskMisuse, StopsTheProcessAndSaysWhy) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  Loop loop;
  EXPECT_DEATH(TaskGroup(loop).spawn(sleep_for(1h)), "TaskGroup was destroyed before its tasks");
  const auto await_twice = []() -> Task<> {
    Task<int> task = twice(1);
    co_await task;
    co_await task;
  };
  EXPECT_DEATH(loop.run(await_twice()), "a Task was awaited twice");
  co::Queue<int> empty(1);
  EXPECT_DEATH(std::ignore = loop.run(shield(empty.pop())), "can never happen");
}

}  // namespace
}  // namespace gyre
