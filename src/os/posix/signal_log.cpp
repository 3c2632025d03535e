// The signal handler and the log that it writes. All that it touches is lock-free and never freed.
#include "loop/signal_log.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <thread>

#include "loop/inbox.hpp"

namespace gyre {

struct SignalSubscription {
  std::atomic<Inbox*> inbox = nullptr;  // Null while it is free for reuse.
  std::atomic<unsigned> visitors = 0;
  SignalSubscription* next = nullptr;
};

namespace {

// An entry is its position times this, plus the signal's number. Positions count from 1.
constexpr std::uint64_t stride = 256;
static_assert(NSIG <= stride);

std::array<std::atomic<std::uint64_t>, 1024> entries;
std::atomic<std::uint64_t> log_end = 1;
std::array<std::atomic<std::uint64_t>, NSIG> latest;  // Each signal's last position.
std::atomic<SignalSubscription*> subscriptions = nullptr;

struct Disposition {
  unsigned watches = 0;
  struct sigaction original{};
};

std::mutex setup_mutex;  // For what follows, and for subscribing.
std::array<Disposition, NSIG> dispositions;

void on_signal(int number) {
  const int saved = errno;
  const std::uint64_t position = log_end++;
  latest[number] = position;
  entries[position % entries.size()] = position * stride + static_cast<unsigned>(number);
  for (SignalSubscription* each = subscriptions; each != nullptr; each = each->next) {
    ++each->visitors;
    if (Inbox* inbox = each->inbox) inbox->notify(Inbox::signals);
    --each->visitors;
  }
  errno = saved;
}

SignalSubscription* subscribe(Inbox& inbox) {
  SignalSubscription* found = subscriptions;
  while (found != nullptr && found->inbox != nullptr) found = found->next;
  if (found == nullptr) {
    found = new SignalSubscription{.next = subscriptions};
    subscriptions = found;
  }
  found->inbox = &inbox;
  return found;
}

}  // namespace

SignalReader::~SignalReader() { GYRE_CHECK(watches_ == 0); }

Result<std::uint64_t> SignalReader::watch(int number) {
  if (number <= 0 || number >= NSIG) return fail(Errc::einval, "sigaction");
  Result<void> installed;
  std::uint64_t position = 0;
  {
    const std::lock_guard lock(setup_mutex);
    if (watches_++ == 0) subscription_ = subscribe(inbox_);
    position = log_end;
    if (watches_ == 1) next_ = position;

    Disposition& disposition = dispositions[number];
    if (disposition.watches++ == 0) {
      struct sigaction action{};
      action.sa_handler = on_signal;
      action.sa_flags = SA_RESTART;
      sigfillset(&action.sa_mask);
      if (sigaction(number, &action, &disposition.original) != 0) {
        installed = fail_errno("sigaction");
      }
    }
  }
  if (!installed) {
    unwatch(number);
    return std::unexpected(installed.error());
  }

  // The process may have inherited a mask that blocks it on every thread.
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, number);
  pthread_sigmask(SIG_UNBLOCK, &wanted, nullptr);
  return position;
}

void SignalReader::unwatch(int number) {
  const std::lock_guard lock(setup_mutex);
  Disposition& disposition = dispositions[number];
  if (--disposition.watches == 0) sigaction(number, &disposition.original, nullptr);
  if (--watches_ > 0) return;
  subscription_->inbox = nullptr;
  while (subscription_->visitors != 0) std::this_thread::yield();
}

void SignalReader::begin_batch() { batch_end_ = log_end; }

bool SignalReader::advance() {
  for (; next_ < batch_end_; ++next_) {
    const std::uint64_t entry = entries[next_ % entries.size()];
    // Its handler is still running, and will notify again.
    if (entry / stride < next_) return false;
    if (entry / stride == next_) {
      current_ = {next_++, static_cast<int>(entry % stride)};
      return true;
    }
    if (recover_overwritten()) return true;
  }
  return false;
}

// Past the log's size, repeats of a signal merge, as they do in the kernel. Its last is never lost.
bool SignalReader::recover_overwritten() {
  for (int number = 1; number < NSIG; ++number) {
    if (latest[number] != next_) continue;
    current_ = {next_++, number};
    return true;
  }
  return false;
}

}  // namespace gyre
