// The work that each library is given. The driver makes the sockets and holds the stopwatch.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <functional>
#include <span>

namespace bench {

inline constexpr std::size_t message_size = 64;
inline constexpr std::size_t chunk_size = std::size_t{64} * 1024;
inline constexpr std::size_t timer_count = 10'000;
inline constexpr int accept_batch = 64;

// What all of them send. Memory that was never written would be one page of zeros, always cached.
inline constinit std::array<char, chunk_size> outgoing = [] {
  std::array<char, chunk_size> chunk{};
  chunk.fill('x');
  return chunk;
}();

// Ten seconds and more, in no order.
constexpr std::chrono::milliseconds time_out_of(long operation) {
  return std::chrono::milliseconds(10'000 + (operation * 7919 % 50'000));
}

// Each call makes its own loop, and closes the sockets that it is given.
struct Contestant {
  // Both ends of each connection, side by side. The even ones begin, and all echo until they have
  // read `messages` between them.
  void (*ping_pong)(std::span<const int> sockets, long messages);
  void (*transfer)(int from, int to, long chunks);
  // Accepts and closes. `call` queues accept_batch more, and is called when none are left.
  void (*accept)(int listener, long connections, const std::function<void()>& call);
  // Cancels one of timer_count timers and starts it again. The loop turns once in 100 times.
  void (*restart_timers)(long restarts);
  void (*run_jobs)(long jobs, int at_once);
  // Two loops on two threads wake each other in turn.
  void (*wake)(long round_trips);
  // Calls `weigh` with all of the sockets waiting to read. Each has an allocation of its own.
  void (*hold)(std::span<const int> sockets, const std::function<void()>& weigh);
};

extern const Contestant with_gyre;
extern const Contestant with_libuv;
extern const Contestant with_asio;

}  // namespace bench
