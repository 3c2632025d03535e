// Lanes, their threads, and how jobs come back to a loop.
#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "fixture.hpp"

namespace gyre {
namespace {

struct Errand final : Job {
  explicit Errand(std::function<void()> body = [] {}) : work(std::move(body)) {}
  void run() noexcept override { work(); }
  void complete(bool canceled) noexcept override {
    result += canceled ? "canceled" : "done";
    then();
  }

  std::function<void()> work;
  std::function<void()> then = [] {};
  std::string result;
};

// Jobs that block until it opens, which it does when it is destroyed at the latest.
class Gate {
 public:
  explicit Gate(Loop& loop) : loop_(loop) {}
  ~Gate() {
    open();
    loop_.settle_jobs();
  }

  void submit(Lane& lane, int count = 1) {
    for (int made = 0; made < count; ++made) {
      loop_.submit(lane, errands.emplace_back([this] { pass(); }));
    }
  }
  bool reached_by(int count) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, 30s, [&] { return arrived_ >= count; });
  }
  void open() {
    const std::lock_guard lock(mutex_);
    open_ = true;
    changed_.notify_all();
  }

  std::deque<Errand> errands;

 private:
  void pass() {
    std::unique_lock lock(mutex_);
    ++arrived_;
    changed_.notify_all();
    changed_.wait(lock, [this] { return open_; });
  }

  Loop& loop_;
  std::mutex mutex_;
  std::condition_variable changed_;
  int arrived_ = 0;
  bool open_ = false;
};

struct SizeVariable {
  explicit SizeVariable(const char* value) { set_variable("UV_THREADPOOL_SIZE", value); }
  ~SizeVariable() { set_variable("UV_THREADPOOL_SIZE", nullptr); }
};

GYRE_ON_EVERY_BACKEND(Jobs);

TEST_P(Jobs, RunOnAnotherThreadAndCompleteInPoll) {
  const Pool pool;
  Lane& lane = pool.lane(StandardLane::fs);
  std::thread::id ran_on;
  Errand errand([&] { ran_on = std::this_thread::get_id(); });
  errand.then = [&] {
    log.emplace_back(phase_name(loop().phase()));
    EXPECT_EQ(lane.statistics().completed, 1U);
  };
  EXPECT_EQ(lane.statistics().threads, 0U);
  loop().submit(lane, errand);
  loop().run();
  EXPECT_EQ(log, Log{"poll"});
  EXPECT_NE(ran_on, std::this_thread::get_id());
}

TEST_P(Jobs, StartAndCompleteInOrderOnOneThread) {
  Pool pool;
  Lane& lane = pool.add_lane({.name = "one", .threads = 1});
  std::deque<Errand> errands(500);
  std::size_t started = 0;
  std::size_t completed = 0;
  for (std::size_t index = 0; index < errands.size(); ++index) {
    errands[index].work = [&, index] { EXPECT_EQ(started++, index); };
    errands[index].then = [&, index] { EXPECT_EQ(completed++, index); };
    loop().submit(lane, errands[index]);
  }
  loop().run();
  EXPECT_EQ(completed, errands.size());
}

TEST_P(Jobs, MakeRoundTripsWithoutAllocating) {
  Pool pool;
  Lane& lane = pool.add_lane({.name = "one", .threads = 1});
  int left = 200;
  Errand errand;
  errand.then = [&] {
    errand.result.clear();
    if (--left > 0) loop().submit(lane, errand);
  };
  loop().submit(lane, errand);
  const std::size_t before = allocations();
  loop().run();
  EXPECT_EQ(allocations(), before);
  EXPECT_EQ(left, 0);
}

TEST_P(Jobs, RunInlineButCompleteInTheNextPoll) {
  const Pool pool;
  Lane& lane = pool.lane(StandardLane::crypto);
  Errand errand([&] { log.emplace_back("run"); });
  errand.then = [&] { log.emplace_back("complete"); };
  Check check(loop(), note("check"));
  Wakeup wakeup(loop(), keep([&] { loop().run_inline(lane, errand); }));
  check.start();
  wakeup.send();
  iterate(2);
  EXPECT_EQ(log, (Log{"run", "check", "complete", "check"}));
  EXPECT_EQ(lane.statistics().inlined, 1U);
  EXPECT_EQ(lane.statistics().threads, 0U);
}

TEST_P(Jobs, CanBeCanceledOnlyWhileQueued) {
  Pool pool;
  Lane& lane = pool.add_lane({.name = "one", .threads = 1});
  Gate gate(loop());
  gate.submit(lane, 2);
  ASSERT_TRUE(gate.reached_by(1));
  EXPECT_FALSE(loop().cancel(gate.errands[0]));
  EXPECT_TRUE(loop().cancel(gate.errands[1]));
  EXPECT_FALSE(loop().cancel(gate.errands[1]));
  EXPECT_EQ(gate.errands[1].result, "");
  gate.open();
  loop().run();
  EXPECT_EQ(gate.errands[0].result, "done");
  EXPECT_EQ(gate.errands[1].result, "canceled");
}

TEST_P(Jobs, AreSettledWithNoOtherCallback) {
  Pool pool;
  Lane& lane = pool.add_lane({.name = "one", .threads = 1});
  Timer timer(loop(), note("timer"));
  timer.start(0s);
  Gate gate(loop());
  gate.submit(lane, 2);
  ASSERT_TRUE(gate.reached_by(1));
  EXPECT_FALSE(loop().settle_jobs(1ms));
  EXPECT_FALSE(lane.wait_until_quiet(1ms));
  EXPECT_EQ(gate.errands[1].result, "canceled");
  gate.open();
  EXPECT_TRUE(loop().settle_jobs());
  EXPECT_EQ(gate.errands[0].result, "done");
  EXPECT_TRUE(log.empty());
}

TEST_P(Jobs, OutliveTheirPool) {
  std::deque<Errand> errands(50);
  {
    const Pool pool;
    for (Errand& errand : errands) loop().submit(pool.lane(StandardLane::compress), errand);
  }
  EXPECT_TRUE(loop().settle_jobs());
  for (const Errand& errand : errands)
    EXPECT_TRUE(errand.result == "done" || errand.result == "canceled");
}

TEST_P(Jobs, ReturnToTheLoopThatSubmittedThem) {
  const Pool pool;
  std::atomic<int> completed = 0;
  const auto use_pool = [&] {
    const auto own = another_loop();
    std::deque<Errand> errands(200);
    for (Errand& errand : errands) {
      errand.then = [&, home = std::this_thread::get_id()] {
        if (std::this_thread::get_id() == home) ++completed;
      };
      own->submit(pool.lane(StandardLane::fs), errand);
    }
    own->run();
  };
  std::array threads{std::jthread(use_pool), std::jthread(use_pool), std::jthread(use_pool)};
  for (std::jthread& thread : threads) thread.join();
  EXPECT_EQ(completed, 600);
}

GYRE_ON_EVERY_BACKEND(Lanes);

TEST_P(Lanes, DoNotWaitForEachOther) {
  const Pool pool;
  Lane& crypto = pool.lane(StandardLane::crypto);
  const int size = static_cast<int>(std::max(4U, usable_cores()));
  Gate gate(loop());
  gate.submit(crypto, size + 3);
  ASSERT_TRUE(gate.reached_by(size));
  Errand read;
  loop().submit(pool.lane(StandardLane::fs), read);
  run_until([&] { return read.result == "done"; });

  const LaneStatistics statistics = crypto.statistics();
  EXPECT_EQ(statistics.running, static_cast<unsigned>(size));
  EXPECT_EQ(statistics.queued, 3U);
  EXPECT_GT(statistics.oldest_queued, 0s);
  gate.open();
  loop().run();
  EXPECT_GE(crypto.statistics().longest_wait, statistics.oldest_queued);
}

TEST_P(Lanes, GrowWhileTheirThreadsAreStuck) {
  const Pool pool;
  Gate gate(loop());
  gate.submit(pool.lane(StandardLane::fs), 14);
  EXPECT_TRUE(gate.reached_by(14));
  EXPECT_EQ(pool.lane(StandardLane::fs).statistics().size, 4U);
}

TEST_P(Lanes, UseAllTheirThreadsForLongJobsAfterBriskOnes) {
  Pool pool;
  const unsigned threads = usable_cores() + 3;
  Lane& lane = pool.add_lane({.name = "mixed", .threads = threads});
  std::deque<Errand> brisk(200);
  for (Errand& errand : brisk) loop().submit(lane, errand);
  loop().run();
  Gate gate(loop());
  gate.submit(lane, static_cast<int>(threads) + 1);
  EXPECT_TRUE(gate.reached_by(static_cast<int>(threads)));
  EXPECT_EQ(lane.statistics().queued, 1U);
}

TEST_P(Lanes, AreOneQueueWhenSharedWithHalfForDns) {
  const Pool pool({.mode = PoolMode::shared});
  Gate gate(loop());
  gate.submit(pool.lane(StandardLane::dns), 5);
  gate.submit(pool.lane(StandardLane::crypto), 2);
  gate.submit(pool.lane(StandardLane::fs));
  ASSERT_TRUE(gate.reached_by(4));
  loop().run_once(25ms);  // Long enough for a lane of its own to have grown.
  EXPECT_EQ(pool.lane(StandardLane::dns).statistics().running, 2U);
  EXPECT_EQ(pool.lane(StandardLane::crypto).statistics().running, 2U);
  EXPECT_EQ(pool.lane(StandardLane::fs).statistics().queued, 1U);
  EXPECT_TRUE(loop().cancel(gate.errands[3]));
  gate.open();
  loop().run();
  EXPECT_EQ(pool.lane(StandardLane::dns).statistics().completed, 4U);
}

TEST_P(Lanes, TakeTheirSizeFromTheEnvironmentAtTheFirstJob) {
  const std::vector<std::pair<const char*, unsigned>> cases{{"7", 7}, {"0", 1},       {"many", 1},
                                                            {" ", 1}, {"5000", 1024}, {"-1", 1024}};
  for (const auto& [text, size] : cases) {
    Pool pool;
    Lane& isolated = pool.add_lane({.name = "own", .kind = LaneKind::blocking, .isolated = true});
    Errand errand;
    loop().submit(isolated, errand);
    loop().run();
    {
      const SizeVariable variable(text);
      loop().submit(pool.lane(StandardLane::fs), errand);
      loop().run();
    }
    EXPECT_EQ(pool.lane(StandardLane::crypto).statistics().size, size) << text;
    EXPECT_EQ(isolated.statistics().size, 4U);
  }
}

TEST_P(Lanes, CountAnInlineJobAsTheFirst) {
  const Pool pool;
  Errand errand;
  loop().run_inline(pool.lane(StandardLane::fs), errand);
  loop().run();
  const SizeVariable too_late("1");
  EXPECT_EQ(pool.lane(StandardLane::fs).statistics().size, 4U);
}

TEST_P(Lanes, StartWaitingJobsWhenResized) {
  Pool pool;
  Lane& lane = pool.add_lane({.name = "one", .threads = 1});
  Gate gate(loop());
  gate.submit(lane, 4);
  lane.resize(3);
  ASSERT_TRUE(gate.reached_by(3));
  EXPECT_EQ(lane.statistics().queued, 1U);
}

TEST(Lane, CompletesPostedJobsOnItsOwnThreads) {
  const Pool pool;
  Lane& lane = pool.lane(StandardLane::compress);
  std::deque<Errand> errands(100);
  for (Errand& errand : errands) lane.post(errand);
  ASSERT_TRUE(lane.wait_until_quiet(forever));
  for (const Errand& errand : errands) EXPECT_EQ(errand.result, "done");
}

}  // namespace
}  // namespace gyre
