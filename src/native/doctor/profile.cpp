#include "native/doctor/profile.hpp"

#include <v8-profiler.h>

#include <algorithm>
#include <map>
#include <utility>

#include "native/doctor/frames.hpp"

namespace gyre::doctor {
namespace {

// A stall of 100 ms gets 25 samples.
constexpr int sampling_interval_us = 8000;

using Node = v8::CpuProfileNode;

// A node's samples are kept by line only as totals, so this is its busiest line of the period.
void set_busiest_line(const Node& node, StackFrame& frame) {
  std::vector<Node::LineTick> ticks(node.GetHitLineCount());
  if (ticks.empty() || !node.GetLineTicks(ticks.data(), ticks.size())) return;
  const auto busiest = std::ranges::max_element(ticks, {}, &Node::LineTick::hit_count);
  frame.line = busiest->line;
  frame.column = busiest->column;
}

// The outermost first. In kCallerLineNumbers mode, a node's line is where its parent called it.
Stack path_to(const Node* leaf) {
  Stack path;
  const Node* callee = nullptr;
  for (const Node* node = leaf; node != nullptr; callee = std::exchange(node, node->GetParent())) {
    if (!is_program_file(node->GetScriptResourceNameStr())) continue;
    StackFrame frame{node->GetFunctionNameStr(), node->GetScriptResourceNameStr()};
    if (callee == nullptr) {
      set_busiest_line(*node, frame);
    } else {
      frame.line = callee->GetLineNumber();
      frame.column = callee->GetColumnNumber();
    }
    path.push_back(std::move(frame));
  }
  std::ranges::reverse(path);
  return path;
}

using Paths = std::vector<std::pair<Stack, int>>;

// Keeps the paths whose frame at this depth has the key with the most samples, and counts those.
int keep_heaviest(Paths& paths, std::size_t depth, auto key_of) {
  std::erase_if(paths, [depth](const auto& path) { return path.first.size() <= depth; });
  std::map<StackFrame, int> weights;
  for (const auto& [path, samples] : paths) weights[key_of(path[depth])] += samples;
  const auto heaviest =
      std::ranges::max_element(weights, {}, &decltype(weights)::value_type::second);
  if (heaviest == weights.end()) return 0;
  std::erase_if(paths,
                [&](const auto& path) { return key_of(path.first[depth]) != heaviest->first; });
  return heaviest->second;
}

// Goes inwards for as long as one callee has a third of its caller's time.
Stack heaviest_of(Paths paths) {
  constexpr std::size_t most_frames = 32;
  const auto function = [](const StackFrame& frame) {
    return StackFrame{frame.function, frame.file};
  };
  const auto line = [](const StackFrame& frame) { return frame; };
  Stack stack;
  for (int caller = 0; 3 * keep_heaviest(paths, stack.size(), function) > caller;) {
    caller = keep_heaviest(paths, stack.size(), line);
    stack.push_back(paths.front().first[stack.size()]);
  }
  std::ranges::reverse(stack);
  if (stack.size() > most_frames) stack.resize(most_frames);
  return stack;
}

}  // namespace

Profile::Profile(v8::Isolate* isolate)
    : isolate_(isolate), profiler_(v8::CpuProfiler::New(isolate, v8::kStandardNaming)) {
  v8::CpuProfiler::UseDetailedSourcePositionsForProfiling(isolate);
  profiler_->SetSamplingInterval(sampling_interval_us);
  profiler_->SetUsePreciseSampling(false);
  running_ = begin_period();
}

// Disposing of the profiler deletes its profiles.
Profile::~Profile() {
  end_period(false);
  profiler_->Dispose();
}

std::uint32_t Profile::begin_period() {
  const v8::HandleScope scope(isolate_);
  return profiler_->Start(v8::CpuProfilingOptions(v8::kCallerLineNumbers)).id;
}

// The next begins first, since a profiler that has stopped must walk the heap to start again.
void Profile::end_period(bool begin_another) {
  if (running_ == 0) return;
  const std::uint32_t ending = std::exchange(running_, begin_another ? begin_period() : 0);
  v8::CpuProfile* oldest = std::exchange(ended_[1], ended_[0]);
  ended_[0] = profiler_->Stop(ending);
  if (oldest != nullptr) oldest->Delete();
}

// V8 stamps its samples with the monotonic clock, in microseconds.
Stack Profile::heaviest_stack(Instant from, Instant to) const {
  std::map<const Node*, int> leaves;
  for (const v8::CpuProfile* profile : ended_) {
    for (int at = 0; profile != nullptr && at < profile->GetSamplesCount(); ++at) {
      const Instant taken{std::chrono::microseconds(profile->GetSampleTimestamp(at))};
      if (from <= taken && taken <= to) ++leaves[profile->GetSample(at)];
    }
  }
  Paths paths;
  for (const auto& [leaf, samples] : leaves) paths.emplace_back(path_to(leaf), samples);
  return heaviest_of(std::move(paths));
}

}  // namespace gyre::doctor
