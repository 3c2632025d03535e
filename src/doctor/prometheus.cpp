// The names and meanings of the metrics. They are public: dashboards depend on them.
#include "doctor/text.hpp"
#include "gyre/metrics.hpp"
#include "gyre/pool.hpp"

namespace gyre {
namespace {

using namespace std::chrono_literals;

std::string seconds_text(Duration duration) { return decimal(milliseconds(duration) / 1000, 6); }

std::string label(std::string_view name, std::string_view value) {
  std::string text = std::string(name) + "=\"";
  for (const char each : printable(value)) {
    if (each == '"' || each == '\\') text += '\\';
    text += each;
  }
  return text + '"';
}

class Exposition {
 public:
  void family(std::string_view name, std::string_view type, std::string_view help) {
    name_ = "gyre_" + std::string(name);
    text_.append("# HELP " + name_ + " ").append(help).append("\n");
    text_.append("# TYPE " + name_ + " ").append(type).append("\n");
  }
  void sample(const std::string& labels, const std::string& value, const char* suffix = "") {
    text_ += name_ + suffix + "{" + labels + "} " + value + "\n";
  }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string name_;
  std::string text_;
};

// As if lag had been sampled once in every millisecond.
void write_lag(Exposition& out, const std::string& thread, const LagHistogram& lag) {
  constexpr std::array<std::pair<const char*, Duration>, 12> bounds{{
      {"0.001", 1ms},
      {"0.005", 5ms},
      {"0.01", 10ms},
      {"0.025", 25ms},
      {"0.05", 50ms},
      {"0.1", 100ms},
      {"0.25", 250ms},
      {"0.5", 500ms},
      {"1", 1s},
      {"2.5", 2500ms},
      {"5", 5s},
      {"10", 10s},
  }};
  for (const auto& [name, bound] : bounds) {
    const Duration within = lag.total() - lag.time_above(bound);
    out.sample(thread + "," + label("le", name), std::to_string(within / 1ms), "_bucket");
  }
  const std::string count = std::to_string(lag.total() / 1ms);
  const double sum = milliseconds(lag.mean()) / 1000 * milliseconds(lag.total());
  out.sample(thread + "," + label("le", "+Inf"), count, "_bucket");
  out.sample(thread, decimal(sum, 3), "_sum");
  out.sample(thread, count, "_count");
}

void write_loops(Exposition& out, std::span<const ThreadFigures> loops) {
  const auto each = [&](const auto& write) {
    for (const auto& [name, figures] : loops) write(label("thread", name), figures);
  };
  using Labels = const std::string&;
  using Figures = const LoopFigures&;

  out.family("loop_lag_seconds", "histogram",
             "How long an event would wait for the loop, counted once per millisecond.");
  each([&](Labels thread, Figures loop) { write_lag(out, thread, loop.lag); });
  out.family("loop_held_seconds", "gauge", "How long the loop has now gone without polling.");
  each([&](Labels thread, Figures loop) { out.sample(thread, seconds_text(loop.held)); });
  out.family("loop_busy_seconds_total", "counter", "Time not asleep. Its rate is the utilization.");
  each([&](Labels thread, Figures loop) {
    out.sample(thread, seconds_text(loop.elapsed - loop.asleep));
  });
  out.family("loop_utilization_ratio", "gauge", "The share of the whole run not spent asleep.");
  each([&](Labels thread, Figures loop) { out.sample(thread, decimal(loop.utilization(), 6)); });
  out.family("loop_iterations_total", "counter", "Iterations begun.");
  each([&](Labels thread, Figures loop) { out.sample(thread, std::to_string(loop.iterations)); });
  out.family("loop_phase_seconds_total", "counter", "Time at work in each phase.");
  each([&](Labels thread, Figures loop) {
    for (std::size_t at = 0; at < phase_count; ++at) {
      out.sample(thread + "," + label("phase", phase_name(static_cast<Phase>(at))),
                 seconds_text(loop.phases[at]));
    }
  });
  out.family("loop_stalls_total", "counter", "Stalls that passed the watchdog's threshold.");
  each([&](Labels thread, Figures loop) {
    for (std::size_t at = 0; at < stall_kind_count; ++at) {
      out.sample(thread + "," + label("kind", stall_kind_name(static_cast<StallKind>(at))),
                 std::to_string(loop.stalls[at]));
    }
  });
}

void write_lanes(Exposition& out, const Pool& pool) {
  std::vector<std::pair<std::string, LaneStatistics>> lanes;
  for (const Lane* lane : pool.lanes()) {
    lanes.emplace_back(label("lane", lane->name()), lane->statistics());
  }
  const auto counts = [&](auto member) {
    for (const auto& [lane, figures] : lanes) out.sample(lane, std::to_string(figures.*member));
  };
  const auto times = [&](Duration LaneStatistics::* member) {
    for (const auto& [lane, figures] : lanes) out.sample(lane, seconds_text(figures.*member));
  };

  out.family("lane_queued_jobs", "gauge", "Jobs waiting for a thread.");
  counts(&LaneStatistics::queued);
  out.family("lane_running_jobs", "gauge", "Jobs that a thread is running.");
  counts(&LaneStatistics::running);
  out.family("lane_threads", "gauge", "Threads that exist.");
  counts(&LaneStatistics::threads);
  out.family("lane_size_threads", "gauge", "How many jobs may run at once.");
  counts(&LaneStatistics::size);
  out.family("lane_jobs_total", "counter", "Jobs that a thread has finished.");
  counts(&LaneStatistics::completed);
  out.family("lane_inline_jobs_total", "counter", "Jobs too small to be worth a thread.");
  counts(&LaneStatistics::inlined);
  out.family("lane_wait_seconds_total", "counter", "Time that finished jobs waited for a thread.");
  times(&LaneStatistics::wait_time);
  out.family("lane_run_seconds_total", "counter", "Time that finished jobs ran.");
  times(&LaneStatistics::run_time);
  out.family("lane_oldest_wait_seconds", "gauge", "How long the next job has waited so far.");
  times(&LaneStatistics::oldest_queued);
}

}  // namespace

std::string prometheus_text(std::span<const ThreadFigures> loops, const Pool* pool) {
  Exposition out;
  write_loops(out, loops);
  if (pool != nullptr) write_lanes(out, *pool);
  return out.text();
}

}  // namespace gyre
