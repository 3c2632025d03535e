// The benchmarks, written for Asio: with callbacks, which cost it less than coroutines, no locks
// where one thread does all the work, and no buffer for an idle connection.
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <asio/thread_pool.hpp>
#include <asio/write.hpp>
#include <deque>
#include <thread>

#include "contestant.hpp"
#include "gyre/check.hpp"

namespace bench {
namespace {

using Tcp = asio::ip::tcp;
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<Tcp, Executor>;

constexpr int one_thread = ASIO_CONCURRENCY_HINT_UNSAFE;

void ping_pong(std::span<const int> sockets, long messages) {
  struct Echo {
    void send() {
      GYRE_CHECK(socket.write_some(asio::buffer(message, message_size)) == message_size);
    }
    void read() {
      socket.async_read_some(asio::buffer(message), [this](std::error_code, std::size_t size) {
        GYRE_CHECK(size == message_size);
        send();
        if (--left == 0) socket.get_executor().context().stop();
        read();
      });
    }
    Socket socket;
    long& left;
    // Longer than a message, so that Asio can tell a short read and need not try another.
    std::array<char, 2 * message_size> message{};
  };
  asio::io_context context(one_thread);
  std::deque<Echo> ends;
  for (const int socket : sockets) {
    Echo& end = ends.emplace_back(Socket(context, Tcp::v4(), socket), messages);
    end.read();
    if (ends.size() % 2 == 1) end.send();
  }
  context.run();
}

void transfer(int from, int to, long chunks) {
  struct Pump {
    void send() {
      if (unsent-- == 0) return;
      asio::async_write(sender, asio::buffer(outgoing), [this](std::error_code error, std::size_t) {
        GYRE_CHECK(!error);
        send();
      });
    }
    void read() {
      receiver.async_read_some(asio::buffer(incoming), [this](std::error_code, std::size_t size) {
        GYRE_CHECK(size > 0);
        unread -= size;
        if (unread > 0) read();
      });
    }
    Socket sender;
    Socket receiver;
    long unsent;
    std::size_t unread = unsent * chunk_size;
    std::array<char, chunk_size> incoming{};
  };
  asio::io_context context(one_thread);
  Pump pump{Socket(context, Tcp::v4(), from), Socket(context, Tcp::v4(), to), chunks};
  pump.send();
  pump.read();
  context.run();
}

void accept(int socket, long connections, const std::function<void()>& call) {
  struct Server {
    void accept() {
      acceptor.async_accept([this](std::error_code error, Socket /*peer*/) {
        GYRE_CHECK(!error);
        if (--left % accept_batch != 0) accept();
      });
    }
    asio::basic_socket_acceptor<Tcp, Executor> acceptor;
    long left;
  };
  asio::io_context context(one_thread);
  Server server{{context, Tcp::v4(), socket}, connections};
  while (server.left > 0) {
    call();
    server.accept();
    context.restart();
    context.run();
  }
}

void restart_timers(long restarts) {
  using Clock = std::chrono::steady_clock;
  asio::io_context context(one_thread);
  std::deque<asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor>> timers;
  while (timers.size() < timer_count) timers.emplace_back(context);
  auto timer = timers.begin();
  for (long done = 0; done < restarts; ++done) {
    timer->expires_after(time_out_of(done));
    timer->async_wait([](std::error_code) {});
    if (++timer == timers.end()) timer = timers.begin();
    if (done % 100 == 0) context.poll();
  }
}

void run_jobs(long jobs, int at_once) {
  struct Relay {
    void submit() {
      if (unsent-- <= 0) return;
      asio::post(pool, [this] {
        asio::post(context, [this] {
          if (--unfinished == 0) context.stop();
          submit();
        });
      });
    }
    long unsent;
    long unfinished = unsent;
    asio::io_context context{1};
    asio::thread_pool pool{4};
  } relay{jobs};
  const auto guard = asio::make_work_guard(relay.context);
  for (int made = 0; made < at_once; ++made) relay.submit();
  relay.context.run();
}

void wake(long round_trips) {
  struct Side {
    void ring() {
      asio::post(context, [this] {
        other->ring();
        if (--left == 0) context.stop();
      });
    }
    void run() {
      const auto guard = asio::make_work_guard(context);
      context.run();
    }
    long left;
    asio::io_context context{1};
    Side* other = nullptr;
  };
  Side here{round_trips};
  Side there{round_trips};
  here.other = &there;
  there.other = &here;
  there.ring();
  const std::jthread thread([&] { there.run(); });
  here.run();
}

void hold(std::span<const int> sockets, const std::function<void()>& weigh) {
  asio::io_context context(one_thread);
  std::vector<std::unique_ptr<Socket>> streams;
  streams.reserve(sockets.size());
  for (const int socket : sockets) {
    streams.emplace_back(std::make_unique<Socket>(context, Tcp::v4(), socket))
        ->async_wait(Socket::wait_read, [](std::error_code) {});
  }
  context.poll();
  weigh();
}

}  // namespace

const Contestant with_asio{ping_pong, transfer, accept, restart_timers, run_jobs, wake, hold};

}  // namespace bench
