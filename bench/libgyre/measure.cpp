// Measures libgyre alone, on each back end in turn: `libgyre_bench [ROUNDS]` prints the median
// time of an operation, and the processor time that the loop's own thread spent on it.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <deque>
#include <functional>
#include <thread>

#include "gyre/gyre.hpp"

namespace gyre {
namespace {

using namespace std::chrono_literals;

const SocketAddress any_port = *SocketAddress::parse("127.0.0.1");

// Sends back whatever it reads, while there are replies left to make.
struct Echo {
  Echo(Loop& loop, long& budget) : stream(loop), left(budget) {}

  void start() { GYRE_CHECK(stream.read_start(bind<&Echo::on_read>(this))); }
  void on_read(Result<std::span<std::byte>> bytes) {
    if (!bytes || --left < 0 || !stream.try_write(*bytes)) stream.close();
  }
  void on_connect(Result<void> connected) {
    static constexpr std::array<std::byte, 128> request{};
    GYRE_CHECK(connected && stream.try_write(request));
    start();
  }

  Stream stream;
  long& left;
};

// The clients are on a thread of their own, and always on epoll.
void answer_requests(Loop& loop, long count, std::size_t connections) {
  std::deque<Echo> served;
  Listener listener(loop);
  auto accept = [&](Result<Connection> connection) {
    served.emplace_back(loop, count).stream.adopt(connection.value());
    served.back().start();
    if (served.size() == connections) listener.close();
  };
  GYRE_CHECK(listener.bind(any_port) && listener.listen(accept));

  const std::jthread load([count, connections, address = *listener.local_address()]() mutable {
    const auto own = Loop::create({.backend = BackendKind::epoll}).value();
    std::deque<Echo> clients;
    while (clients.size() < connections) {
      Echo& client = clients.emplace_back(*own, count);
      GYRE_CHECK(client.stream.connect(address, bind<&Echo::on_connect>(&client)));
    }
    own->run();
  });
  loop.run();
}

void iterate_beside_a_listener(Loop& loop, long count) {
  Listener listener(loop);
  GYRE_CHECK(listener.bind(any_port) && listener.listen({}));
  auto tick = [&] {
    if (--count == 0) loop.stop();
  };
  Idle idle(loop, tick);
  idle.start();
  loop.run();
}

void run_empty_jobs(Loop& loop, long count, int at_once) {
  struct Relay final : Job {
    Relay(Loop& owner, Lane& target, long& budget) : loop(owner), lane(target), left(budget) {}
    void run() noexcept override {}
    void complete(bool /*canceled*/) noexcept override {
      if (--left >= 0) loop.submit(lane, *this);
    }
    Loop& loop;
    Lane& lane;
    long& left;
  };
  const Pool pool;
  std::deque<Relay> relays;
  for (int made = 0; made < at_once; ++made) {
    relays.emplace_back(loop, pool.lane(StandardLane::fs), count).complete(false);
  }
  loop.run();
}

void restart_timers(Loop& loop, long count) {
  std::deque<Timer> timers;
  while (timers.size() < 10'000) timers.emplace_back(loop, Callback<>());
  for (long done = 0; done < count; ++done) {
    timers[static_cast<std::size_t>(done) % timers.size()].start(1h + (done * 7919 % 1000) * 1ms);
  }
}

struct Measure {
  const char* name;
  long operations;
  std::function<void(Loop&, long)> run;
};

Duration processor_time() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec * 1s + used.tv_nsec * 1ns;
}

double median_per_operation(std::vector<Duration>& times, long operations) {
  std::ranges::sort(times);
  return static_cast<double>(times[times.size() / 2].count()) / static_cast<double>(operations);
}

void report(const Measure& measure, long rounds) {
  struct Entrant {
    std::unique_ptr<Loop> loop;
    std::vector<Duration> elapsed;
    std::vector<Duration> used;
  };
  std::vector<Entrant> entrants;
  for (const BackendKind kind : {BackendKind::epoll, BackendKind::io_uring}) {
    if (auto loop = Loop::create({.backend = kind})) entrants.push_back({std::move(*loop)});
  }
  // In turns, so that a change in the machine's load falls on both.
  for (long round = 0; round < rounds; ++round) {
    for (auto& [loop, elapsed, used] : entrants) {
      const Instant start = loop->now();
      const Duration used_before = processor_time();
      measure.run(*loop, measure.operations);
      elapsed.push_back(loop->now() - start);
      used.push_back(processor_time() - used_before);
    }
  }
  for (auto& [loop, elapsed, used] : entrants) {
    std::printf("%-32s %-9s %8.0f ns %8.0f ns of processor\n", measure.name, loop->backend_name(),
                median_per_operation(elapsed, measure.operations),
                median_per_operation(used, measure.operations));
  }
}

}  // namespace
}  // namespace gyre

int main(int count, char** arguments) {
  using namespace gyre;
  const long rounds = count > 1 ? std::max(1L, std::strtol(arguments[1], nullptr, 10)) : 9;
  const std::array<Measure, 6> measures{{
      {"request, 64 connections", 40'000, [](Loop& loop, long n) { answer_requests(loop, n, 64); }},
      {"request, 1 connection", 4'000, [](Loop& loop, long n) { answer_requests(loop, n, 1); }},
      {"iteration beside a listener", 500'000, iterate_beside_a_listener},
      {"empty job, 1 at a time", 10'000, [](Loop& loop, long n) { run_empty_jobs(loop, n, 1); }},
      {"empty job, 64 at a time", 100'000, [](Loop& loop, long n) { run_empty_jobs(loop, n, 64); }},
      {"timer restart among 10,000", 300'000, restart_timers},
  }};
  for (const Measure& measure : measures) report(measure, rounds);
}
