// Which of a simulated loop's channels are ready, and in what order they are told.
#include <algorithm>
#include <tuple>

#include "sim/network.hpp"

namespace gyre::sim {

MemoryNetwork::Entry& MemoryNetwork::entry(Descriptor descriptor) {
  Entry& found = entries_[descriptor];
  if (found.number == 0) found.number = ++numbered_;
  return found;
}

StreamEnd* MemoryNetwork::stream_of(Descriptor descriptor) const {
  const auto found = entries_.find(descriptor);
  return found != entries_.end() ? found->second.stream.get() : nullptr;
}

void MemoryNetwork::add(Channel& channel) {
  Entry& added = entry(channel.descriptor);
  added.channels.push_back(&channel);
  added.kind = channel.kind;
  if (channel.kind == DescriptorKind::unknown) {  // A Watcher's, such as a resolver's socket.
    added.kind = classify(channel.descriptor);
    added.sends_outside = added.kind == DescriptorKind::udp || added.kind == DescriptorKind::tcp;
    if (added.sends_outside && !added.made_here) course_.observer().on_outside(outside_socket);
  }
  if (!added.stream) real_.add(channel);
}

void MemoryNetwork::remove(Channel& channel) {
  Entry& removed = entry(channel.descriptor);
  if (!removed.stream) real_.remove(channel);
  std::erase(removed.channels, &channel);
  if (removed.channels.empty() && !removed.made_here && !removed.listens) {
    entries_.erase(channel.descriptor);
  }
}

void MemoryNetwork::update(Channel& channel) {
  if (stream_of(channel.descriptor) == nullptr) real_.update(channel);
}

void MemoryNetwork::move_to_memory(Entry& socket, std::unique_ptr<StreamEnd> stream) {
  for (Channel* channel : socket.channels) real_.remove(*channel);
  socket.stream = std::move(stream);
}

Instant MemoryNetwork::Entry::next_arrival() const {
  if (stream) return stream->next_arrival();
  if (!callers.empty()) return callers.front()->opens();
  return letters.empty() ? never : letters.front().arrives;
}

void MemoryNetwork::collect(List<Channel>& ready) {
  struct Find {
    Instant since;
    std::uint64_t number;
    Channel* channel;
  };
  std::vector<Find> finds;
  const Instant now = course_.now();
  for (const auto& [descriptor, socket] : entries_) {
    const Instant arrival = socket.next_arrival();
    const Events events = socket.stream    ? socket.stream->events(now)
                          : arrival <= now ? readable
                                           : 0;
    for (Channel* channel : socket.channels) {
      if ((channel->wanted & events) == 0) continue;
      channel->ready |= events;
      if (!channel->linked()) finds.push_back({std::min(arrival, now), socket.number, channel});
    }
  }

  std::ranges::stable_sort(finds, {},
                           [](Find find) { return std::tuple(find.since, find.number); });
  if (const auto amount = finds.size() > 1 ? course_.vary(Variation::reorder) : std::nullopt) {
    const auto first =
        finds.begin() + 1 + static_cast<std::ptrdiff_t>(*amount % (finds.size() - 1));
    std::rotate(finds.begin(), first, first + 1);
  }
  for (const Find& find : finds) ready.push_back(*find.channel);
}

Instant MemoryNetwork::next_event() const {
  const Instant now = course_.now();
  Instant first = never;
  for (const auto& [descriptor, socket] : entries_) {
    const Instant next = socket.stream ? socket.stream->next_change(now) : socket.next_arrival();
    if (next > now) first = std::min(first, next);
  }
  return first;
}

// An idle connection in a pool is unreferenced, and does not count.
bool MemoryNetwork::awaits_outside() const {
  return std::ranges::any_of(entries_, [](const auto& pair) {
    const Entry& socket = pair.second;
    if (socket.stream || socket.listens || socket.kind == DescriptorKind::unknown) return false;
    if (socket.kind == DescriptorKind::udp && !socket.sends_outside) return false;
    return std::ranges::any_of(socket.channels, [](const Channel* channel) {
      return channel->wanted != 0 && channel->owner.holds_loop();
    });
  });
}

void MemoryNetwork::count_company(int change) {
  company_ += change;
  had_company_ = had_company_ || company_ > 0;
}

}  // namespace gyre::sim
