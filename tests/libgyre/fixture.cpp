// The fixture of the conformance suite, and the counter that stands in front of the allocator.
#include "fixture.hpp"

#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <random>

namespace {

thread_local std::size_t allocation_count = 0;

}  // namespace

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocation_count;
  return std::malloc(size);
}
void* operator new(std::size_t size) {
  void* memory = operator new(size, std::nothrow);
  GYRE_CHECK(memory != nullptr);
  return memory;
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

namespace gyre {

namespace {

namespace fs = std::filesystem;

Duration thread_cpu_time() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec * 1s + used.tv_nsec * 1ns;
}

}  // namespace

std::string noise(std::size_t size, unsigned seed) {
  std::string text;
  for (std::uint64_t state = seed; text.size() < size;) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    text.append(reinterpret_cast<const char*>(&state), sizeof state);
  }
  text.resize(size);
  return text;
}

SocketAddress loopback(std::uint16_t port) { return *SocketAddress::parse("127.0.0.1", port); }

std::size_t allocations() { return allocation_count; }

Write::Write(Stream& stream, std::string data, Descriptor passed)
    : text(std::move(data)), bytes(bytes_of(text)) {
  request.buffers = {&bytes, 1};
  request.done = bind<&Write::on_done>(this);
  request.descriptor = passed;
  stream.write(request);
}

void LoopFixture::SetUp() {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  descriptors_before_ = open_descriptors();
  if (GetParam().simulated) {
    simulation_ = simulate(GetParam()).value();
    return;
  }
  auto made = Loop::create({.backend = GetParam().backend});
  if (!made && GetParam().backend == BackendKind::io_uring) GTEST_SKIP() << made.error().message();
  ASSERT_OK(made);
  loop_ = std::move(*made);
}

void LoopFixture::TearDown() {
  kept_.clear();
  loop_.reset();
  simulation_.reset();
  if (!folder_.empty()) fs::remove_all(folder_);
  // libkqueue closes descriptors of its own when it sees fit.
  if (GetParam().backend == BackendKind::kqueue) return;
  EXPECT_EQ(open_descriptors(), descriptors_before_);
}

std::unique_ptr<Loop> LoopFixture::another_loop() const {
  return Loop::create({.backend = GetParam().backend}).value();
}

Callback<> LoopFixture::note(std::string entry) {
  return keep([this, entry = std::move(entry)] { log.push_back(entry); });
}

Stream::Done LoopFixture::note_outcome(std::string label) {
  return keep([this, label = std::move(label)](Result<void> result) {
    log.push_back(label + " " + outcome(result) + " in " + phase_name(loop().phase()));
  });
}

void LoopFixture::run_until(const std::function<bool()>& condition) {
  const Instant deadline = loop().now() + 30s;
  while (!condition()) {
    ASSERT_LT(loop().now(), deadline) << "the condition never came true";
    loop().run_once(deadline - loop().now());
  }
}

void LoopFixture::iterate(int iterations) {
  for (int done = 0; done < iterations; ++done) loop().run_once(0s);
}

// Windows counts a thread's time in ticks of 10 ms or more, and one may fall in a sound sleep. A
// loop that spins fails every try.
bool LoopFixture::sleeps_soundly() {
  constexpr int tries = 5;
  for (int tried = 0; tried < tries; ++tried) {
    if (naps_soundly()) return true;
  }
  return false;
}

bool LoopFixture::naps_soundly() {
  struct Meter final : LoopObserver {
    void before_sleep(Duration /*limit*/) override { cpu_at_sleep = thread_cpu_time(); }
    void after_sleep(Duration /*slept*/) override {
      cpu_asleep += thread_cpu_time() - cpu_at_sleep;
    }
    Duration cpu_at_sleep{};
    Duration cpu_asleep{};
  } meter;

  iterate();
  Timer timer(loop(), {});
  timer.start(30ms);
  const std::uint64_t first = loop().iteration();
  loop().add_observer(meter);
  run_until([&] { return !timer.active(); });
  loop().remove_observer(meter);
  return loop().iteration() - first < 10 && meter.cpu_asleep < 10ms;
}

std::unique_ptr<StreamPair> LoopFixture::tcp_pair() {
  auto pair = std::make_unique<StreamPair>(loop());
  Listener listener(loop());
  auto accept = [&](Result<Connection> connection) { pair->far.adopt(connection.value()); };
  EXPECT_OK(listener.bind(loopback()));
  EXPECT_OK(listener.listen(accept));
  EXPECT_OK(pair->near.connect(listener.local_address().value(), {}));
  run_until([&] { return !pair->near.connecting() && pair->far.descriptor() != no_descriptor; });
  return pair;
}

std::string LoopFixture::path(std::string_view name) {
  if (folder_.empty()) {
    folder_ =
        (fs::temp_directory_path() / "gyre-").string() + std::to_string(std::random_device()());
    GYRE_CHECK(fs::create_directory(folder_));
  }
  return folder_ + "/" + std::string(name);
}

}  // namespace gyre
