// Channels by descriptor.
#include "backend/channel_table.hpp"

#include <poll.h>

#include <utility>

namespace gyre {

Events ChannelTable::Slot::wanted() const {
  Events all = 0;
  for (const Channel* channel = first; channel != nullptr; channel = channel->sibling) {
    all |= channel->wanted;
  }
  return all;
}

void ChannelTable::add(Channel& channel) {
  GYRE_CHECK(channel.descriptor >= 0);
  const auto index = static_cast<std::size_t>(channel.descriptor);
  if (index >= slots_.size()) slots_.resize(index + 1);
  channel.sibling = std::exchange(slots_[index].first, &channel);
}

void ChannelTable::remove(Channel& channel) {
  Channel** link = &(*this)[channel.descriptor].first;
  while (*link != &channel) link = &(*link)->sibling;
  *link = std::exchange(channel.sibling, nullptr);
}

void ChannelTable::mark_changed(Descriptor descriptor) {
  if (!std::exchange((*this)[descriptor].changed, true)) changed_.push_back(descriptor);
}

bool ChannelTable::announce(Descriptor descriptor, unsigned poll_events, List<Channel>& ready) {
  Events events = 0;
  if ((poll_events & POLLIN) != 0) events |= readable;
  if ((poll_events & POLLOUT) != 0) events |= writable;
  if ((poll_events & (POLLHUP | POLLERR | POLLNVAL)) != 0) events = readable | writable | hung_up;

  const Slot& slot = (*this)[descriptor];
  for (Channel* channel = slot.first; channel != nullptr; channel = channel->sibling) {
    if ((events & channel->wanted) == 0) continue;
    channel->ready |= events;
    if (!channel->linked()) ready.push_back(*channel);
  }
  return (events & slot.wanted()) != 0;
}

unsigned to_poll_events(Events events) {
  return ((events & readable) != 0 ? POLLIN : 0U) | ((events & writable) != 0 ? POLLOUT : 0U);
}

}  // namespace gyre
