// The requests by which a completion port learns that a socket is ready.
#include "backend/iocp/port_socket.hpp"

#include <utility>

#include "os/windows/network.hpp"

namespace gyre {
namespace {

// Each provider of sockets has its own AcceptEx and ConnectEx.
template <class Function>
Result<Function> extension(Descriptor socket, GUID name, const char* syscall) {
  Function function = nullptr;
  DWORD size = 0;
  if (WSAIoctl(socket, SIO_GET_EXTENSION_FUNCTION_POINTER, &name, sizeof name,
               static_cast<void*>(&function), sizeof function, &size, nullptr, nullptr) != 0) {
    return os::socket_failure(syscall);
  }
  return function;
}

OVERLAPPED* cleared(OVERLAPPED& request) {
  request = {};
  return &request;
}

}  // namespace

Events PortSocket::arm(Events wanted, bool listening) {
  Events holding = 0;
  if ((wanted & readable) != 0 && !probe_.in_flight) {
    if (!failure_ && candidate_ == no_descriptor) {
      if (const auto begun = listening ? begin_accept() : probe(); !begun) failure_ = begun.error();
    }
    if (!probe_.in_flight) holding |= readable;
  }
  if ((wanted & writable) != 0 && !connect_.in_flight && !(full_ && watch_for_room())) {
    holding |= writable;
  }
  return holding;
}

Events PortSocket::finish(Request& request) {
  request.in_flight = false;
  if (retired_) return 0;
  DWORD size = 0;
  DWORD flags = 0;
  Result<void> result;
  const bool connecting = &request == &connect_;
  if (WSAGetOverlappedResult(descriptor_, &request, &size, FALSE, &flags) == FALSE) {
    result = os::socket_failure(connecting ? "connect" : "read");
  }

  if (connecting) {
    connected_ = result;
    if (result) setsockopt(descriptor_, SOL_SOCKET, SO_UPDATE_CONNECT_CONTEXT, nullptr, 0);
    return writable;
  }
  if (result && candidate_ != no_descriptor) result = finish_accept();
  if (result) return readable;
  drop_candidate();
  // A datagram is too long for no bytes, and stays queued. The end of a thread cancels requests.
  if (result.error() != Errc::emsgsize && result.error() != Errc::ecanceled) {
    failure_ = result.error();
  }
  return readable;
}

Events PortSocket::find_room() {
  WSANETWORKEVENTS recorded{};
  WSAEnumNetworkEvents(descriptor_, nullptr, &recorded);
  return std::exchange(full_, false) ? writable : 0;
}

void PortSocket::retire() {
  retired_ = true;
  for (Request* request : {&probe_, &connect_}) {
    if (request->in_flight) CancelIoEx(os::handle_of(descriptor_), request);
  }
  drop_candidate();
  if (room_wait_ != nullptr) UnregisterWaitEx(room_wait_, INVALID_HANDLE_VALUE);  // Waits for it.
  if (room_event_ != nullptr) CloseHandle(room_event_);
}

Result<void> PortSocket::connect(const SocketAddress& address) {
  if (auto joined = join_port(); !joined) return joined;
  auto target = SystemAddress::from(address, "connect");
  if (!target) return std::unexpected(target.error());
  const auto connect_ex = extension<LPFN_CONNECTEX>(descriptor_, WSAID_CONNECTEX, "connect");
  if (!connect_ex) return std::unexpected(connect_ex.error());

  // ConnectEx wants a bound socket. WSAEINVAL says that it is one already.
  SystemAddress any = *SystemAddress::from({.family = address.family}, "connect");
  if (::bind(descriptor_, any.get(), any.size) != 0 && WSAGetLastError() != WSAEINVAL) {
    return os::socket_failure("connect");
  }
  const BOOL done = (*connect_ex)(descriptor_, target->get(), target->size, nullptr, 0, nullptr,
                                  cleared(connect_));
  return launch(connect_, done != FALSE, "connect");
}

std::optional<Descriptor> PortSocket::take_connection() {
  if (probe_.in_flight || candidate_ == no_descriptor) return std::nullopt;
  return std::exchange(candidate_, no_descriptor);
}

std::optional<Error> PortSocket::take_failure(const char* syscall) {
  if (failure_) failure_->syscall = syscall;
  return std::exchange(failure_, std::nullopt);
}

// As late as can be, since it is for life: until now the socket could go to another loop.
Result<void> PortSocket::join_port() {
  joined_ = joined_ || CreateIoCompletionPort(os::handle_of(descriptor_), port_, 0, 0) != nullptr;
  if (!joined_) return fail(Errc::enotsup, "CreateIoCompletionPort");
  return {};
}

// A request that finishes at once sends its packet all the same, and one that fails sends none.
Result<void> PortSocket::launch(Request& request, bool finished, const char* syscall) {
  if (!finished && WSAGetLastError() != WSA_IO_PENDING) return os::socket_failure(syscall);
  request.in_flight = true;
  return {};
}

Result<void> PortSocket::probe() {
  if (auto joined = join_port(); !joined) return joined;
  WSABUF nothing{.len = 0, .buf = reinterpret_cast<char*>(addresses_.data())};
  // Without it a datagram would be cut to no bytes, and lost.
  DWORD flags = datagrams_ ? MSG_PEEK : 0;
  const int result = WSARecv(descriptor_, &nothing, 1, nullptr, &flags, cleared(probe_), nullptr);
  // That is only a warning to the kernel, so it counts as finished.
  return launch(probe_, result == 0 || WSAGetLastError() == WSAEMSGSIZE, "read");
}

Result<void> PortSocket::begin_accept() {
  if (auto joined = join_port(); !joined) return joined;
  const auto accept_ex = extension<LPFN_ACCEPTEX>(descriptor_, WSAID_ACCEPTEX, "accept");
  if (!accept_ex) return std::unexpected(accept_ex.error());
  const auto made = os::open_socket(os::socket_domain(descriptor_), SOCK_STREAM);
  if (!made) return std::unexpected(made.error());
  candidate_ = *made;
  DWORD size = 0;
  const BOOL done = (*accept_ex)(descriptor_, candidate_, addresses_.data(), 0, address_room,
                                 address_room, &size, cleared(probe_));
  auto launched = launch(probe_, done != FALSE, "accept");
  if (!launched) drop_candidate();
  return launched;
}

// Gives the connection its addresses and its listener's options.
Result<void> PortSocket::finish_accept() {
  const auto listener = static_cast<SOCKET>(descriptor_);
  if (setsockopt(candidate_, SOL_SOCKET, SO_UPDATE_ACCEPT_CONTEXT,
                 reinterpret_cast<const char*>(&listener), sizeof listener) != 0) {
    return fail(Errc::econnaborted, "accept");
  }
  return {};
}

void PortSocket::drop_candidate() {
  if (candidate_ != no_descriptor) closesocket(std::exchange(candidate_, no_descriptor));
}

// No request waits for room without sending. An event does, and the system's own waiting thread
// turns it into a packet. Only a socket that has been full pays for this.
bool PortSocket::watch_for_room() {
  if (room_wait_ != nullptr) return true;
  if (room_event_ == nullptr) room_event_ = CreateEventW(nullptr, FALSE, FALSE, nullptr);
  HANDLE wait = nullptr;
  if (room_event_ != nullptr &&
      WSAEventSelect(descriptor_, room_event_, FD_WRITE | FD_CLOSE) == 0 &&
      RegisterWaitForSingleObject(&wait, room_event_, on_room, this, INFINITE,
                                  WT_EXECUTEINWAITTHREAD) != FALSE) {
    room_wait_ = wait;
  }
  return room_wait_ != nullptr;
}

void CALLBACK PortSocket::on_room(void* self, BOOLEAN /*timed_out*/) {
  const auto& socket = *static_cast<PortSocket*>(self);
  PostQueuedCompletionStatus(socket.port_, 0, static_cast<ULONG_PTR>(socket.descriptor_), nullptr);
}

}  // namespace gyre
