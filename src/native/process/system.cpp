#include "native/process/system.hpp"

#include <fcntl.h>
#include <grp.h>
#include <link.h>
#include <poll.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>

#include "gyre/tty.hpp"
#include "os/linux/cgroup.hpp"

namespace gyre::system {
namespace {

Result<void> checked(int status, const char* syscall) {
  if (status != 0) return fail_errno(syscall);
  return {};
}

// Empty if it cannot be read.
std::string contents(const std::string& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

// The number after a label, or 0.
std::uint64_t number_in(const std::string& text, std::string_view label = {}) {
  const std::size_t at = text.find(label);
  return at == std::string::npos ? 0 : std::strtoull(&text[at + label.size()], nullptr, 10);
}

// A figure of a memory controller, under its name in either version of cgroups.
std::uint64_t cgroup_figure(const std::string& folder, const char* unified, const char* legacy) {
  return number_in(os::read_small_file(folder + unified) + os::read_small_file(folder + legacy));
}

struct MemoryGroup {
  std::string folder;
  std::uint64_t limit = 0;
};

MemoryGroup tightest_memory_group() {
  MemoryGroup tightest;
  for (std::string& folder : os::cgroup_folders("memory")) {
    const std::uint64_t limit = cgroup_figure(folder, "memory.max", "memory.limit_in_bytes");
    // The first version of cgroups spells "none" as a huge number.
    if (limit == 0 || limit >= (std::uint64_t{1} << 53U)) continue;
    if (tightest.limit == 0 || limit < tightest.limit) tightest = {std::move(folder), limit};
  }
  return tightest;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Calls a getpwnam_r(3) or the like with ever more room, and reads the entry that it finds.
template <class Entry, class Key, class Read>
auto look_up(int (*find)(Key, Entry*, char*, std::size_t, Entry**), Key key, Read read)
    -> std::optional<std::invoke_result_t<Read, Entry&>> {
  Entry entry{};
  Entry* found = nullptr;
  std::vector<char> room(4096);
  while (find(key, &entry, room.data(), room.size(), &found) == ERANGE) {
    room.resize(room.size() * 2);
  }
  if (found == nullptr) return std::nullopt;
  return read(entry);
}

bool wait_for_room(int descriptor, int patience_ms) {
  pollfd wanted{.fd = descriptor, .events = POLLOUT, .revents = 0};
  return poll(&wanted, 1, patience_ms) != 0;
}

ssize_t write_without_waiting(int descriptor, std::span<const std::byte> bytes) {
  const iovec piece{const_cast<std::byte*>(bytes.data()), bytes.size()};
  const ssize_t written = pwritev2(descriptor, &piece, 1, -1, RWF_NOWAIT);
  if (written >= 0 || errno != EOPNOTSUPP) return written;
  // Named pipes lack RWF_NOWAIT, as all pipes did before Linux 6.4. One that polls as writable has
  // room for PIPE_BUF bytes.
  errno = EAGAIN;
  if (!wait_for_room(descriptor, 0)) return -1;
  return write(descriptor, bytes.data(), std::min<std::size_t>(bytes.size(), PIPE_BUF));
}

}  // namespace

int pid() { return getpid(); }

int parent_pid() { return getppid(); }

#if defined(__x86_64__)
std::string_view architecture() { return "x64"; }
#elif defined(__aarch64__)
std::string_view architecture() { return "arm64"; }
#endif

Result<std::string> executable_path() {
  std::array<char, PATH_MAX> path;
  const ssize_t size = readlink("/proc/self/exe", path.data(), path.size());
  if (size < 0) return fail_errno("readlink");
  return std::string(path.data(), size);
}

Result<std::string> working_directory() {
  std::array<char, PATH_MAX> path;
  if (getcwd(path.data(), path.size()) == nullptr) return fail_errno("uv_cwd");
  return path.data();
}

std::uint32_t file_mode_mask(std::optional<std::uint32_t> mask) {
  if (mask) return umask(*mask);
  // Reading it by setting it would race with the pool's threads as they create files.
  const std::string status = contents("/proc/self/status");
  constexpr std::string_view label = "\nUmask:";
  const std::size_t at = status.find(label);
  if (at != std::string::npos) return std::strtoul(&status[at + label.size()], nullptr, 8);
  const mode_t current = umask(S_IRWXG | S_IRWXO);
  umask(current);
  return current;
}

int send_signal(int pid, int signal) {
  return kill(pid, signal) == 0 ? 0 : Error::from_errno(errno).number();
}

std::vector<std::pair<std::string_view, int>> signal_numbers() {
  return {
      {"SIGHUP", SIGHUP},   {"SIGINT", SIGINT},     {"SIGQUIT", SIGQUIT},
      {"SIGILL", SIGILL},   {"SIGTRAP", SIGTRAP},   {"SIGABRT", SIGABRT},
      {"SIGIOT", SIGIOT},   {"SIGBUS", SIGBUS},     {"SIGFPE", SIGFPE},
      {"SIGKILL", SIGKILL}, {"SIGUSR1", SIGUSR1},   {"SIGSEGV", SIGSEGV},
      {"SIGUSR2", SIGUSR2}, {"SIGPIPE", SIGPIPE},   {"SIGALRM", SIGALRM},
      {"SIGTERM", SIGTERM}, {"SIGCHLD", SIGCHLD},   {"SIGSTKFLT", SIGSTKFLT},
      {"SIGCONT", SIGCONT}, {"SIGSTOP", SIGSTOP},   {"SIGTSTP", SIGTSTP},
      {"SIGTTIN", SIGTTIN}, {"SIGTTOU", SIGTTOU},   {"SIGURG", SIGURG},
      {"SIGXCPU", SIGXCPU}, {"SIGXFSZ", SIGXFSZ},   {"SIGVTALRM", SIGVTALRM},
      {"SIGPROF", SIGPROF}, {"SIGWINCH", SIGWINCH}, {"SIGIO", SIGIO},
      {"SIGPOLL", SIGPOLL}, {"SIGPWR", SIGPWR},     {"SIGSYS", SIGSYS},
  };
}

void set_title(std::string_view title) {
  // `ps` reads the memory that the arguments came in, which starts at argv[0].
  static const std::size_t room = contents("/proc/self/cmdline").size();
  prctl(PR_SET_NAME, std::string(title).c_str());
  if (room == 0) return;
  std::memset(program_invocation_name, 0, room);
  title.copy(program_invocation_name, room - 1);
}

void restore_stdio_on_signals() {
  struct sigaction action{};
  action.sa_flags = SA_RESETHAND | SA_NODEFER;
  action.sa_handler = [](int number) {
    restore_stdio();
    raise(number);
    // Only process 1 gets here, which the kernel shields from a signal's default action.
    _exit(128 + number);
  };
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

void close_on_exec(int descriptor) { fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

Result<void> replace_program(const std::string& file, std::vector<std::string> arguments,
                             std::vector<std::string> environment) {
  if (access(file.c_str(), X_OK) != 0) return fail_errno("execve");
  restore_stdio();
  for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++) fcntl(descriptor, F_SETFD, 0);
  execve(file.c_str(), pointers_to(arguments).data(), pointers_to(environment).data());
  return fail_errno("execve");
}

Result<std::vector<double>> resource_usage(bool this_thread) {
  rusage used{};
  if (getrusage(this_thread ? RUSAGE_THREAD : RUSAGE_SELF, &used) != 0) {
    return fail_errno("getrusage");
  }
  auto microseconds = [](timeval time) { return time.tv_sec * 1'000'000 + time.tv_usec; };
  const std::array fields{
      microseconds(used.ru_utime),
      microseconds(used.ru_stime),
      used.ru_maxrss,
      used.ru_ixrss,
      used.ru_idrss,
      used.ru_isrss,
      used.ru_minflt,
      used.ru_majflt,
      used.ru_nswap,
      used.ru_inblock,
      used.ru_oublock,
      used.ru_msgsnd,
      used.ru_msgrcv,
      used.ru_nsignals,
      used.ru_nvcsw,
      used.ru_nivcsw,
  };
  return std::vector<double>(fields.begin(), fields.end());
}

Result<std::uint64_t> resident_memory() {
  const std::string pages = contents("/proc/self/statm");
  if (pages.empty()) return fail_errno("uv_resident_set_memory");
  return number_in(pages, " ") * getpagesize();
}

std::uint64_t memory_limit() { return tightest_memory_group().limit; }

std::uint64_t available_memory() {
  const std::uint64_t free = number_in(contents("/proc/meminfo"), "MemAvailable:") * 1024;
  const auto [folder, limit] = tightest_memory_group();
  if (limit == 0) return free;
  const std::uint64_t used = cgroup_figure(folder, "memory.current", "memory.usage_in_bytes");
  return std::min(free, limit - std::min(limit, used));
}

std::vector<std::pair<std::string_view, std::pair<double, double>>> resource_limits() {
  auto read = [](auto resource) {
    rlimit limit{};
    getrlimit(resource, &limit);
    auto shown = [](rlim_t value) {
      return value == RLIM_INFINITY ? -1 : static_cast<double>(value);
    };
    return std::pair{shown(limit.rlim_cur), shown(limit.rlim_max)};
  };
  return {
      {"core_file_size_blocks", read(RLIMIT_CORE)},
      {"data_seg_size_bytes", read(RLIMIT_DATA)},
      {"file_size_blocks", read(RLIMIT_FSIZE)},
      {"max_locked_memory_bytes", read(RLIMIT_MEMLOCK)},
      {"max_memory_size_bytes", read(RLIMIT_RSS)},
      {"open_files", read(RLIMIT_NOFILE)},
      {"stack_size_bytes", read(RLIMIT_STACK)},
      {"cpu_time_seconds", read(RLIMIT_CPU)},
      {"max_user_processes", read(RLIMIT_NPROC)},
      {"virtual_memory_bytes", read(RLIMIT_AS)},
  };
}

std::vector<std::string> shared_objects() {
  std::vector<std::string> names;
  auto note = [](dl_phdr_info* object, std::size_t, void* list) {
    if (*object->dlpi_name != '\0') {
      static_cast<std::vector<std::string>*>(list)->emplace_back(object->dlpi_name);
    }
    return 0;
  };
  dl_iterate_phdr(note, &names);
  return names;
}

std::optional<std::string> glibc_version() {
  std::array<char, 64> text{};
  if (confstr(_CS_GNU_LIBC_VERSION, text.data(), text.size()) == 0) return std::nullopt;
  const std::string_view named = text.data();  // "glibc 2.36"
  return std::string(named.substr(named.find(' ') + 1));
}

std::uint32_t identity(Identity which) {
  switch (which) {
    case Identity::user: return getuid();
    case Identity::effective_user: return geteuid();
    case Identity::group: return getgid();
    default: return getegid();
  }
}

Result<void> set_identity(Identity which, std::uint32_t id) {
  switch (which) {
    case Identity::user: return checked(setuid(id), "setuid");
    case Identity::effective_user: return checked(seteuid(id), "seteuid");
    case Identity::group: return checked(setgid(id), "setgid");
    default: return checked(setegid(id), "setegid");
  }
}

Result<std::vector<std::uint32_t>> groups() {
  std::vector<std::uint32_t> ids(std::max(getgroups(0, nullptr), 0));
  if (getgroups(static_cast<int>(ids.size()), ids.data()) < 0) return fail_errno("getgroups");
  if (!std::ranges::contains(ids, getegid())) ids.push_back(getegid());
  return ids;
}

Result<void> set_groups(const std::vector<std::uint32_t>& ids) {
  return checked(setgroups(ids.size(), ids.data()), "setgroups");
}

Result<void> init_groups(const std::string& user, std::uint32_t extra_group) {
  return checked(initgroups(user.c_str(), extra_group), "initgroups");
}

std::optional<std::uint32_t> user_id(const std::string& name) {
  return look_up(getpwnam_r, name.c_str(), [](passwd& user) { return user.pw_uid; });
}

std::optional<std::string> user_name(std::uint32_t id) {
  return look_up(getpwuid_r, id, [](passwd& user) { return std::string(user.pw_name); });
}

std::optional<std::uint32_t> group_id(const std::string& name) {
  return look_up(getgrnam_r, name.c_str(), [](group& entry) { return entry.gr_gid; });
}

Result<std::size_t> write_output(int descriptor, std::span<const std::byte> bytes, bool can_fill,
                                 int patience_ms) {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const auto rest = bytes.subspan(done);
    const ssize_t written = can_fill ? write_without_waiting(descriptor, rest)
                                     : write(descriptor, rest.data(), rest.size());
    if (written >= 0) {
      done += written;
    } else if (errno == EAGAIN) {
      // A terminal says this too, once another process has made it non-blocking.
      if (!wait_for_room(descriptor, can_fill ? patience_ms : -1)) break;
    } else if (errno != EINTR) {
      return fail_errno("write");
    }
  }
  return done;
}

}  // namespace gyre::system
