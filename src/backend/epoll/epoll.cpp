// The epoll back end.
#include "backend/epoll/epoll.hpp"

#include <linux/time_types.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>

#include <algorithm>
#include <climits>

#include "backend/makers.hpp"

namespace gyre {
namespace {

using namespace std::chrono_literals;

// How long a loop that never sleeps may trust a poll that found nothing.
constexpr Duration quiet_span = 20us;

}  // namespace

Result<std::unique_ptr<Backend>> make_epoll_backend() { return EpollBackend::create(); }

Result<std::unique_ptr<EpollBackend>> EpollBackend::create() {
  OwnedDescriptor epoll(epoll_create1(EPOLL_CLOEXEC));
  if (!epoll) return fail_errno("epoll_create1");
  OwnedDescriptor bell(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (!bell) return fail_errno("eventfd");
  epoll_event event{.events = EPOLLIN | EPOLLET, .data = {.fd = no_descriptor}};
  if (epoll_ctl(epoll.get(), EPOLL_CTL_ADD, bell.get(), &event) != 0) {
    return fail_errno("epoll_ctl");
  }
  return std::make_unique<EpollBackend>(std::move(epoll), std::move(bell));
}

void EpollBackend::remove(Channel& channel) {
  table_.remove(channel);
  Slot& slot = table_[channel.descriptor];
  // Now, not at the next poll: once the number is closed it cannot be named, and a copy of it in
  // another process would keep the events coming.
  arm(channel.descriptor, slot, 0);
  if (slot.first != nullptr) table_.mark_changed(channel.descriptor);
}

void EpollBackend::poll(Duration limit, List<Channel>& ready) {
  if (network_was_used()) quiet_until_ = {};
  if (table_.has_changes()) {
    quiet_until_ = {};
    table_.apply_changes([&](Descriptor descriptor, Slot& slot) {
      if (arm(descriptor, slot, slot.wanted())) return;
      // A regular file never blocks. For any other refusal, the read or write will tell the cause.
      table_.announce(descriptor, readable | writable, ready);
      table_.mark_changed(descriptor);
      limit = {};
    });
  }

  const bool glance = limit == Duration::zero();
  if (glance && may_skip()) return;
  const bool found = collect(limit, ready);
  quiet_until_ = glance && !found ? now() + quiet_span : Instant{};
}

bool EpollBackend::collect(Duration limit, List<Channel>& ready) {
  const int count = wait(limit);
  for (const epoll_event& event : std::span(events_).first(static_cast<std::size_t>(count))) {
    if (event.data.fd == no_descriptor) continue;
    table_.announce(event.data.fd, from_poll_events(event.events), ready);
  }
  return count > 0;
}

void EpollBackend::wake() noexcept { eventfd_write(bell_.get(), 1); }

// A descriptor that wants nothing leaves the set, where a hang-up would be reported for ever.
bool EpollBackend::arm(Descriptor descriptor, Slot& slot, Events events) {
  if (events == slot.armed) return true;
  epoll_event event{.events = to_poll_events(events), .data = {.fd = descriptor}};
  const int change = slot.armed == 0 ? EPOLL_CTL_ADD : events == 0 ? EPOLL_CTL_DEL : EPOLL_CTL_MOD;
  const bool accepted = epoll_ctl(epoll_.get(), change, descriptor, &event) == 0;
  record(slot, accepted ? events : 0);
  return accepted;
}

void EpollBackend::record(Slot& slot, Events armed) {
  armed_ -= slot.armed != 0 ? 1 : 0;
  unhurried_ -= slot.unhurried ? 1 : 0;
  slot.armed = armed;
  slot.unhurried = armed != 0 && (slot.first->kind == DescriptorKind::tcp ||
                                  slot.first->kind == DescriptorKind::udp);
  armed_ += slot.armed != 0 ? 1 : 0;
  unhurried_ += slot.unhurried ? 1 : 0;
}

// A poll that will not sleep is skipped only where no program could tell. With nothing armed there
// is nothing to find. An IP socket is "unhurried": unless this thread has used a socket since the
// last poll, its news comes from outside and could as well have come a moment later. That is not so
// of a pipe or of inotify, which a plain file call in the last callback may have made ready.
bool EpollBackend::may_skip() const {
  if (armed_ == 0) return true;
  return armed_ == unhurried_ && quiet_until_ != Instant{} && now() < quiet_until_;
}

// Interrupted by a signal, it finds nothing; the loop works out how much of the limit is left.
int EpollBackend::wait(Duration limit) {
  const int room = static_cast<int>(events_.size());
  if (precise_ && limit != Duration::zero() && limit != forever) {
    const __kernel_timespec span{.tv_sec = limit / 1s, .tv_nsec = (limit % 1s).count()};
    const long count =
        syscall(SYS_epoll_pwait2, epoll_.get(), events_.data(), room, &span, nullptr, 0);
    if (count >= 0) return static_cast<int>(count);
    if (errno == EINTR) return 0;
    precise_ = false;  // Linux before 5.11, or a seccomp filter of that age.
  }

  const auto rounded_up =
      std::chrono::ceil<std::chrono::milliseconds>(std::min<Duration>(limit, INT_MAX * 1ms));
  const int count = epoll_wait(epoll_.get(), events_.data(), room,
                               limit == forever ? -1 : static_cast<int>(rounded_up.count()));
  GYRE_CHECK(count >= 0 || errno == EINTR);
  return std::max(count, 0);
}

}  // namespace gyre
