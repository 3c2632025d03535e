// Terminals, threads, the standard descriptors, and systems that lack what a back end would like.
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "fixture.hpp"

namespace gyre {
namespace {

struct Pty {
  Pty() : master(posix_openpt(O_RDWR | O_NOCTTY)) {
    unlockpt(master);
    slave = open(ptsname(master), O_RDWR | O_NOCTTY);
  }
  ~Pty() {
    close(slave);
    close(master);
  }
  [[nodiscard]] bool cooked() const {
    termios mode{};
    tcgetattr(slave, &mode);
    return (mode.c_lflag & ICANON) != 0;
  }

  Descriptor master;
  Descriptor slave = no_descriptor;
};

bool blocks(Descriptor descriptor) { return (fcntl(descriptor, F_GETFL) & O_NONBLOCK) == 0; }

// Has a system call fail from now on, as a container's default policy does.
void forbid(unsigned call, unsigned error) {
  std::array<sock_filter, 4> rules{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program{rules.size(), rules.data()};
  GYRE_CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  GYRE_CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

// For what cannot be undone. The body states what it expects with GYRE_CHECK.
void in_a_process_of_its_own(const std::function<void()>& body) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT((body(), _exit(0)), testing::ExitedWithCode(0), "");
}

GYRE_ON_EVERY_BACKEND(Terminals);

TEST_P(Terminals, AreReadWithoutUnblockingTheShells) {
  const Pty pty;
  Stream stream(loop());
  ASSERT_OK(stream.open(dup(pty.slave)));
  EXPECT_EQ(stream.kind(), DescriptorKind::tty);
  EXPECT_FALSE(blocks(stream.descriptor()));
  EXPECT_TRUE(blocks(pty.slave));
  const Sink sink(stream);
  ASSERT_EQ(write(pty.master, "one\ntwo\n", 8), 8);
  run_until([&] { return sink.text == "one\ntwo\n"; });
}

TEST_P(Terminals, KeepTheirPtyWhenOpenedByItsMaster) {
  const Pty pty;
  Stream stream(loop());
  ASSERT_OK(stream.open(dup(pty.master)));
  const Sink sink(stream);
  ASSERT_OK(set_raw_mode(pty.slave, true));
  ASSERT_EQ(write(pty.slave, "line\n", 5), 5);
  run_until([&] { return sink.text == "line\r\n"; });
  ASSERT_OK(set_raw_mode(pty.slave, false));
}

TEST(Terminal, LeavesRawModeWhenAskedOrAtExit) {
  const Pty pty;
  ASSERT_OK(set_raw_mode(pty.slave, true));
  ASSERT_OK(set_raw_mode(pty.slave, true));
  EXPECT_FALSE(pty.cooked());
  ASSERT_OK(set_raw_mode(pty.slave, false));
  EXPECT_TRUE(pty.cooked());

  const Descriptor closed_early = dup(pty.slave);
  ASSERT_OK(set_raw_mode(closed_early, true));
  close(closed_early);
  restore_stdio();
  EXPECT_TRUE(pty.cooked());
}

TEST(Terminal, HasASizeAndNothingElseDoes) {
  const Pty pty;
  const winsize size{.ws_row = 24, .ws_col = 80};
  ASSERT_EQ(ioctl(pty.master, TIOCSWINSZ, &size), 0);
  EXPECT_EQ(window_size(pty.slave).value().columns, 80);
  EXPECT_EQ(window_size(pty.slave).value().rows, 24);
  const Descriptor null = open("/dev/null", O_RDONLY);
  EXPECT_EQ(classify(null), DescriptorKind::file);
  EXPECT_EQ(outcome(window_size(null)), "ENOTTY");
  EXPECT_EQ(outcome(set_raw_mode(null, true)), "ENOTTY");
  close(null);
}

TEST(Lane, YieldsToTheLoopIfItComputesAndTakesNoSignals) {
  Loop loop;
  const auto niceness = [] {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    EXPECT_EQ(sigismember(&mask, SIGINT), 1);
    EXPECT_EQ(sigismember(&mask, SIGSEGV), 0);
    return getpriority(PRIO_PROCESS, gettid());
  };
  const int own = getpriority(PRIO_PROCESS, 0);
  EXPECT_EQ(loop.run(run_on(StandardLane::fs, niceness)).value(), own);
  EXPECT_EQ(loop.run(run_on(StandardLane::crypto, niceness)).value(), std::min(own + 5, 19));
}

TEST(SocketAddress, NamesItsInterface) {
  EXPECT_EQ(SocketAddress::parse("fe80::1%lo").value().host(), "fe80::1%lo");
}

TEST(Error, KeepsTheNumberOfOneWithNoName) {
  const Error error = Error::from_errno(EDQUOT);
  EXPECT_STREQ(error.name(), "UNKNOWN");
  EXPECT_EQ(error.number(), -EDQUOT);
}

TEST(Error, AgreesWithTheSystemOnEveryName) {
  for (const ErrorDescription& known : all_errors()) {
    const char* name = strerrorname_np(-static_cast<int>(known.code));
    if (name == nullptr) continue;
    EXPECT_STREQ(known.code == Errc::enotsup ? "EOPNOTSUPP" : known.name, name);
  }
}

TEST(StandardDescriptors, AreFilledIfClosed) {
  in_a_process_of_its_own([] {
    close(STDIN_FILENO);
    const auto loop = Loop::create();
    GYRE_CHECK(classify(STDIN_FILENO) == DescriptorKind::file);
  });
}

TEST(StandardDescriptors, StayOpenAndGetTheirFlagsBack) {
  in_a_process_of_its_own([] {
    std::array<Descriptor, 2> ends{};
    GYRE_CHECK(pipe(ends.data()) == 0 && dup2(ends[0], STDIN_FILENO) == STDIN_FILENO);
    GYRE_CHECK(Stream(*Loop::create().value()).open(STDIN_FILENO));
    GYRE_CHECK(classify(STDIN_FILENO) == DescriptorKind::pipe && !blocks(STDIN_FILENO));
    restore_stdio();
    GYRE_CHECK(blocks(STDIN_FILENO));
  });
}

TEST(RestrictedSystem, HasALoopWithoutIoUring) {
  for (const unsigned call : {SYS_io_uring_setup, SYS_io_uring_enter}) {
    in_a_process_of_its_own([call] {
      forbid(call, EPERM);
      GYRE_CHECK(!Loop::create({.backend = BackendKind::io_uring}));
      GYRE_CHECK(Loop::create().value()->backend_name() == std::string_view("epoll"));
    });
  }
}

TEST(RestrictedSystem, RoundsASleepUpWithoutEpollPwait2) {
  in_a_process_of_its_own([] {
    forbid(SYS_epoll_pwait2, ENOSYS);
    const auto loop = Loop::create({.backend = BackendKind::epoll}).value();
    Timer timer(*loop, {});
    timer.start(1500us);
    GYRE_CHECK(!loop->run_once() && loop->now() >= timer.deadline());
  });
}

TEST(RestrictedSystem, RunsAJobInPlaceWithoutThreads) {
  struct Flag final : Job {
    void run() noexcept override { ran = true; }
    void complete(bool /*canceled*/) noexcept override {}
    bool ran = false;
  };
  in_a_process_of_its_own([] {
    forbid(SYS_clone3, ENOSYS);
    forbid(SYS_clone, EAGAIN);
    const Pool pool;
    Flag flag;
    pool.lane(StandardLane::fs).post(flag);
    GYRE_CHECK(flag.ran);
  });
}

}  // namespace
}  // namespace gyre
