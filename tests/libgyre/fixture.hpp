// The fixture of the conformance suite: a loop on each back end, and tools that tests share. It
// fails a test that leaves a descriptor open.
#pragma once

#include <gtest/gtest.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "gyre/gyre.hpp"
#include "host.hpp"
#include "targets.hpp"

#define ASSERT_OK(result) ASSERT_EQ(::gyre::outcome(result), "ok")
#define EXPECT_OK(result) EXPECT_EQ(::gyre::outcome(result), "ok")

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name being declared.
#define GYRE_ON_EVERY_BACKEND(Suite) \
  using Suite = LoopFixture;         \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(targets()), testing::PrintToStringParamName())
// NOLINTEND(bugprone-macro-parentheses)

namespace gyre {

using namespace std::chrono_literals;
using Log = std::vector<std::string>;

// "ok", or the error's name.
template <class T>
std::string outcome(const Result<T>& result) {
  return result ? "ok" : result.error().name();
}

inline Bytes bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }
inline std::string text_of(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Bytes that no shift or repeat leaves the same.
std::string noise(std::size_t size, unsigned seed = 1);
SocketAddress loopback(std::uint16_t port = 0);

// More than a socket takes at once after shrink().
inline constexpr std::size_t too_much = std::size_t{1} << 20U;

inline void shrink(Stream& stream) {
  ASSERT_OK(stream.set_option(SocketOption::send_buffer_size, 65536));
}

// How often this thread has called operator new so far.
std::size_t allocations();

// Holds threads until it opens. Where there is no futex, as on Windows, GCC 12's std::latch and
// std::atomic::wait can miss their wake-up.
class Latch {
 public:
  void open() {
    const std::lock_guard lock(mutex_);
    open_ = true;
    opened_.notify_all();
  }
  void wait() {
    std::unique_lock lock(mutex_);
    EXPECT_TRUE(opened_.wait_for(lock, 30s, [this] { return open_; }));
  }

 private:
  std::mutex mutex_;
  std::condition_variable opened_;
  bool open_ = false;
};

// Everything that a stream has read.
struct Sink {
  explicit Sink(Stream& stream) { EXPECT_OK(stream.read_start(bind<&Sink::on_read>(this))); }
  void on_read(Result<std::span<std::byte>> bytes) {
    if (bytes) {
      text += text_of(*bytes);
    } else {
      end += bytes.error().name();
    }
  }

  std::string text;
  std::string end;
};

// A queued write that owns its bytes.
struct Write {
  Write(Stream& stream, std::string data, Descriptor passed = no_descriptor);
  void on_done(Result<void> done) { result += outcome(done); }

  std::string text;
  Bytes bytes;
  WriteRequest request;
  std::string result;
};

// Accepts connections and holds them.
struct Server {
  Server(Loop& loop, const SocketAddress& address) : listener(loop) {
    EXPECT_OK(listener.bind(address));
    listen();
  }
  void listen() { EXPECT_OK(listener.listen(bind<&Server::on_connection>(this))); }
  void on_connection(Result<Connection> connection) {
    accepted.emplace_back(listener.loop()).adopt(connection.value());
  }
  void call(int count) {
    for (int made = 0; made < count; ++made) {
      EXPECT_OK(clients.emplace_back(listener.loop()).connect(*listener.local_address(), {}));
    }
  }

  Listener listener;
  std::deque<Stream> accepted;
  std::deque<Stream> clients;
};

struct StreamPair {
  explicit StreamPair(Loop& loop) : near(loop), far(loop) {}
  Stream near;
  Stream far;
};

class LoopFixture : public testing::TestWithParam<Target> {
 protected:
  void SetUp() override;
  void TearDown() override;

  [[nodiscard]] Loop& loop() { return simulation_ ? simulation_->loop() : *loop_; }
  // Always a real one.
  [[nodiscard]] std::unique_ptr<Loop> another_loop() const;

  // Gives a lambda the life of the test, so that a Callback can refer to it.
  template <class F>
  F& keep(F callable) {
    auto kept = std::make_shared<F>(std::move(callable));
    kept_.push_back(kept);
    return *kept;
  }
  Callback<> note(std::string entry);
  // Logs "LABEL OUTCOME in PHASE".
  Stream::Done note_outcome(std::string label);

  // Fails the test if that takes far longer than any machine needs.
  void run_until(const std::function<bool()>& condition);
  // Runs a coroutine, which may capture since it does not outlive this call.
  void run_task(const std::function<Task<>()>& body) { loop().run(body()); }
  // Without sleeping.
  void iterate(int iterations = 3);
  // Whether the loop stays asleep when it has been given nothing new to do.
  bool sleeps_soundly();

  std::unique_ptr<StreamPair> tcp_pair();
  // These two are of Unix sockets, or of TCP on a system that has none.
  std::unique_ptr<StreamPair> local_pair(StreamOptions options = {});
  SocketAddress local_address();
  // In a folder of the test's own.
  std::string path(std::string_view name);

  Log log;

 private:
  bool naps_soundly();

  std::unique_ptr<Loop> loop_;
  std::unique_ptr<Simulation> simulation_;
  std::vector<std::shared_ptr<void>> kept_;
  std::size_t descriptors_before_ = 0;
  std::string folder_;
};

}  // namespace gyre
