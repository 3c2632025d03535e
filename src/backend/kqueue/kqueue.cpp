// The kqueue back end, for macOS and FreeBSD. Like epoll's, it is level-triggered and applies
// changes of interest just before it polls.
#include <fcntl.h>
#include <sys/event.h>

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>

#include "backend/channel_table.hpp"
#include "backend/makers.hpp"
#include "os/posix/host.hpp"
#include "os/posix/network.hpp"
#include "os/posix/posix.hpp"
#include "os/posix/system.hpp"

namespace gyre {
namespace {

using namespace std::chrono_literals;

// macOS refuses a time-out of over 100,000,000 seconds. A wait may end early.
constexpr Duration longest_wait = 24h;

bool change_filter(Descriptor queue, Descriptor descriptor, Events direction, bool wanted) {
  struct kevent change{};
  EV_SET(&change, descriptor, direction == readable ? EVFILT_READ : EVFILT_WRITE,
         wanted ? EV_ADD : EV_DELETE, 0, 0, nullptr);
  return kevent(queue, &change, 1, nullptr, 0, nullptr) == 0;
}

// An event carries its socket's error, and libkqueue takes that out of the socket to put it there.
// So it is kept here for the next call, on every system.
class KqueueNetwork final : public SystemNetwork {
 public:
  void keep_failure(Descriptor socket, int number) {
    std::ignore = SystemNetwork::connect_result(socket);  // Or the system would report it again.
    failures_[socket] = number;
  }

  void forget_failure(Descriptor socket) { failures_.erase(socket); }

  Result<void> connect_result(Descriptor socket) override {
    if (const auto failure = take_failure(socket, "connect")) return std::unexpected(*failure);
    return SystemNetwork::connect_result(socket);
  }

  // What arrived before a reset comes first.
  Result<std::size_t> read(const Channel& stream, std::span<std::byte> into,
                           std::vector<Descriptor>* received) override {
    const auto size = SystemNetwork::read(stream, into, received);
    if (size && *size > 0) return size;
    const auto failure = take_failure(stream.descriptor, "read");
    return failure ? std::unexpected(*failure) : size;
  }

  Result<Datagram> receive(Descriptor socket, std::span<std::byte> into) override {
    if (const auto failure = take_failure(socket, "recvmsg")) return std::unexpected(*failure);
    return SystemNetwork::receive(socket, into);
  }

 private:
  std::optional<Error> take_failure(Descriptor socket, const char* syscall) {
    const auto kept = failures_.extract(socket);
    return kept ? std::optional(Error::from_errno(kept.mapped(), syscall)) : std::nullopt;
  }

  std::unordered_map<Descriptor, int> failures_;
};

class KqueueBackend final : public SystemBackend {
 public:
  KqueueBackend(OwnedDescriptor queue, OwnedDescriptor bell, OwnedDescriptor rope)
      : queue_(std::move(queue)), bell_(std::move(bell)), rope_(std::move(rope)) {}

  [[nodiscard]] const char* name() const override { return "kqueue"; }
  [[nodiscard]] Network& network() override { return network_; }
  void add(Channel& channel) override { table_.add(channel); }
  void update(Channel& channel) override { table_.mark_changed(channel.descriptor); }

  void remove(Channel& channel) override {
    table_.remove(channel);
    network_.forget_failure(channel.descriptor);
    Slot& slot = table_[channel.descriptor];
    arm(channel.descriptor, slot, 0);
    if (slot.first != nullptr) table_.mark_changed(channel.descriptor);
  }

  void poll(Duration limit, List<Channel>& ready) override {
    table_.apply_changes([&](Descriptor descriptor, Slot& slot) {
      const Events wanted = slot.wanted();
      // kqueue takes a regular file, but is silent at its end. For any other refusal, the read or
      // write will tell the cause.
      const bool is_file = wanted != 0 && slot.first->kind == DescriptorKind::file;
      if (!is_file && arm(descriptor, slot, wanted)) return;
      table_.announce(descriptor, readable | writable, ready);
      table_.mark_changed(descriptor);
      limit = {};
    });
    for (const struct kevent& event : wait(limit)) announce(event, ready);
  }

  // A pipe, because POSIX lets a signal handler call write() and says nothing of kevent().
  void wake() noexcept override { std::ignore = write(rope_.get(), "", 1); }

 private:
  using Slot = ChannelTable::Slot;

  // Each direction is a filter of its own.
  bool arm(Descriptor descriptor, Slot& slot, Events events) {
    for (const Events direction : {readable, writable}) {
      if (((slot.armed ^ events) & direction) == 0) continue;
      const bool wanted = (events & direction) != 0;
      if (change_filter(queue_.get(), descriptor, direction, wanted) || !wanted) {
        slot.armed ^= direction;
      }
    }
    return slot.armed == events;
  }

  std::span<const struct kevent> wait(Duration limit) {
    limit = std::min(limit, longest_wait);
    const timespec span{.tv_sec = limit / 1s, .tv_nsec = (limit % 1s).count()};
    const int count =
        kevent(queue_.get(), nullptr, 0, events_.data(), static_cast<int>(events_.size()), &span);
    GYRE_CHECK(count >= 0 || errno == EINTR);
    return {events_.data(), static_cast<std::size_t>(std::max(count, 0))};
  }

  bool is_socket(Descriptor descriptor) {
    const Channel* channel = table_[descriptor].first;
    return channel != nullptr &&
           (channel->kind == DescriptorKind::tcp || channel->kind == DescriptorKind::udp);
  }

  void announce(const struct kevent& event, List<Channel>& ready) {
    const auto descriptor = static_cast<Descriptor>(event.ident);
    if (descriptor == bell_.get()) {
      std::array<char, 256> rings{};
      std::ignore = read(descriptor, rings.data(), rings.size());
      return;
    }
    // EV_EOF concerns one direction, and may come with bytes still to be read.
    const Events direction = event.filter == EVFILT_READ ? readable : writable;
    const bool ended = (event.flags & (EV_EOF | EV_ERROR)) != 0;
    if (ended && event.fflags != 0 && is_socket(descriptor)) {
      network_.keep_failure(descriptor, static_cast<int>(event.fflags));
    }
    table_.announce(descriptor, ended ? direction | hung_up : direction, ready);
  }

  KqueueNetwork network_;
  OwnedDescriptor queue_;
  OwnedDescriptor bell_;  // The two ends of a pipe.
  OwnedDescriptor rope_;
  ChannelTable table_;
  std::array<struct kevent, 1024> events_;
};

}  // namespace

Result<std::unique_ptr<Backend>> make_kqueue_backend() {
  OwnedDescriptor queue(kqueue());  // No child inherits one.
  if (!queue) return fail_errno("kqueue");
  os::DescriptorPair ends{};
  if (!os::open_pipe(ends)) return fail_errno("pipe");
  OwnedDescriptor bell(ends[0]);
  OwnedDescriptor rope(ends[1]);
  for (const Descriptor end : ends) fcntl(end, F_SETFL, O_NONBLOCK);
  if (!change_filter(queue.get(), bell.get(), readable, true)) return fail_errno("kevent");
  return std::make_unique<KqueueBackend>(std::move(queue), std::move(bell), std::move(rope));
}

}  // namespace gyre
