// What only the simulator does: virtual time, schedules, and the search for one that fails.
#include <deque>
#include <set>
#include <thread>

#include "fixture.hpp"

namespace gyre {
namespace {

struct Chore final : Job {
  explicit Chore(
      std::function<void()> effect, std::function<void()> after = [] {})
      : work(std::move(effect)), then(std::move(after)) {}
  void run() noexcept override { work(); }
  void complete(bool /*canceled*/) noexcept override { then(); }

  std::function<void()> work;
  std::function<void()> then;
};

// Sends a text over TCP, and gives each read at the other end.
Log pieces_of(Loop& loop, std::string_view text) {
  Log pieces;
  Listener listener(loop);
  StreamPair pair(loop);
  auto read = [&](Result<std::span<std::byte>> bytes) {
    if (bytes) pieces.push_back(text_of(*bytes));
  };
  auto accept = [&](Result<Connection> connection) {
    pair.far.adopt(connection.value());
    EXPECT_OK(pair.far.read_start(read));
    listener.close();
  };
  EXPECT_OK(listener.bind(loopback()));
  EXPECT_OK(listener.listen(accept));
  EXPECT_OK(pair.near.connect(listener.local_address().value(), {}));
  const Write write(pair.near, std::string(text));
  EXPECT_OK(pair.near.shutdown({}));
  loop.run();
  return pieces;
}

// Takes a job for finished by the time that a 20 ms timer fires.
bool trusts_a_timer(Loop& loop, std::uint32_t /*seed*/) {
  const Pool pool;
  bool ready = false;
  bool was_ready = false;
  Chore chore([&] { ready = true; });
  auto use = [&] { was_ready = ready; };
  Timer timer(loop, use);
  loop.submit(pool.lane(StandardLane::crypto), chore);
  timer.start(20ms);
  loop.run();
  return was_ready;
}

TEST(VirtualTime, ALoopKnowsWhetherItIsSimulated) {
  EXPECT_TRUE(Simulation::create().value()->loop().simulated());
  EXPECT_FALSE(Loop().simulated());
}

TEST(VirtualTime, JumpsToEachDeadlineOnBothClocks) {
  const auto simulation = Simulation::create().value();
  Loop& loop = simulation->loop();
  const Instant start = loop.now();
  const WallTime date = loop.wall_clock();
  Timer timer(loop, {});
  timer.start(24h);
  loop.run();
  EXPECT_EQ(std::chrono::floor<std::chrono::milliseconds>(loop.now() - start), 24h);
  EXPECT_EQ(std::chrono::floor<std::chrono::milliseconds>(loop.wall_clock() - date), 24h);
}

TEST(VirtualTime, MovesWithEachReadingButNotWithAGlance) {
  const auto simulation = Simulation::create().value();
  const Loop& loop = simulation->loop();
  const Instant before = loop.glance();
  std::thread([&] { std::ignore = loop.now(); }).join();
  EXPECT_EQ(loop.glance(), before);
  EXPECT_EQ(loop.now(), before);
  EXPECT_GT(loop.now(), before);
}

TEST(VirtualTime, StaysRealWhileAJobRuns) {
  const auto simulation = Simulation::create().value();
  Loop& loop = simulation->loop();
  const Pool pool;
  const Instant start = loop.now();
  Timer timer(loop, {});
  timer.start(24h);
  Chore chore([] { std::this_thread::sleep_for(2ms); }, [&] { EXPECT_LT(loop.now(), start + 1h); });
  loop.submit(pool.lane(StandardLane::fs), chore);
  loop.run();
  EXPECT_GE(loop.now(), start + 24h);
}

TEST(Schedules, CutTcpWritesWhereTheySay) {
  const auto under = [](std::vector<Departure> departures) {
    const auto simulation =
        Simulation::create({.schedule = Schedule{std::move(departures)}}).value();
    return pieces_of(simulation->loop(), "abcd");
  };
  EXPECT_EQ(under({}), Log{"abcd"});
  EXPECT_EQ(under({{Variation::split, 0, 0}}), (Log{"a", "bcd"}));
  EXPECT_EQ(under({{Variation::split, 0, 1}}), (Log{"abc", "d"}));
  EXPECT_EQ(under({{Variation::shred, 0, 0}}), (Log{"a", "b", "c", "d"}));
}

TEST(Schedules, NeverRunMoreJobsAtOnceThanALaneHasThreads) {
  std::set<std::string> orders;
  auto test = [&](Loop& loop, std::uint32_t /*seed*/) {
    Pool pool;
    Lane& lane = pool.add_lane({.name = "two", .threads = 2});
    std::string order;
    std::deque<Chore> chores;
    for (const char name : {'a', 'b', 'c'}) {
      loop.submit(lane, chores.emplace_back([] {}, [&order, name] { order += name; }));
    }
    loop.run();
    orders.insert(order);
    return true;
  };
  EXPECT_EQ(explore(test).value().runs, 200U);
  EXPECT_EQ(orders, (std::set<std::string>{"abc", "acb", "bac", "bca"}));
}

TEST(Schedules, DoTheSameEachTime) {
  for (std::uint32_t seed = 1; seed <= 20; ++seed) {
    const auto run = [seed] {
      const auto simulation = Simulation::create({.schedule = Schedule::random(seed, 1s)}).value();
      const Log pieces = pieces_of(simulation->loop(), noise(100));
      return std::tuple(pieces, simulation->loop().wall_clock(), simulation->tally().order);
    };
    EXPECT_TRUE(run() == run()) << "seed " << seed;
  }
}

TEST(Exploring, ShrinksAFailureAndReplaysIt) {
  const auto failure = explore(trusts_a_timer).value().failure.value();
  ASSERT_EQ(failure.schedule.departures.size(), 1U);
  EXPECT_EQ(failure.schedule.departures[0].what, Variation::slow_job);
  EXPECT_EQ(failure.story, "job 1 took effect 20 ms late\n");
  EXPECT_EQ(replay(trusts_a_timer, failure.token).value(), false);
  EXPECT_FALSE(explore(trusts_a_timer, {.max_delay = 10ms}).value().failure);
}

TEST(Exploring, StopsALoopThatHangs) {
  const auto waits = [](Loop& loop, std::uint32_t /*seed*/) {
    const Wakeup never_sent(loop, {});
    loop.run();
    return true;
  };
  EXPECT_TRUE(explore(waits).value().failure.value().story.contains("nothing left to wait for"));
  const auto spins = [](Loop& loop, std::uint32_t /*seed*/) {
    Idle idle(loop, {});
    idle.start();
    loop.run();
    return true;
  };
  const auto failure = explore(spins, {.max_steps = 100}).value().failure.value();
  EXPECT_TRUE(failure.story.contains("did not end"));
  EXPECT_EQ(replay(spins, failure.token).value(), false);
}

TEST(Replaying, ReadsATokenOfTheFirstFormat) {
  // It is of another program, so to be refused as such it must have been understood.
  EXPECT_EQ(outcome(replay(trusts_a_timer, "g1AZziwNkGqO8yAwAAAAIA0IYDN9Sh")), "EPROTO");
}

TEST(Replaying, RefusesATokenThatIsDamagedOrNotTheTests) {
  const std::string token = explore(trusts_a_timer).value().failure.value().token;
  for (std::size_t at = 2; at < token.size(); ++at) {
    std::string changed = token;
    changed[at] = changed[at] == 'A' ? 'B' : 'A';
    EXPECT_EQ(outcome(replay(trusts_a_timer, changed)), "EINVAL") << changed;
    EXPECT_EQ(outcome(replay(trusts_a_timer, token.substr(0, at))), "EINVAL") << at;
  }
  for (unsigned seed = 0; seed < 200; ++seed) {
    EXPECT_EQ(outcome(replay(trusts_a_timer, "g1" + noise(seed, seed))), "EINVAL");
  }
  EXPECT_EQ(outcome(replay(trusts_a_timer, "g2" + token.substr(2))), "ENOTSUP");
  EXPECT_EQ(outcome(replay([](Loop&, std::uint32_t) { return true; }, token)), "EPROTO");
}

}  // namespace
}  // namespace gyre
