#include "native/doctor/monitor.hpp"

#include <charconv>
#include <csignal>
#include <filesystem>

#include "gyre/signal.hpp"
#include "gyre/tty.hpp"
#include "native/doctor/consult.hpp"
#include "native/doctor/output.hpp"
#include "native/doctor/records.hpp"
#include "native/doctor/watch.hpp"

namespace gyre::doctor {
namespace {

using namespace std::chrono_literals;
using Opened = std::expected<void, std::string>;

constexpr Duration usual_threshold = 500ms;
constexpr Duration doctor_threshold = 100ms;

Monitor* the_monitor = nullptr;

template <class T>
std::optional<T> whole_number(std::string_view text) {
  T number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::unexpected<std::string> cannot(const std::string& action, Error error) {
  return std::unexpected("cannot " + action + ": " + error.message() + " (" + error.name() + ")");
}

// Children inherit GYRE_OPTIONS, and must not take their parent's file or port. So the first
// process to find the flag there leaves a mark in the environment.
std::optional<std::string> own_flag(const Launch& launch, std::string_view name, const char* mark) {
  const auto given = launch.flag(name);
  if (!given) return {};
  std::string value(*given);
  if (const char* taken = std::getenv(mark); taken != nullptr && value == taken) return {};
  for (const char* variable : {"GYRE_OPTIONS", "NODE_OPTIONS"}) {
    const char* options = std::getenv(variable);
    if (options == nullptr) continue;
    const std::string words = options + std::string(" ");
    if (words.contains(std::string(name) + " ") || words.contains(std::string(name) + "=")) {
      setenv(mark, value.c_str(), 1);
    }
  }
  return value;
}

}  // namespace

Monitor& Monitor::get() { return *the_monitor; }

Opened Monitor::open(js::Engine& engine, const Launch& launch) {
  the_monitor = new Monitor(engine);
  Settings& settings = the_monitor->settings_;
  settings.diagnoses = launch.command == "doctor";
  settings.explains = launch.command == "explain";
  settings.notice_ink = ink_for(STDERR_FILENO);
  if (settings.explains) settings.timeline_ink = ink_for(STDOUT_FILENO);
  if (Opened read = the_monitor->read_threshold(launch); !read) return read;
  return the_monitor->open_outputs(launch);
}

Opened Monitor::read_threshold(const Launch& launch) {
  // A search runs the program hundreds of times, and has limits of its own.
  Duration length = launch.command == "explore" ? 0ms : usual_threshold;
  if (const auto given = launch.flag("--stall-ms")) {
    const auto number = whole_number<std::uint32_t>(*given);
    if (!number) {
      return std::unexpected("invalid value for --stall-ms: '" + printable(*given) +
                             "' is not a whole number of milliseconds");
    }
    length = std::chrono::milliseconds(*number);
    settings_.is_asked = *number > 0;
  }
  settings_.speaks_at = length > 0ms ? length : forever;
  settings_.threshold = settings_.diagnoses && !settings_.is_asked ? doctor_threshold : length;
  return {};
}

// A path that cannot be written is refused now, and not after a long run.
Opened Monitor::open_outputs(const Launch& launch) {
  for (const char* flag : {"--json", "--html"}) {
    if (!settings_.diagnoses) break;
    const std::string path(launch.flag(flag).value_or(""));
    std::error_code ignored;
    report_paths_.push_back(path.empty() ? "" : std::filesystem::absolute(path, ignored).string());
    if (path.empty()) continue;
    std::FILE* file = std::fopen(path.c_str(), "ae");
    if (file == nullptr)
      return cannot("write " + printable(path), Error::from_errno(errno, "open"));
    std::fclose(file);
  }
  program_ =
      launch.flag("--eval") || launch.arguments.empty() ? "[eval]" : launch.arguments.front();
  if (const auto path = own_flag(launch, "--trace", "GYRE_TRACE_TAKEN")) {
    auto opened = Trace::open(*path);
    if (!opened) return cannot("write " + printable(*path), opened.error());
    trace_ = std::move(*opened);
    trace_path_ = *path;
  }
  const auto address = own_flag(launch, "--metrics", "GYRE_METRICS_TAKEN");
  return address ? serve_metrics(*address) : Opened();
}

Opened Monitor::serve_metrics(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  std::string host = colon == std::string::npos ? "" : address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty() || host == "localhost") host = "127.0.0.1";
  const auto port = whole_number<std::uint16_t>(std::string_view(address).substr(colon + 1));
  const auto parsed = SocketAddress::parse(host, port.value_or(0));
  if (!port || !parsed) {
    return std::unexpected("invalid value for --metrics: '" + printable(address) +
                           "' is not a port, or an IP address and a port such as 0.0.0.0:9464");
  }
  auto started = MetricsServer::start(*parsed, [this] {
    std::vector<ThreadFigures> loops;
    const std::scoped_lock lock(mutex_);
    loops.reserve(watches_.size());
    for (const Watch* watch : watches_) loops.push_back({watch->name(), watch->figures()});
    std::ranges::sort(loops, {}, &ThreadFigures::thread);
    return prometheus_text(loops, &engine_.pool);
  });
  if (!started) return cannot("serve metrics on " + printable(address), started.error());
  metrics_ = std::move(*started);
  settings_.serves_metrics = true;
  if (*port == 0) {
    print_notice("gyre: metrics are at http://" + (host.contains(':') ? "[" + host + "]" : host) +
                 ":" + std::to_string(metrics_->address().port) + "/metrics\n");
  }
  return {};
}

void Monitor::enrol(Watch& watch) {
  const std::scoped_lock lock(mutex_);
  watches_.insert(&watch);
}

void Monitor::withdraw(Watch& watch) {
  constexpr std::size_t most_threads = 1000;
  const std::scoped_lock lock(mutex_);
  if (watches_.erase(&watch) == 0) return;
  if (settings_.diagnoses) summaries_.push_back(watch.summary());
  if (summaries_.size() > most_threads) summaries_.pop_front();
  changed_.notify();
}

bool Monitor::may_warn() {
  constexpr std::size_t most_warnings = 5;
  if (settings_.is_asked) return true;
  const std::scoped_lock lock(warnings_mutex_);
  while (!warnings_.empty() && real_now() - warnings_.front() > 1min) warnings_.pop_front();
  if (warnings_.size() == most_warnings) return false;
  warnings_.push_back(real_now());
  return true;
}

void Monitor::set_heard(int signal, bool heard) {
  if (static_cast<std::size_t>(signal) < listening_.size()) listening_[signal].heard = heard;
}

void Monitor::claim(int signal) {
  if (static_cast<std::size_t>(signal) < listening_.size()) ++listening_[signal].claims;
}

void Monitor::catch_signals() {
  if (!settings_.diagnoses && !settings_.explains && !trace_) return;
  std::unique_lock lock(mutex_);
  if (!signal_thread_.start({.name = "gyre-signals"}, bind<&Monitor::await_signal>(this))) return;
  changed_.wait_until(lock, never, [this] { return awaiting_; });
}

// On a thread of its own, since the program's loop may be stuck.
void Monitor::await_signal() {
  const auto created = Loop::create({.backend = BackendKind::epoll});
  const auto announce = [this] {
    const std::scoped_lock lock(mutex_);
    awaiting_ = true;
    changed_.notify();
  };
  if (!created) return announce();
  Loop& loop = **created;
  int owed = 0;
  auto end_by = [&](int number) {
    signal_ = number;
    loop.stop();
  };
  // The doctor waits only so long for a program that listens, but is too stuck to hear.
  auto check_claim = [&] {
    if (listening_[owed].claims < 0) end_by(owed);
  };
  Timer patience(loop, check_claim);
  // A listener that removes itself has claimed the signal first, so one of the two shows.
  auto on_signal = [&](int number) {
    if (!listening_[number].heard && listening_[number].claims <= 0) return end_by(number);
    --listening_[number].claims;
    owed = number;
    if (settings_.diagnoses && !patience.active()) patience.start(3s);
  };
  Wakeup stop(loop, bind<&Loop::stop>(&loop));
  {
    Signal interrupt(loop, on_signal);
    Signal terminate(loop, on_signal);
    std::ignore = interrupt.start(SIGINT);
    std::ignore = terminate.start(SIGTERM);
    stop_awaiting_ = &stop;
    announce();
    loop.run();
  }
  if (signal_ == 0) return;
  conclude();
  restore_stdio();
  std::signal(signal_, SIG_DFL);
  raise(signal_);
}

// If a signal has come, its thread ends the process and the join never returns.
void Monitor::end_run() {
  if (Wakeup* stop = stop_awaiting_.exchange(nullptr)) stop->send();
  signal_thread_.join();
  conclude();
}

// A thread closes best from its loop, where JavaScript may run. Failing that it closes within an
// interrupt, and failing that, what it had told the watchdog must do.
void Monitor::close_watches() {
  std::unique_lock lock(mutex_);
  const auto all_closed = [this] { return watches_.empty(); };
  for (Watch* watch : watches_) watch->ask_to_close();
  if (changed_.wait_until(lock, real_now() + 500ms, all_closed)) return;
  for (Watch* watch : watches_) watch->interrupt_to_close();
  if (changed_.wait_until(lock, real_now() + 2s, all_closed)) return;
  for (Watch* watch : std::exchange(watches_, {})) {
    watch->stop_watching();
    if (settings_.diagnoses) summaries_.push_back(watch->summary());
  }
}

void Monitor::conclude() {
  if (!settings_.diagnoses && !settings_.explains && !trace_) return;
  close_watches();
  if (const auto finished = trace_ ? trace_->finish() : Result<void>(); !finished) {
    const bool is_full = finished.error().code == Errc::efbig;
    print_notice("gyre: the trace in " + printable(trace_path_) + " stops early: " +
                 (is_full ? "it reached its size limit" : finished.error().message()) + "\n");
  }
  if (!settings_.diagnoses) return;
  std::unique_lock lock(mutex_);
  const std::string run =
      "{\"program\":" + json_string(program_) + ",\"signal\":" + std::to_string(signal_) +
      ",\"thresholdMs\":" + decimal(milliseconds(settings_.threshold), 0) +
      ",\"color\":" + (settings_.notice_ink.color ? "true" : "false") +
      ",\"lanes\":" + lanes_json(engine_.pool) +
      ",\"threads\":" + json_array(std::vector(summaries_.begin(), summaries_.end())) + "}";
  lock.unlock();
  const auto reported = consult(engine_, {"report", run, report_paths_[0], report_paths_[1]});
  if (!reported)
    print_notice("gyre: " + cannot("make the report", reported.error()).error() + "\n");
}

}  // namespace gyre::doctor
