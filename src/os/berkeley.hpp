// The part of a real Network that is the same on every system: addresses, options and groups.
#pragma once

#include "backend/network.hpp"

namespace gyre {

class BerkeleyNetwork : public Network {
 public:
  Result<SocketAddress> address(Descriptor socket, End end) final;
  Result<void> set_option(Descriptor socket, SocketOption option, int value) final;
  Result<int> option(Descriptor socket, SocketOption option) final;
  Result<void> set_membership(Descriptor socket, const Membership& membership, bool member) final;
  Result<void> set_multicast_interface(Descriptor socket, const SocketAddress& interface) final;

 protected:
  ~BerkeleyNetwork() = default;

  static Result<void> set_flag(Descriptor socket, int level, int name, bool on);
};

}  // namespace gyre
