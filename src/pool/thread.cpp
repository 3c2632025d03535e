// Threads, over the POSIX calls that every supported toolchain has.
#include "gyre/thread.hpp"

#include <pthread.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

#include "gyre/check.hpp"
#include "os/os.hpp"

namespace gyre {
namespace {

constexpr std::size_t max_name_size = 15;
// What PTHREAD_STACK_MIN is where it is largest.
constexpr std::size_t min_stack_size = std::size_t{128} << 10U;

struct Launch {
  ThreadOptions options;
  Callback<> body;
};

void* thread_main(void* argument) {
  const std::unique_ptr<Launch> launch(static_cast<Launch*>(argument));
  const ThreadOptions& options = launch->options;
  if (!options.name.empty()) os::name_this_thread(options.name.substr(0, max_name_size));
  if (options.background) os::lower_this_thread();
  launch->body();
  return nullptr;
}

}  // namespace

unsigned usable_cores() {
  static const unsigned cores = std::max(1U, os::count_cores());
  return cores;
}

Result<void> Thread::start(ThreadOptions options, Callback<> body) {
  GYRE_CHECK(!joinable_);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::max(options.stack_size, min_stack_size));
  auto* launch = new Launch{std::move(options), body};
  pthread_t thread{};
  int error = 0;
  auto create = [&] { error = pthread_create(&thread, &attributes, thread_main, launch); };
  os::shield_from_signals(create);
  pthread_attr_destroy(&attributes);

  if (error != 0) {
    delete launch;
    return std::unexpected(Error::from_errno(error, "pthread_create"));
  }
  id_ = std::bit_cast<std::uintptr_t>(thread);
  joinable_ = true;
  return {};
}

void Thread::join() {
  if (std::exchange(joinable_, false)) pthread_join(std::bit_cast<pthread_t>(id_), nullptr);
}

void Thread::detach() {
  if (std::exchange(joinable_, false)) pthread_detach(std::bit_cast<pthread_t>(id_));
}

}  // namespace gyre
