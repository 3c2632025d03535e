// Channels by descriptor.
#include "backend/channel_table.hpp"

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

bool ChannelTable::announce(Descriptor descriptor, Events events, List<Channel>& ready) {
  const Slot& slot = (*this)[descriptor];
  for (Channel* channel = slot.first; channel != nullptr; channel = channel->sibling) {
    if ((events & channel->wanted) == 0) continue;
    channel->ready |= events;
    if (!channel->linked()) ready.push_back(*channel);
  }
  return (events & slot.wanted()) != 0;
}

}  // namespace gyre
