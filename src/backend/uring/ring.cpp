// The io_uring back end. It keeps a one-shot poll request armed for each descriptor, and renews the
// ones that fired in the same system call that waits for more. The ring never holds a buffer or
// takes a byte, so there is nothing to lose when a request is cancelled.
#include <liburing.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "backend/epoll/epoll.hpp"
#include "backend/makers.hpp"

namespace gyre {
namespace {

using namespace std::chrono_literals;

constexpr unsigned submission_entries = 256;
constexpr unsigned completion_entries = 4096;
constexpr unsigned max_completions_per_poll = 1024;
constexpr unsigned handful = 16;

// A request's tag is its descriptor and that slot's generation, or one of these.
constexpr std::uint64_t ignored_tag = ~std::uint64_t{0};
constexpr std::uint64_t epoll_tag = ignored_tag - 1;
constexpr std::uint64_t bell_tag = ignored_tag - 2;

class UringBackend final : public SystemBackend {
 public:
  UringBackend(const io_uring& ring, std::unique_ptr<EpollBackend> epoll, OwnedDescriptor bell)
      : ring_(ring), epoll_(std::move(epoll)), bell_(std::move(bell)) {}
  ~UringBackend() override { io_uring_queue_exit(&ring_); }

  [[nodiscard]] const char* name() const override { return "io_uring"; }

  void add(Channel& channel) override {
    if (channel.holds_address) {
      epoll_->add(channel);
    } else {
      table_.add(channel);
    }
  }

  void remove(Channel& channel) override {
    if (channel.holds_address) {
      epoll_->remove(channel);
      return;
    }
    table_.remove(channel);
    Slot& slot = table_[channel.descriptor];
    // A request holds its file open, so it must be gone before the descriptor is closed.
    if (slot.armed != 0) {
      disarm(channel.descriptor, slot);
      enter({});
    }
    if (slot.first != nullptr) table_.mark_changed(channel.descriptor);
  }

  void update(Channel& channel) override {
    if (channel.holds_address) {
      epoll_->update(channel);
    } else {
      table_.mark_changed(channel.descriptor);
    }
  }

  void poll(Duration limit, List<Channel>& ready) override {
    if (epoll_->has_changes()) epoll_->poll({}, ready);
    renew_requests();
    if (!ready.empty() || io_uring_cq_ready(&ring_) > 0) limit = {};
    if (limit > Duration::zero() || io_uring_sq_ready(&ring_) > 0 || kernel_has_news()) {
      enter(limit);
    }

    io_uring_cqe* completion = nullptr;
    unsigned head = 0;
    unsigned count = 0;
    io_uring_for_each_cqe(&ring_, head, completion) {
      handle(*completion, ready);
      if (++count == max_completions_per_poll) break;
    }
    io_uring_cq_advance(&ring_, count);
  }

  void wake() noexcept override { eventfd_write(bell_.get(), 1); }

 private:
  using Slot = ChannelTable::Slot;

  static std::uint64_t tag_of(Descriptor descriptor, const Slot& slot) {
    return std::uint64_t{slot.generation} << 32U | static_cast<std::uint32_t>(descriptor);
  }

  // Completions are posted only while this thread is in the kernel, which raises a flag to ask for
  // that. So a poll with nothing to find needs no system call.
  [[nodiscard]] bool kernel_has_news() const {
    return (IO_URING_READ_ONCE(*ring_.sq.kflags) & (IORING_SQ_TASKRUN | IORING_SQ_CQ_OVERFLOW)) !=
           0;
  }

  void renew_requests() {
    // Each write to an eventfd is announced to a multishot poll, so it never needs reading.
    if (!std::exchange(bell_armed_, true)) request_poll(bell_.get(), POLLIN, bell_tag, true);
    if (!std::exchange(epoll_armed_, true)) request_poll(epoll_->descriptor(), POLLIN, epoll_tag);
    table_.apply_changes([this](Descriptor descriptor, Slot& slot) {
      const Events wanted = slot.wanted();
      if (wanted == slot.armed) return;
      if (slot.armed != 0) disarm(descriptor, slot);
      slot.armed = wanted;
      if (wanted == 0) return;
      request_poll(descriptor, to_poll_events(wanted), tag_of(descriptor, slot), slot.by_edge);
    });
  }

  void request_poll(Descriptor descriptor, unsigned events, std::uint64_t tag, bool lasts = false) {
    io_uring_sqe& request = next_request();
    (lasts ? io_uring_prep_poll_multishot : io_uring_prep_poll_add)(&request, descriptor, events);
    io_uring_sqe_set_data64(&request, tag);
  }

  // The poll may have fired already. Either way its completion now bears a past generation.
  void disarm(Descriptor descriptor, Slot& slot) {
    io_uring_sqe& request = next_request();
    io_uring_prep_poll_remove(&request, tag_of(descriptor, slot));
    io_uring_sqe_set_data64(&request, ignored_tag);
    request.flags |= IOSQE_CQE_SKIP_SUCCESS;
    ++slot.generation;
    slot.armed = 0;
  }

  io_uring_sqe& next_request() {
    while (io_uring_sq_space_left(&ring_) == 0) enter({});
    return *io_uring_get_sqe(&ring_);
  }

  // Submits what is queued, has the kernel post what is complete, and waits up to `limit` for that.
  void enter(Duration limit) {
    __kernel_timespec span{.tv_sec = limit / 1s, .tv_nsec = (limit % 1s).count()};
    io_uring_cqe* first = nullptr;
    unsigned posted = io_uring_cq_ready(&ring_);
    const int result = limit == Duration::zero()
                           ? io_uring_submit_and_get_events(&ring_)
                           : io_uring_submit_and_wait_timeout(
                                 &ring_, &first, 1, limit == forever ? nullptr : &span, nullptr);
    // After the last two, what was not submitted stays queued for the next time.
    GYRE_CHECK(result >= 0 || result == -ETIME || result == -EINTR || result == -EBUSY ||
               result == -EAGAIN);
    // Since Linux 6.13 one call posts only a handful, and raises no flag for those it leaves.
    while (io_uring_cq_ready(&ring_) - posted >= handful) {
      posted = io_uring_cq_ready(&ring_);
      io_uring_get_events(&ring_);
    }
  }

  void handle(const io_uring_cqe& completion, List<Channel>& ready) {
    switch (completion.user_data) {
      case ignored_tag: return;
      case bell_tag: bell_armed_ = (completion.flags & IORING_CQE_F_MORE) != 0; return;
      case epoll_tag:
        epoll_armed_ = false;
        epoll_->collect({}, ready);
        return;
      default: break;
    }
    const auto descriptor = static_cast<Descriptor>(completion.user_data & UINT32_MAX);
    Slot& slot = table_[descriptor];
    if (completion.user_data != tag_of(descriptor, slot)) return;
    // If the request failed, the read or write will tell the cause.
    const unsigned events = completion.res >= 0 ? completion.res : POLLIN | POLLOUT;
    const bool useful = table_.announce(descriptor, from_poll_events(events), ready);

    // The ring reports POLLRDHUP unasked. Waiting to write to a peer that has ended its own
    // direction, a one-shot request would fire at once, every time. A multishot one waits for an
    // edge, and is kept until it brings what was wanted.
    if ((completion.flags & IORING_CQE_F_MORE) != 0) {
      if (!useful) return;
      disarm(descriptor, slot);
    }
    slot.armed = 0;
    slot.by_edge = !useful;
    table_.mark_changed(descriptor);
  }

  io_uring ring_;
  ChannelTable table_;
  // Watches the sockets that hold an address. A ring is torn down only some time after its process
  // has ended, and a request on it would keep the port bound until then.
  std::unique_ptr<EpollBackend> epoll_;
  OwnedDescriptor bell_;
  bool epoll_armed_ = false;
  bool bell_armed_ = false;
};

}  // namespace

Result<std::unique_ptr<Backend>> make_uring_backend() {
  auto epoll = EpollBackend::create();
  if (!epoll) return std::unexpected(epoll.error());
  OwnedDescriptor bell(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (!bell) return fail_errno("eventfd");

  // A kernel that takes these flags also has every feature and request that is used here.
  io_uring_params parameters{.cq_entries = completion_entries,
                             .flags = IORING_SETUP_CQSIZE | IORING_SETUP_SUBMIT_ALL |
                                      IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN |
                                      IORING_SETUP_TASKRUN_FLAG};
  io_uring ring{};
  if (const int error = io_uring_queue_init_params(submission_entries, &ring, &parameters)) {
    return std::unexpected(Error::from_errno(-error, "io_uring_setup"));
  }
  auto backend = std::make_unique<UringBackend>(ring, std::move(*epoll), std::move(bell));
  // A seccomp filter may allow the one call and not the other.
  if (const int error = io_uring_get_events(&ring); error < 0) {
    return std::unexpected(Error::from_errno(-error, "io_uring_enter"));
  }
  return backend;
}

}  // namespace gyre
