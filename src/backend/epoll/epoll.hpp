// The epoll back end. It is level-triggered and applies changes of interest just before it polls,
// so a connection that only reads and replies costs no epoll_ctl.
#pragma once

#include <poll.h>
#include <sys/epoll.h>

#include <array>

#include "backend/channel_table.hpp"
#include "os/posix/posix.hpp"
#include "os/posix/system.hpp"

namespace gyre {

// As poll(2), epoll and io_uring all spell them.
constexpr unsigned to_poll_events(Events events) {
  return ((events & readable) != 0 ? EPOLLIN : 0U) | ((events & writable) != 0 ? EPOLLOUT : 0U);
}

constexpr Events from_poll_events(unsigned events) {
  if ((events & (POLLHUP | POLLERR | POLLNVAL)) != 0) return readable | writable | hung_up;
  return ((events & POLLIN) != 0 ? readable : 0) | ((events & POLLOUT) != 0 ? writable : 0);
}

class EpollBackend final : public SystemBackend {
 public:
  static Result<std::unique_ptr<EpollBackend>> create();
  EpollBackend(OwnedDescriptor epoll, OwnedDescriptor bell)
      : epoll_(std::move(epoll)), bell_(std::move(bell)) {}

  [[nodiscard]] const char* name() const override { return "epoll"; }
  void add(Channel& channel) override { table_.add(channel); }
  void remove(Channel& channel) override;
  void update(Channel& channel) override { table_.mark_changed(channel.descriptor); }
  void poll(Duration limit, List<Channel>& ready) override;
  void wake() noexcept override;

  // For a back end that nests this one, and learns by itself when descriptor() is readable.
  [[nodiscard]] Descriptor descriptor() const { return epoll_.get(); }
  [[nodiscard]] bool has_changes() const { return table_.has_changes(); }
  // Always asks the kernel. False if it had nothing.
  bool collect(Duration limit, List<Channel>& ready);

 private:
  using Slot = ChannelTable::Slot;

  bool arm(Descriptor descriptor, Slot& slot, Events events);
  void record(Slot& slot, Events armed);
  [[nodiscard]] bool may_skip() const;
  int wait(Duration limit);

  OwnedDescriptor epoll_;
  OwnedDescriptor bell_;  // An eventfd, watched by edge so that it never needs reading.
  ChannelTable table_;
  std::size_t armed_ = 0;
  std::size_t unhurried_ = 0;
  Instant quiet_until_;
  bool precise_ = true;                   // The kernel has epoll_pwait2.
  std::array<epoll_event, 1024> events_;  // The kernel rotates the rest to the next poll.
};

}  // namespace gyre
