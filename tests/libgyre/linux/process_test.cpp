// Signals and child processes.
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <deque>
#include <filesystem>
#include <fstream>
#include <thread>

#include "fixture.hpp"

namespace gyre {
namespace {

// A child whose standard output is collected.
struct Child {
  explicit Child(Loop& loop) : process(loop, bind<&Child::on_exit>(this)), output(loop) {}

  Result<void> spawn(SpawnOptions options) {
    options.stdio.resize(std::max<std::size_t>(options.stdio.size(), 2));
    options.stdio[1].pipe = &output;
    auto spawned = process.spawn(options);
    sink.emplace(output);
    return spawned;
  }
  void on_exit(ExitStatus exit) { status = exit; }

  Process process;
  Stream output;
  std::optional<Sink> sink;
  std::optional<ExitStatus> status;
};

SpawnOptions shell(std::string script) {
  return {.file = "sh", .arguments = {"sh", "-c", std::move(script)}};
}

// The output, or the name of the error.
std::string run(Loop& loop, const SpawnOptions& options) {
  Child child(loop);
  const auto spawned = child.spawn(options);
  loop.run();
  EXPECT_EQ(child.status.has_value(), spawned.has_value());
  EXPECT_EQ(child.sink->end, "EOF");
  return spawned ? child.sink->text : outcome(spawned);
}

GYRE_ON_EVERY_BACKEND(Signals);

TEST_P(Signals, ComeInOrderToEveryHandleAtTheEndOfPoll) {
  auto& on_signal = keep([&](int number) { log.emplace_back(sigabbrev_np(number)); });
  std::array handles{Signal(loop(), on_signal), Signal(loop(), on_signal),
                     Signal(loop(), on_signal)};
  Wakeup wakeup(loop(), note("wakeup"));
  ASSERT_OK(handles[0].start(SIGUSR1));
  ASSERT_OK(handles[1].start(SIGUSR2));
  raise(SIGUSR2);
  raise(SIGUSR1);
  ASSERT_OK(handles[2].start(SIGUSR2));
  raise(SIGUSR2);
  wakeup.send();
  iterate(1);
  EXPECT_EQ(log, (Log{"wakeup", "USR2", "USR1", "USR2", "USR2"}));
}

TEST_P(Signals, CanBeAwaitedOnceForEachArrival) {
  auto signal = co::Signal::watch(loop(), SIGUSR1).value();
  EXPECT_FALSE(loop().alive());
  raise(SIGUSR1);
  raise(SIGUSR1);
  for (const char* expected : {"ok", "ok", "ETIMEDOUT"}) {
    EXPECT_EQ(outcome(loop().run(timeout(5ms, signal.wait()))), expected);
  }
  EXPECT_EQ(outcome(co::Signal::watch(loop(), SIGKILL)), "EINVAL");
}

TEST_P(Signals, WaitForTheNextPollIfRaisedByTheirCallback) {
  int calls = 0;
  Signal signal(loop(), keep([&](int number) {
                  ++calls;
                  raise(number);
                }));
  ASSERT_OK(signal.start(SIGUSR1));
  raise(SIGUSR1);
  iterate(3);
  EXPECT_EQ(calls, 3);
}

TEST_P(Signals, AreNotLostInAFloodOfAnother) {
  Signal rare(loop(), keep([&](int /*number*/) { log.emplace_back("rare"); }));
  Signal common(loop(), {});
  ASSERT_OK(rare.start(SIGUSR1));
  ASSERT_OK(common.start(SIGUSR2));
  raise(SIGUSR1);
  for (int raised = 0; raised < 3000; ++raised) raise(SIGUSR2);
  iterate();
  EXPECT_EQ(log, Log{"rare"});
}

TEST_P(Signals, WakeALoopOnAnotherThread) {
  Latch listening;
  std::jthread listener([&] {
    const auto other = another_loop();
    auto stop = [&](int /*number*/) { other->stop(); };
    Signal signal(*other, stop);
    EXPECT_OK(signal.start(SIGUSR1));
    listening.open();
    other->run();
  });
  Signal signal(loop(), keep([&](int /*number*/) { log.emplace_back("here too"); }));
  ASSERT_OK(signal.start(SIGUSR1));
  listening.wait();
  raise(SIGUSR1);
  listener.join();
  iterate();
  EXPECT_EQ(log, Log{"here too"});
}

TEST_P(Signals, DoNotCutASleepShortUnlessWatched) {
  const auto other = another_loop();
  Signal elsewhere(*other, {});
  ASSERT_OK(elsewhere.start(SIGUSR1));
  const std::jthread sender([target = pthread_self()](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(500us)) {
      pthread_kill(target, SIGUSR1);
    }
  });
  Timer timer(loop(), note("fired"));
  timer.start(10ms);
  loop().run_once();
  EXPECT_EQ(log, Log{"fired"});
}

TEST_P(Signals, ArriveThoughTheyWereBlocked) {
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR2);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  Signal signal(loop(), keep([&](int /*number*/) { log.emplace_back("arrived"); }));
  ASSERT_OK(signal.start(SIGUSR2));
  raise(SIGUSR2);
  iterate();
  EXPECT_EQ(log, Log{"arrived"});
}

TEST_P(Signals, GetTheirOldActionBack) {
  const auto action_of = [](int number) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    return action.sa_handler;
  };
  Signal first(loop(), {});
  Signal second(loop(), {});
  ASSERT_OK(first.start(SIGPIPE));
  ASSERT_OK(second.start(SIGPIPE));
  first.stop();
  EXPECT_NE(action_of(SIGPIPE), SIG_IGN);
  for (const int number : {SIGKILL, SIGSTOP, 0, -1, 1000}) {
    EXPECT_EQ(outcome(second.start(number)), "EINVAL");
  }
  second.close();
  EXPECT_EQ(action_of(SIGPIPE), SIG_IGN);
}

GYRE_ON_EVERY_BACKEND(Processes);

TEST_P(Processes, TalkThroughPipesAndReportTheirStatus) {
  Stream input(loop());
  Child child(loop());
  SpawnOptions options = shell("cat; exit 3");
  options.stdio = {{.pipe = &input}};
  ASSERT_OK(child.spawn(options));
  const Write write(input, noise(500000));
  ASSERT_OK(input.shutdown({}));
  loop().run();
  EXPECT_TRUE(child.sink->text == write.text);
  EXPECT_EQ(child.status.value().code, 3);
  EXPECT_EQ(outcome(child.process.kill(SIGTERM)), "ESRCH");
}

TEST_P(Processes, CanBeAwaited) {
  auto child = co::Process::spawn(loop(), {.file = "sh", .arguments = {"sh", "-c", "cat; exit 3"}},
                                  {.input = true, .output = true})
                   .value();
  EXPECT_EQ(outcome(loop().run(timeout(1ms, child.wait()))), "ETIMEDOUT");
  EXPECT_OK(loop().run(child.input.write("word")));
  child.input.close();
  std::array<std::byte, 4> word{};
  EXPECT_OK(loop().run(child.output.read_exactly(word)));
  EXPECT_EQ(as_text(word), "word");
  for (int asked = 0; asked < 2; ++asked) EXPECT_EQ(loop().run(child.wait()).value().code, 3);
  EXPECT_EQ(outcome(co::Process::spawn(loop(), {.file = path("missing")})), "ENOENT");
}

TEST_P(Processes, StartWithDefaultSignalsAndCanBeKilled) {
  sigset_t blocked;
  sigset_t before;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGPIPE);  // Which is ignored here, too.
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  Child child(loop());
  EXPECT_OK(child.spawn({.file = "sleep", .arguments = {"sleep", "20"}}));
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  ASSERT_OK(child.process.kill(SIGPIPE));
  loop().run();
  EXPECT_EQ(child.status.value().signal, SIGPIPE);
}

TEST_P(Processes, AreAllCollectedButAStrangersChildIsNot) {
  Child stranger(loop());
  ASSERT_OK(stranger.spawn(shell("exit 99")));
  stranger.process.close();
  std::deque<Child> children;
  for (int code = 0; code < 12; ++code) {
    ASSERT_OK(children.emplace_back(loop()).spawn(shell("exit " + std::to_string(code))));
  }
  loop().run();
  for (int code = 0; code < 12; ++code) EXPECT_EQ(children[code].status.value().code, code);
  EXPECT_EQ(waitpid(stranger.process.pid(), nullptr, 0), stranger.process.pid());
}

TEST_P(Processes, GetTheirOwnEnvironmentFolderAndSession) {
  SpawnOptions options =
      shell("echo $NAME$HOME; pwd -P; set -- $(cat /proc/$$/stat); echo $(($6-$$))");
  options.environment = {"NAME=value"};
  options.directory = std::filesystem::canonical(path(""));
  options.detached = true;
  EXPECT_EQ(run(loop(), options), "value\n" + options.directory + "\n0\n");
}

TEST_P(Processes, AreSoughtOnTheirOwnPath) {
  std::ofstream(path("tool")) << "echo no shebang, $1";
  SpawnOptions options{.file = "tool", .arguments = {"name", "but it runs"}};
  options.environment = {"PATH=" + path("missing") + ":" + path("") + ":" + path("missing")};
  EXPECT_EQ(run(loop(), options), "EACCES");
  std::filesystem::permissions(path("tool"), std::filesystem::perms::owner_all);
  EXPECT_EQ(run(loop(), options), "no shebang, but it runs\n");
}

TEST_P(Processes, SayWhyTheyCannotStart) {
  EXPECT_EQ(run(loop(), {.file = path("missing")}), "ENOENT");
  EXPECT_EQ(run(loop(), {.file = "sh", .directory = path("missing")}), "ENOENT");
  EXPECT_EQ(run(loop(), shell(std::string("a\0b", 3))), "EINVAL");
  EXPECT_EQ(run(loop(), {.file = "sh", .stdio = {{.inherit = 9999}}}), "EBADF");
}

TEST_P(Processes, GetDescriptorsThatSwapPlacesAndNoOthers) {
  std::ofstream(path("a")) << "a";
  std::ofstream(path("b")) << "b";
  const Descriptor a = open(path("a").c_str(), O_RDONLY | O_CLOEXEC);
  const Descriptor b = open(path("b").c_str(), O_RDONLY | O_CLOEXEC);
  const auto unshared = tcp_pair();
  const auto name = [](Descriptor number) { return " /dev/fd/" + std::to_string(number); };
  SpawnOptions options = shell("cat" + name(a) + name(b) + "; test -e" +
                               name(unshared->near.descriptor()) + " && echo leaked");
  options.stdio.resize(b + 1);
  options.stdio[a].inherit = b;
  options.stdio[b].inherit = a;
  EXPECT_EQ(run(loop(), options), "ba");
  close(a);
  close(b);
}

TEST_P(Processes, ChangeUserOrAreRefused) {
  SpawnOptions options = shell("id -u; id -G");
  options.uid = options.gid = 4321;
  const uid_t own = geteuid();
  EXPECT_EQ(run(loop(), options), own == 0 ? "4321\n4321\n" : "EPERM");
  EXPECT_EQ(geteuid(), own);
}

}  // namespace
}  // namespace gyre
