// Descriptors that came from elsewhere, terminals above all. Their flags and modes are shared with
// the shell and other processes, so they are changed as little as can be, and put back at exit.
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <termios.h>

#include <atomic>
#include <csignal>
#include <mutex>

#include "gyre/tty.hpp"
#include "os/posix/host.hpp"
#include "os/posix/network.hpp"
#include "os/posix/posix.hpp"
#include "os/sockets.hpp"

namespace gyre {
namespace {

// Which of descriptors 0 to 2 were blocking until we took them.
std::array<std::atomic<bool>, 3> unblocked;

// A terminal that has been in raw mode. Entries are never freed, so a signal handler may walk them.
struct RawTerminal {
  dev_t device;
  termios cooked;
  std::atomic<Descriptor> descriptor;  // Our own copy while it is raw: the caller's may be closed.
  RawTerminal* next;
};

std::atomic<RawTerminal*> raw_terminals = nullptr;
std::mutex raw_mutex;

DescriptorKind classify_socket(Descriptor socket) {
  int type = -1;
  socklen_t size = sizeof type;
  getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &size);
  const int domain = os::socket_domain(socket);
  const bool ip = domain == AF_INET || domain == AF_INET6;
  if (ip && type == SOCK_STREAM) return DescriptorKind::tcp;
  if (ip && type == SOCK_DGRAM) return DescriptorKind::udp;
  if (domain == AF_UNIX && type == SOCK_STREAM) return DescriptorKind::local;
  return DescriptorKind::unknown;
}

// A description of our own can be non-blocking without the shell's being so. Failing that, the
// terminal is used as it is. Opening a pty's master by name would make a new pty.
Descriptor reopen_terminal(Descriptor tty, int flags) {
  std::array<char, 256> name{};
  if (os::is_pty_master(tty) || ttyname_r(tty, name.data(), name.size()) != 0) return tty;
  OwnedDescriptor own(open(name.data(), (flags & O_ACCMODE) | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (!own) return tty;
  if (tty <= STDERR_FILENO) return own.release();
  os::duplicate_onto(own.get(), tty);
  return tty;
}

termios raw_version(termios mode) {
  mode.c_lflag &= ~tcflag_t{ICANON | ECHO | ISIG | IEXTEN};
  mode.c_iflag &= ~tcflag_t{ICRNL | IXON | ISTRIP | INPCK | BRKINT};
  mode.c_oflag |= ONLCR;
  mode.c_cflag |= CS8;
  mode.c_cc[VMIN] = 1;
  mode.c_cc[VTIME] = 0;
  return mode;
}

Result<void> apply_mode(Descriptor tty, const termios& mode) {
  return checked(uninterrupted([&] { return tcsetattr(tty, TCSADRAIN, &mode); }), "tcsetattr");
}

}  // namespace

DescriptorKind classify(Descriptor descriptor) {
  struct stat status{};
  if (descriptor < 0 || fstat(descriptor, &status) != 0) return DescriptorKind::unknown;
  switch (status.st_mode & S_IFMT) {
    case S_IFREG:
    case S_IFBLK: return DescriptorKind::file;
    case S_IFCHR: return isatty(descriptor) != 0 ? DescriptorKind::tty : DescriptorKind::file;
    case S_IFIFO: return DescriptorKind::pipe;
    case S_IFSOCK: return classify_socket(descriptor);
    default: return DescriptorKind::unknown;
  }
}

Result<Descriptor> SystemNetwork::take_over(Descriptor descriptor, DescriptorKind kind) {
  const int flags = fcntl(descriptor, F_GETFL);
  if (flags == -1) return fail_errno("fcntl");
  if (kind == DescriptorKind::tty) return reopen_terminal(descriptor, flags);
  if (kind == DescriptorKind::file || (flags & O_NONBLOCK) != 0) return descriptor;
  if (fcntl(descriptor, F_SETFL, flags | O_NONBLOCK) != 0) return fail_errno("fcntl");
  if (descriptor <= STDERR_FILENO) unblocked[descriptor] = true;
  return descriptor;
}

Result<WindowSize> window_size(Descriptor tty) {
  winsize size{};
  if (ioctl(tty, TIOCGWINSZ, &size) != 0) return fail_errno("ioctl");
  return WindowSize{.columns = size.ws_col, .rows = size.ws_row};
}

Result<void> set_raw_mode(Descriptor tty, bool raw) {
  termios mode{};
  struct stat status{};
  if (tcgetattr(tty, &mode) != 0 || fstat(tty, &status) != 0) return fail_errno("tcgetattr");

  const std::lock_guard lock(raw_mutex);
  RawTerminal* terminal = raw_terminals;
  while (terminal != nullptr && terminal->device != status.st_rdev) terminal = terminal->next;
  const bool is_raw = terminal != nullptr && terminal->descriptor != no_descriptor;

  if (!raw) {
    if (!is_raw) return {};
    const OwnedDescriptor copy(terminal->descriptor.exchange(no_descriptor));
    return apply_mode(tty, terminal->cooked);
  }
  if (terminal == nullptr) {
    terminal = new RawTerminal{status.st_rdev, mode, no_descriptor, raw_terminals};
    raw_terminals = terminal;
  }
  if (!is_raw) {
    const Descriptor copy = fcntl(tty, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (copy == no_descriptor) return fail_errno("fcntl");
    terminal->cooked = mode;
    terminal->descriptor = copy;
  }
  return apply_mode(tty, raw_version(mode));
}

void restore_stdio() noexcept {
  const int saved = errno;
  for (Descriptor standard = 0; standard <= STDERR_FILENO; ++standard) {
    if (!unblocked[standard].exchange(false)) continue;
    const int flags = fcntl(standard, F_GETFL);
    if (flags != -1) fcntl(standard, F_SETFL, flags & ~O_NONBLOCK);
  }

  // A background process that sets a mode would be stopped by SIGTTOU, and never end.
  sigset_t stop;
  sigset_t before;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTTOU);
  pthread_sigmask(SIG_BLOCK, &stop, &before);
  for (RawTerminal* terminal = raw_terminals; terminal != nullptr; terminal = terminal->next) {
    const OwnedDescriptor copy(terminal->descriptor.exchange(no_descriptor));
    if (copy) tcsetattr(copy.get(), TCSANOW, &terminal->cooked);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  errno = saved;
}

}  // namespace gyre
