// Prints a Markdown table of libgyre beside libuv and Asio: `libgyre_bench [ROUNDS [ROW]]`.
// Each figure is the median of the rounds, in which the libraries take turns.
#include <malloc.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string_view>
#include <vector>

#include "contestant.hpp"
#include "gyre/check.hpp"

namespace bench {
namespace {

// In nanoseconds, or in bytes.
struct Cost {
  double elapsed = 0;
  double processor = 0;  // Of all threads.
};

double read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return (static_cast<double>(time.tv_sec) * 1e9) + static_cast<double>(time.tv_nsec);
}

template <class Work>
Cost time_each(long operations, Work work) {
  const Cost start{read_clock(CLOCK_MONOTONIC), read_clock(CLOCK_PROCESS_CPUTIME_ID)};
  work();
  const auto count = static_cast<double>(operations);
  return {(read_clock(CLOCK_MONOTONIC) - start.elapsed) / count,
          (read_clock(CLOCK_PROCESS_CPUTIME_ID) - start.processor) / count};
}

// A listener on loopback.
struct Port {
  Port() : listener(socket(AF_INET, SOCK_STREAM, 0)) {
    socklen_t size = sizeof address;
    GYRE_CHECK(bind(listener, name(), size) == 0 && listen(listener, 511) == 0);
    GYRE_CHECK(getsockname(listener, name(), &size) == 0);
  }

  sockaddr* name() { return reinterpret_cast<sockaddr*>(&address); }

  // Closing it sends a reset, so that no port is left in TIME_WAIT.
  int call() {
    const int client = socket(AF_INET, SOCK_STREAM, 0);
    const linger reset{.l_onoff = 1, .l_linger = 0};
    setsockopt(client, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
    GYRE_CHECK(connect(client, name(), sizeof address) == 0);
    return client;
  }

  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  int listener;
};

std::vector<int> connections(int count) {
  Port port;
  std::vector<int> sockets;
  for (int made = 0; made < count; ++made) {
    sockets.push_back(port.call());
    sockets.push_back(accept(port.listener, nullptr, nullptr));
  }
  close(port.listener);
  const int on = 1;
  for (const int socket : sockets) {
    GYRE_CHECK(setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0);
  }
  return sockets;
}

template <int count>
Cost ping_pong(const Contestant& library) {
  constexpr long round_trips = 20'000;
  const auto sockets = connections(count);
  return time_each(round_trips, [&] { library.ping_pong(sockets, 2 * round_trips); });
}

Cost transfer(const Contestant& library) {
  constexpr long chunks = 8192;
  const auto sockets = connections(1);
  return time_each(chunks, [&] { library.transfer(sockets[0], sockets[1], chunks); });
}

Cost accepts(const Contestant& library) {
  constexpr long count = 100L * accept_batch;
  Port port;
  std::vector<int> clients;
  Cost calling;
  const auto call = [&] {
    const Cost batch = time_each(count, [&] {
      std::ranges::for_each(clients, close);
      clients.resize(accept_batch);
      std::ranges::generate(clients, [&] { return port.call(); });
    });
    calling = {calling.elapsed + batch.elapsed, calling.processor + batch.processor};
  };
  const Cost all = time_each(count, [&] { library.accept(port.listener, count, call); });
  std::ranges::for_each(clients, close);
  return {all.elapsed - calling.elapsed, all.processor - calling.processor};
}

Cost restart_timers(const Contestant& library) {
  constexpr long restarts = 1'000'000;
  return time_each(restarts, [&] { library.restart_timers(restarts); });
}

template <long jobs, int at_once>
Cost run_jobs(const Contestant& library) {
  return time_each(jobs, [&] { library.run_jobs(jobs, at_once); });
}

Cost wake(const Contestant& library) {
  constexpr long round_trips = 10'000;
  return time_each(round_trips, [&] { library.wake(round_trips); });
}

double heap_in_use() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

Cost memory(const Contestant& library) {
  const auto sockets = connections(5000);
  const double before = heap_in_use();
  double each = 0;
  library.hold(sockets,
               [&] { each = (heap_in_use() - before) / static_cast<double>(sockets.size()); });
  return {each, each};
}

struct Row {
  std::string_view name;
  Cost (*measure)(const Contestant&);
  const char* unit = "ns";
};

constexpr std::array rows{
    Row{"TCP ping-pong, 1 connection", ping_pong<1>},
    Row{"TCP ping-pong, 100 connections", ping_pong<100>},
    Row{"TCP throughput, per 64 KiB", transfer},
    Row{"Accept and close", accepts},
    Row{"Timer cancel and start, among 10,000", restart_timers},
    Row{"Pool round trip, 1 at a time", run_jobs<10'000, 1>},
    Row{"Pool round trip, 64 at a time", run_jobs<200'000, 64>},
    Row{"Wake-up of another thread, and back", wake},
    Row{"Memory per idle connection", memory, "B"},
};

double median(std::vector<Cost>& costs, double Cost::* part) {
  std::ranges::sort(costs, {}, part);
  return costs[costs.size() / 2].*part;
}

void report(const Row& row, long rounds) {
  const std::array libraries{&with_gyre, &with_libuv, &with_asio};
  std::array<std::vector<Cost>, libraries.size()> costs;
  for (std::size_t round = 0; round < static_cast<std::size_t>(rounds); ++round) {
    for (std::size_t turn = 0; turn < libraries.size(); ++turn) {
      const std::size_t next = (round + turn) % libraries.size();
      costs[next].push_back(row.measure(*libraries[next]));
    }
  }
  std::printf("| %.*s |", static_cast<int>(row.name.size()), row.name.data());
  for (auto& each : costs) std::printf(" %.0f %s |", median(each, &Cost::elapsed), row.unit);
  for (const auto part : {&Cost::elapsed, &Cost::processor}) {
    const double better_peer = std::min(median(costs[1], part), median(costs[2], part));
    std::printf(" %.2f |", better_peer / median(costs[0], part));
  }
  std::printf("\n");
  std::fflush(stdout);
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  const long rounds = count > 1 ? std::max(1L, std::strtol(arguments[1], nullptr, 10)) : 11;
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);

  std::puts("| Cost of one | libgyre | libuv | Asio | Better peer ÷ libgyre | In processor time |");
  std::puts("|---|--:|--:|--:|--:|--:|");
  for (const bench::Row& row : bench::rows) {
    if (count <= 2 || row.name.contains(arguments[2])) bench::report(row, rounds);
  }
}
