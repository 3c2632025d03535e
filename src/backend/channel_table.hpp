// Channels by descriptor, with the changes of interest that the kernel has yet to hear of.
#pragma once

#include <vector>

#include "gyre/descriptor.hpp"

namespace gyre {

class ChannelTable {
 public:
  struct Slot {
    Channel* first = nullptr;
    std::uint32_t generation = 0;  // Tells a kernel's late answer from the current one.
    Events armed = 0;              // What the kernel is watching for.
    bool changed = false;
    bool unhurried = false;  // As armed; see EpollBackend::may_skip().
    bool by_edge = false;    // See UringBackend::handle().

    [[nodiscard]] Events wanted() const;
  };

  Slot& operator[](Descriptor descriptor) { return slots_[static_cast<std::size_t>(descriptor)]; }

  void add(Channel& channel);
  void remove(Channel& channel);
  void mark_changed(Descriptor descriptor);
  [[nodiscard]] bool has_changes() const { return !changed_.empty(); }

  // Calls `apply(descriptor, slot)` for each one marked, in that order. It may mark them again.
  template <class Apply>
  void apply_changes(Apply apply) {
    applying_.swap(changed_);
    for (const Descriptor descriptor : applying_) {
      Slot& slot = (*this)[descriptor];
      slot.changed = false;
      apply(descriptor, slot);
    }
    applying_.clear();
  }

  // Lists the descriptor's channels that want any of the events. False if none does.
  bool announce(Descriptor descriptor, Events events, List<Channel>& ready);

 private:
  std::vector<Slot> slots_;
  std::vector<Descriptor> changed_;
  std::vector<Descriptor> applying_;
};

}  // namespace gyre
