// The gyre executable.
#include <fcntl.h>
#include <sys/resource.h>

#include <cerrno>
#include <csignal>
#include <cstdio>

#include "cli/flags.hpp"
#include "cli/parse.hpp"
#include "engine/library.hpp"
#include "engine/platform.hpp"
#include "engine/runtime.hpp"
#include "explore/command.hpp"
#include "gyre/loop.hpp"
#include "gyre/pool.hpp"
#include "native/doctor/monitor.hpp"
#include "native/process/system.hpp"

// What the packer made, placed by embedded.s.in.
extern "C" const char gyre_archive_begin[], gyre_archive_end[];

namespace gyre::cli {
namespace {

constexpr int bad_usage_status = 9;  // As in Node.

constexpr std::pair<std::string_view, BackendKind> backends[] = {
    {"epoll", BackendKind::epoll}, {"io_uring", BackendKind::io_uring}};

int refuse(const std::string& problem) {
  std::fprintf(stderr, "gyre: %s\n", problem.c_str());
  return bad_usage_status;
}

// Undoes what a parent may have left behind.
void prepare_process() {
  // Or the next file to be opened would receive the program's output.
  for (int descriptor = 0; descriptor <= 2; descriptor++) {
    if (fcntl(descriptor, F_GETFD) == -1 && errno == EBADF) open("/dev/null", O_RDWR);
  }
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  // A write past the file size limit then fails with EFBIG, instead of ending the process.
  std::signal(SIGXFSZ, SIG_IGN);

  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < files.rlim_max) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

// True if the command line only asked a question.
bool answer_question(const Launch& launch) {
  if (launch.flag("--help")) {
    std::fputs(help_text().c_str(), stdout);
  } else if (launch.flag("--version")) {
    std::puts("v" GYRE_NODE_VERSION);
  } else if (launch.flag("--list-backends")) {
    for (const auto& [name, kind] : backends) {
      if (Loop::create({.backend = kind})) std::puts(std::string(name).c_str());
    }
  } else {
    return false;
  }
  return true;
}

// Never destroyed, since the process ends inside the runtime.
Result<Loop*> make_loop(Launch& launch, LoopOptions options) {
  if (explorer::Session* session = explorer::Session::current()) {
    session->prepare(launch);
    js::set_v8_flags(launch.v8_flags);
    return session->make_loop(options);
  }
  return Loop::create(options).transform([](auto loop) { return loop.release(); });
}

int run(Launch launch) {
  const std::string_view wanted = launch.flag("--backend").value_or("auto");
  LoopOptions options;
  for (const auto& [name, kind] : backends) {
    if (name == wanted) options.backend = kind;
  }
  const auto loop = make_loop(launch, options);
  if (!loop) {
    return refuse("the back end '" + std::string(wanted) + "' cannot be used here: " +
                  loop.error().message() + " (" + loop.error().name() + ")");
  }
  Pool pool({.mode = launch.flag("--pool") == "shared" ? PoolMode::shared : PoolMode::lanes});
  js::Platform platform(**loop, pool);
  const js::Library library({gyre_archive_begin, gyre_archive_end});
  js::Engine engine{platform, pool, library, system::memory_limit()};
  if (auto opened = doctor::Monitor::open(engine, launch); !opened) return refuse(opened.error());
  js::Runtime(engine, **loop, std::move(launch)).run();
}

}  // namespace
}  // namespace gyre::cli

int main(int argc, char** argv) {
  using namespace gyre::cli;
  prepare_process();
  auto launch =
      parse_launch(std::vector<std::string>(argv, argv + argc), std::getenv("NODE_OPTIONS"));
  if (!launch) return refuse(launch.error());
  const std::vector<std::string> unknown = gyre::js::set_v8_flags(launch->v8_flags);
  if (!unknown.empty()) return refuse(gyre::cli::unknown_flag_text(unknown.front()));
  if (answer_question(*launch)) return 0;
  const auto status = gyre::explorer::run(std::move(*launch), run);
  return status ? *status : refuse(status.error());
}
