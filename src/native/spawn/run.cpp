#include "native/spawn/run.hpp"

#include <deque>

namespace gyre {
namespace {

class Run {
 public:
  Run(Loop& loop, RunLimits limits)
      : loop_(loop),
        limits_(limits),
        child_(loop, bind<&Run::exited>(this)),
        deadline_(loop, bind<&Run::timed_out>(this)) {}

  RunOutcome to_the_end(SpawnOptions& options, std::span<RunPipe> pipes) {
    for (RunPipe& pipe : pipes) {
      options.stdio[pipe.position].pipe = &links_.emplace_back(*this, pipe).stream;
    }
    if (auto started = child_.spawn(options); !started) return {0, {}, started.error()};
    outcome_.pid = child_.pid();
    for (Link& link : links_) link.start();
    if (limits_.time != forever) deadline_.start(limits_.time);
    deadline_.unref();
    loop_.run();
    return outcome_;
  }

 private:
  struct Link {
    Link(Run& owner, RunPipe& joined) : run(owner), pipe(joined), stream(owner.loop_) {}

    void start() {
      if (pipe.position > 0) note(stream.read_start(bind<&Link::received>(this)));
      if (!pipe.input.empty()) {
        request.buffers = {&pipe.input, 1};
        request.done = bind<&Link::note>(this);
        stream.write(request);
      }
      // A child that has closed its end already needs no telling.
      std::ignore = stream.shutdown({});
    }

    void note(Result<void> result) {
      if (!result && !run.outcome_.error) run.outcome_.error = result.error();
    }

    void received(Result<std::span<std::byte>> bytes) {
      if (!bytes) return;
      pipe.output.insert(pipe.output.end(), bytes->begin(), bytes->end());
      run.received_ += static_cast<double>(bytes->size());
      if (run.received_ > run.limits_.output_size) run.give_up(Errc::enobufs);
    }

    Run& run;
    RunPipe& pipe;
    WriteRequest request;
    Stream stream;
  };

  void exited(ExitStatus status) { outcome_.exit = status; }
  void timed_out() { give_up(Errc::etimedout); }

  // The pipes go too, since the child's own children may hold them open.
  void give_up(Errc reason) {
    outcome_.error = Error{reason};
    deadline_.stop();
    std::ignore = child_.kill(limits_.signal);
    for (Link& link : links_) link.stream.close();
  }

  Loop& loop_;
  RunLimits limits_;
  RunOutcome outcome_;
  double received_ = 0;
  Process child_;
  Timer deadline_;
  std::deque<Link> links_;
};

}  // namespace

RunOutcome run_child(SpawnOptions options, std::span<RunPipe> pipes, RunLimits limits) {
  // A ring costs far more to set up than one child's few reads would win back.
  auto loop = Loop::create({.backend = BackendKind::epoll});
  if (!loop) return {0, {}, loop.error()};
  return Run(**loop, limits).to_the_end(options, pipes);
}

}  // namespace gyre
