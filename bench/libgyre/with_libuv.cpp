// The benchmarks, written for libuv: with one shared read buffer, and uv_try_write() for messages.
#include <uv.h>

#include <array>
#include <memory>
#include <thread>
#include <vector>

#include "contestant.hpp"
#include "gyre/check.hpp"

namespace bench {
namespace {

std::array<char, chunk_size> incoming;

template <class T>
uv_handle_t* as_handle(T* handle) {
  return reinterpret_cast<uv_handle_t*>(handle);
}

uv_stream_t* as_stream(uv_tcp_t* tcp) { return reinterpret_cast<uv_stream_t*>(tcp); }

void lend_buffer(uv_handle_t* /*handle*/, std::size_t /*size*/, uv_buf_t* buffer) {
  *buffer = uv_buf_init(incoming.data(), incoming.size());
}

// It closes its handles, so it is declared after them. `left` counts down a benchmark's work.
struct UvLoop : uv_loop_t {
  explicit UvLoop(long work = 0) : uv_loop_t{}, left(work) { GYRE_CHECK(uv_loop_init(this) == 0); }
  ~UvLoop() {
    uv_walk(
        this,
        [](uv_handle_t* handle, void* /*unused*/) {
          if (uv_is_closing(handle) == 0) uv_close(handle, nullptr);
        },
        nullptr);
    uv_run(this, UV_RUN_DEFAULT);
    GYRE_CHECK(uv_loop_close(this) == 0);
  }

  template <class T>
  static long& left_of(T* handle) {
    return static_cast<UvLoop*>(handle->loop)->left;
  }

  uv_stream_t* open(uv_tcp_t& tcp, int socket) {
    GYRE_CHECK(uv_tcp_init(this, &tcp) == 0 && uv_tcp_open(&tcp, socket) == 0);
    return as_stream(&tcp);
  }

  long left;
};

void ping_pong(std::span<const int> sockets, long messages) {
  static constexpr auto send = [](uv_stream_t* stream) {
    const uv_buf_t message = uv_buf_init(incoming.data(), message_size);
    GYRE_CHECK(uv_try_write(stream, &message, 1) == message_size);
  };
  std::vector<uv_tcp_t> ends(sockets.size());
  UvLoop loop(messages);
  for (std::size_t index = 0; index < ends.size(); ++index) {
    uv_stream_t* end = loop.open(ends[index], sockets[index]);
    uv_read_start(end, lend_buffer, [](uv_stream_t* stream, ssize_t size, const uv_buf_t*) {
      GYRE_CHECK(size == message_size);
      send(stream);
      if (--UvLoop::left_of(stream) == 0) uv_stop(stream->loop);
    });
    if (index % 2 == 0) send(end);
  }
  uv_run(&loop, UV_RUN_DEFAULT);
}

struct Sender : uv_write_t {
  static void send(uv_write_t* request, int status) {
    GYRE_CHECK(status == 0);
    auto& self = *static_cast<Sender*>(request);
    const uv_buf_t chunk = uv_buf_init(outgoing.data(), outgoing.size());
    if (self.chunks-- > 0) uv_write(request, self.stream, &chunk, 1, send);
  }
  uv_stream_t* stream;
  long chunks;
};

void transfer(int from, int to, long chunks) {
  std::array<uv_tcp_t, 2> ends{};
  UvLoop loop(chunks * static_cast<long>(chunk_size));
  Sender sender{{}, loop.open(ends[0], from), chunks};
  uv_read_start(loop.open(ends[1], to), lend_buffer,
                [](uv_stream_t* stream, ssize_t size, const uv_buf_t*) {
                  GYRE_CHECK(size >= 0);
                  UvLoop::left_of(stream) -= size;
                  if (UvLoop::left_of(stream) == 0) uv_read_stop(stream);
                });
  Sender::send(&sender, 0);
  uv_run(&loop, UV_RUN_DEFAULT);
}

void accept(int socket, long connections, const std::function<void()>& call) {
  uv_tcp_t listener{};
  UvLoop loop(connections);
  uv_listen(loop.open(listener, socket), 511, [](uv_stream_t* server, int status) {
    auto* client = new uv_tcp_t;
    uv_tcp_init(server->loop, client);
    GYRE_CHECK(status == 0 && uv_accept(server, as_stream(client)) == 0);
    uv_close(as_handle(client),
             [](uv_handle_t* closed) { delete reinterpret_cast<uv_tcp_t*>(closed); });
    --UvLoop::left_of(server);
  });
  while (loop.left > 0) {
    if (loop.left % accept_batch == 0) call();
    uv_run(&loop, UV_RUN_ONCE);
  }
}

void restart_timers(long restarts) {
  std::vector<uv_timer_t> timers(timer_count);
  UvLoop loop;
  for (uv_timer_t& timer : timers) uv_timer_init(&loop, &timer);
  auto timer = timers.begin();
  for (long done = 0; done < restarts; ++done) {
    uv_timer_stop(&*timer);
    uv_timer_start(&*timer, [](uv_timer_t*) {}, time_out_of(done).count(), 0);
    if (++timer == timers.end()) timer = timers.begin();
    if (done % 100 == 0) uv_run(&loop, UV_RUN_NOWAIT);
  }
}

void relay(uv_work_t* work, int /*status*/) {
  if (--UvLoop::left_of(work) >= 0) uv_queue_work(work->loop, work, [](uv_work_t*) {}, relay);
}

void run_jobs(long jobs, int at_once) {
  std::vector<uv_work_t> relays(at_once);
  UvLoop loop(jobs);
  for (uv_work_t& work : relays) {
    work.loop = &loop;
    relay(&work, 0);
  }
  uv_run(&loop, UV_RUN_DEFAULT);
}

void wake(long round_trips) {
  const auto answer = [](uv_async_t* bell) {
    uv_async_send(static_cast<uv_async_t*>(bell->data));
    if (--UvLoop::left_of(bell) == 0) uv_stop(bell->loop);
  };
  uv_async_t near{};
  uv_async_t far{};
  UvLoop here(round_trips);
  UvLoop there(round_trips);
  uv_async_init(&here, &near, answer);
  uv_async_init(&there, &far, answer);
  near.data = &far;
  far.data = &near;
  uv_async_send(&far);
  const std::jthread thread([&] { uv_run(&there, UV_RUN_DEFAULT); });
  uv_run(&here, UV_RUN_DEFAULT);
}

void hold(std::span<const int> sockets, const std::function<void()>& weigh) {
  std::vector<std::unique_ptr<uv_tcp_t>> streams;
  streams.reserve(sockets.size());
  UvLoop loop;
  for (const int socket : sockets) {
    uv_read_start(loop.open(*streams.emplace_back(std::make_unique<uv_tcp_t>()), socket),
                  lend_buffer, [](uv_stream_t*, ssize_t, const uv_buf_t*) {});
  }
  uv_run(&loop, UV_RUN_NOWAIT);
  weigh();
}

}  // namespace

const Contestant with_libuv{ping_pong, transfer, accept, restart_timers, run_jobs, wake, hold};

}  // namespace bench
