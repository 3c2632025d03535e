#include "native/doctor/records.hpp"

#include "doctor/text.hpp"
#include "gyre/pool.hpp"

namespace gyre::doctor {
namespace {

class JsonObject {
 public:
  JsonObject& json(std::string_view name, const std::string& value) {
    fields_ += (fields_.empty() ? "" : ",") + json_string(name) + ":" + value;
    return *this;
  }
  JsonObject& text(std::string_view name, std::string_view value) {
    return json(name, json_string(value));
  }
  JsonObject& count(std::string_view name, std::uint64_t value) {
    return json(name, std::to_string(value));
  }
  JsonObject& ms(std::string_view name, Duration value) {
    return json(name, decimal(milliseconds(value), 3));
  }
  [[nodiscard]] std::string close() const { return "{" + fields_ + "}"; }

 private:
  std::string fields_;
};

std::string array_of(const auto& items, auto to_json) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ",") + to_json(item);
  return "[" + text + "]";
}

}  // namespace

std::string json_array(std::span<const std::string> values) {
  return array_of(values, [](const std::string& value) { return value; });
}

std::string stack_json(const Stack& stack) {
  return array_of(stack, [](const StackFrame& frame) {
    return JsonObject()
        .text("function", frame.function)
        .text("file", frame.file)
        .count("line", std::max(frame.line, 0))
        .count("column", std::max(frame.column, 0))
        .close();
  });
}

std::string stall_json(const Stall& stall, Instant origin) {
  JsonObject object;
  object.text("kind", stall_kind_name(stall.kind)).ms("ms", stall.length);
  object.ms("startMs", stall.began - origin);
  if (stall.kind == StallKind::pool) {
    object.text("lane", stall.lane);
  } else {
    object.text("phase", phase_name(stall.phase));
  }
  if (!stall.cause.empty()) object.text("cause", stall.cause);
  if (!stall.request.empty()) object.text("request", stall.request);
  object.json("stack", stack_json(stall.stack));
  object.json("stackIsPartial", stall.stack_is_partial ? "true" : "false");
  object.json("waiting", array_of(stall.waiting, json_string));
  return object.text("remedy", stall.remedy).close();
}

std::string figures_json(const LoopFigures& figures) {
  JsonObject lag;
  lag.ms("mean", figures.lag.mean()).ms("p50", figures.lag.percentile(50));
  lag.ms("p90", figures.lag.percentile(90)).ms("p99", figures.lag.percentile(99));
  lag.ms("max", figures.lag.max());
  JsonObject phases;
  for (std::size_t at = 0; at < phase_count; ++at) {
    phases.ms(phase_name(static_cast<Phase>(at)), figures.phases[at]);
  }
  JsonObject stalls;
  for (std::size_t at = 0; at < stall_kind_count; ++at) {
    stalls.count(stall_kind_name(static_cast<StallKind>(at)), figures.stalls[at]);
  }
  return JsonObject()
      .ms("elapsedMs", figures.elapsed)
      .ms("asleepMs", figures.asleep)
      .json("utilization", decimal(figures.utilization(), 6))
      .count("iterations", figures.iterations)
      .json("lag", lag.close())
      .json("phases", phases.close())
      .json("stalls", stalls.close())
      .close();
}

std::string history_json(const LoopFigures& figures) {
  const auto& [step, worst] = figures.history;
  const auto used =
      std::span(worst).first(std::min<std::size_t>(figures.elapsed / step + 1, worst.size()));
  return JsonObject()
      .ms("stepMs", step)
      .json("worstMs", array_of(used, [](Duration lag) { return decimal(milliseconds(lag), 1); }))
      .close();
}

std::string lanes_json(const Pool& pool) {
  return array_of(pool.lanes(), [](const Lane* lane) {
    const LaneStatistics figures = lane->statistics();
    return JsonObject()
        .text("name", lane->name())
        .count("size", figures.size)
        .count("threads", figures.threads)
        .count("queued", figures.queued)
        .count("running", figures.running)
        .count("completed", figures.completed)
        .count("inlined", figures.inlined)
        .ms("waitMs", figures.wait_time)
        .ms("runMs", figures.run_time)
        .ms("longestWaitMs", std::max(figures.longest_wait, figures.oldest_queued))
        .close();
  });
}

}  // namespace gyre::doctor
