// The benchmarks, written for libgyre.
#include <deque>
#include <thread>

#include "contestant.hpp"
#include "gyre/pool.hpp"
#include "gyre/stream.hpp"

namespace bench {
namespace {

using namespace gyre;
using Incoming = Result<std::span<std::byte>>;

const Bytes chunk = std::as_bytes(std::span(outgoing));

void ping_pong(std::span<const int> sockets, long messages) {
  struct Echo {
    Echo(Loop& loop, long& messages) : stream(loop), left(messages) {}
    void on_read(Incoming bytes) {
      GYRE_CHECK(bytes && stream.try_write(*bytes) == message_size);
      if (--left == 0) stream.loop().stop();
    }
    Stream stream;
    long& left;
  };
  Loop loop;
  std::deque<Echo> ends;
  for (const int socket : sockets) {
    Echo& end = ends.emplace_back(loop, messages);
    GYRE_CHECK(end.stream.open(socket) && end.stream.read_start(bind<&Echo::on_read>(&end)));
    if (ends.size() % 2 == 1) GYRE_CHECK(end.stream.try_write(chunk.first(message_size)));
  }
  loop.run();
}

void transfer(int from, int to, long chunks) {
  Loop loop;
  Stream sender(loop);
  Stream receiver(loop);
  std::size_t unread = chunks * chunk_size;
  auto count = [&](Incoming bytes) {
    unread -= bytes.value().size();
    if (unread == 0) receiver.read_stop();
  };
  WriteRequest request;
  auto send = [&](Result<void> sent) {
    GYRE_CHECK(sent);
    request.written = 0;
    if (chunks-- > 0) sender.write(request);
  };
  request.buffers = {&chunk, 1};
  request.done = send;
  GYRE_CHECK(sender.open(from) && receiver.open(to) && receiver.read_start(count));
  send({});
  loop.run();
}

void accept(int socket, long connections, const std::function<void()>& call) {
  Loop loop;
  Listener listener(loop);
  auto take = [&](Result<Connection> connection) {
    std::make_unique<Stream>(loop)->adopt(connection.value());
    --connections;
  };
  GYRE_CHECK(listener.open(socket) && listener.listen(take));
  while (connections > 0) {
    if (connections % accept_batch == 0) call();
    loop.run_once();
  }
}

void restart_timers(long restarts) {
  Loop loop;
  std::deque<Timer> timers;
  while (timers.size() < timer_count) timers.emplace_back(loop, Callback<>());
  auto timer = timers.begin();
  for (long done = 0; done < restarts; ++done) {
    timer->stop();
    timer->start(time_out_of(done));
    if (++timer == timers.end()) timer = timers.begin();
    if (done % 100 == 0) loop.run_once({});
  }
}

void run_jobs(long jobs, int at_once) {
  struct Relay final : Job {
    Relay(Loop& owner, long& jobs) : loop(owner), left(jobs) {}
    void run() noexcept override {}
    void complete(bool /*canceled*/) noexcept override {
      if (--left >= 0) loop.submit(lane, *this);
    }
    Loop& loop;
    Lane& lane = loop.pool().lane(StandardLane::fs);
    long& left;
  };
  Loop loop;
  std::deque<Relay> relays;
  for (int made = 0; made < at_once; ++made) relays.emplace_back(loop, jobs).complete(false);
  loop.run();
}

void wake(long round_trips) {
  struct Side {
    explicit Side(long turns) : left(turns) {}
    void on_wakeup() {
      other->wakeup.send();
      if (--left == 0) loop.stop();
    }
    Loop loop;
    Wakeup wakeup{loop, bind<&Side::on_wakeup>(this)};
    Side* other = nullptr;
    long left;
  };
  Side here(round_trips);
  Side there(round_trips);
  here.other = &there;
  there.other = &here;
  there.wakeup.send();
  const std::jthread thread([&] { there.loop.run(); });
  here.loop.run();
}

void hold(std::span<const int> sockets, const std::function<void()>& weigh) {
  Loop loop;
  std::vector<std::unique_ptr<Stream>> streams;
  streams.reserve(sockets.size());
  for (const int socket : sockets) {
    Stream& stream = *streams.emplace_back(std::make_unique<Stream>(loop));
    GYRE_CHECK(stream.open(socket) && stream.read_start({}));
  }
  loop.run_once({});
  weigh();
}

}  // namespace

const Contestant with_gyre{ping_pong, transfer, accept, restart_timers, run_jobs, wake, hold};

}  // namespace bench
