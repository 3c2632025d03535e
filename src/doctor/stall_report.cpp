// A stall in words.
#include <array>
#include <utility>

#include "doctor/text.hpp"

namespace gyre {

const char* stall_kind_name(StallKind kind) {
  static constexpr std::array<const char*, stall_kind_count> names{"blocked", "nextTick",
                                                                   "microtask", "pool"};
  return names[static_cast<std::size_t>(kind)];
}

std::string place_text(const StackFrame& frame) {
  std::string place = printable(frame.file);
  if (frame.line > 0) place += ":" + std::to_string(frame.line);
  if (frame.line > 0 && frame.column > 0) place += ":" + std::to_string(frame.column);
  return place;
}

std::string frame_text(const StackFrame& frame) {
  if (frame.function.empty()) return place_text(frame);
  return printable(frame.function) + " (" + place_text(frame) + ")";
}

std::string culprit_text(const Stall& stall) {
  switch (stall.kind) {
    case StallKind::next_tick: return "nextTick recursion";
    case StallKind::microtask: return "promise recursion";
    case StallKind::pool: return "a backlog in the " + printable(stall.lane) + " lane";
    case StallKind::blocked: break;
  }
  return "one long callback" + (stall.cause.empty() ? "" : ", in " + printable(stall.cause));
}

std::string report_row(std::string_view label, const std::string& text, Ink ink) {
  constexpr std::size_t width = 11;
  return ink.dim(std::string(width - label.size(), ' ').append(label)) + "  " + text + "\n";
}

std::string stall_rows(const Stall& stall, Ink ink, const std::string& excerpt) {
  constexpr std::size_t most_frames = 10;
  std::string rows;
  if (!stall.request.empty()) rows += report_row("serving", printable(stall.request), ink);
  const char* label = stall.kind == StallKind::pool ? "queued by"
                      : stall.stack_is_partial      ? "callback"
                                                    : "at";
  for (std::size_t at = 0; at < stall.stack.size() && at < most_frames; ++at) {
    rows += report_row(std::exchange(label, ""), frame_text(stall.stack[at]), ink);
  }
  rows += excerpt;
  label = "waiting";
  for (const std::string& waiter : stall.waiting) {
    rows += report_row(std::exchange(label, ""), printable(waiter), ink);
  }
  if (!stall.remedy.empty()) rows += report_row("try", ink.good(printable(stall.remedy)), ink);
  return rows;
}

std::string stall_report(const Stall& stall, bool color) {
  const Ink ink{color};
  const std::string length = duration_text(stall.length);
  const std::string lane = "the " + printable(stall.lane) + " lane";
  const bool in_pool = stall.kind == StallKind::pool;
  if (stall.ended) {
    return "gyre: " +
           (in_pool ? "the longest wait in " + lane + " was " + ink.bold(length)
                    : "the event loop was held for " + ink.bold(length) + " in all") +
           "\n";
  }
  const std::string headline =
      in_pool ? "jobs have waited " + length + " for a thread in " + lane
              : "the event loop has been held for " + length + " by " + culprit_text(stall);
  return "gyre: " + ink.alarm(headline) + "\n" + stall_rows(stall, ink);
}

}  // namespace gyre
