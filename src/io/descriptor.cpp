// How handles tell the back end what they are waiting for.
#include "gyre/descriptor.hpp"

#include <utility>

#include "loop/core.hpp"

namespace gyre {

void IoHandle::attach(Descriptor descriptor, DescriptorKind kind) {
  GYRE_CHECK(channel_.descriptor == no_descriptor);
  channel_.descriptor = descriptor;
  channel_.kind = kind;
  channel_.holds_address = kind == DescriptorKind::udp;
  core().backend().add(channel_);
}

void IoHandle::want(Events events, bool wanted) {
  const auto all =
      static_cast<Events>(wanted ? channel_.wanted | events : channel_.wanted & ~events);
  if (all == channel_.wanted || channel_.descriptor == no_descriptor) return;
  channel_.wanted = all;
  core().backend().update(channel_);
}

Descriptor IoHandle::detach() {
  if (channel_.descriptor == no_descriptor) return no_descriptor;
  core().backend().remove(channel_);
  channel_.unlink();
  channel_.wanted = channel_.ready = 0;
  return std::exchange(channel_.descriptor, no_descriptor);
}

void Watcher::start(Descriptor descriptor, Events events) {
  if (closed()) return;
  if (descriptor != this->descriptor()) {
    detach();
    attach(descriptor, DescriptorKind::unknown);
  }
  want(readable, (events & readable) != 0);
  want(writable, (events & writable) != 0);
  set_active(true);
}

void Watcher::stop() {
  detach();
  set_active(false);
}

}  // namespace gyre
