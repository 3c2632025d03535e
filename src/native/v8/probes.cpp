#include "native/v8/probes.hpp"

#include <v8-statistics.h>

#include <format>

namespace gyre::probes {
namespace {

class Sink final : public v8::OutputStream {
 public:
  explicit Sink(const std::function<bool(std::string_view)>& write) : write_(write) {}
  int GetChunkSize() override { return 1 << 16; }
  void EndOfStream() override {}
  WriteResult WriteAsciiChunk(char* data, int size) override {
    return write_({data, static_cast<std::size_t>(size)}) ? kContinue : kAbort;
  }

 private:
  const std::function<bool(std::string_view)>& write_;
};

std::string quoted(v8::Isolate* isolate, v8::Local<v8::String> text) {
  std::string json = "\"";
  for (const char byte : js::to_utf8(isolate, text)) {
    const bool special = byte == '"' || byte == '\\' || static_cast<unsigned char>(byte) < ' ';
    json += special ? std::format("\\u{:04x}", +byte) : std::string(1, byte);
  }
  return json + '"';
}

// As deep as the stacks that were sampled, which start_heap() limits.
void describe_node(v8::Isolate* isolate, const v8::AllocationProfile::Node& node,
                   std::string& json) {
  std::size_t size = 0;
  for (const auto& allocation : node.allocations) size += allocation.size * allocation.count;
  json +=
      std::format(R"({{"selfSize":{},"id":{},"callFrame":{{"scriptId":{},"lineNumber":{},)"
                  R"("columnNumber":{},"functionName":{},"url":{}}},"children":[)",
                  size, node.node_id, node.script_id, node.line_number - 1, node.column_number - 1,
                  quoted(isolate, node.name), quoted(isolate, node.script_name));
  for (const auto* child : node.children) {
    if (json.back() != '[') json += ',';
    describe_node(isolate, *child, json);
  }
  json += "]}";
}

std::unexpected<js::Failure> refusal(const char* code, const char* message) {
  return std::unexpected(js::Failure{code, message});
}

}  // namespace

Figures heap_statistics(js::Runtime& runtime) {
  v8::HeapStatistics heap;
  runtime.isolate()->GetHeapStatistics(&heap);
  return {{"total_heap_size", heap.total_heap_size()},
          {"total_heap_size_executable", heap.total_heap_size_executable()},
          {"total_physical_size", heap.total_physical_size()},
          {"total_available_size", heap.total_available_size()},
          {"used_heap_size", heap.used_heap_size()},
          {"heap_size_limit", heap.heap_size_limit()},
          {"malloced_memory", heap.malloced_memory()},
          {"peak_malloced_memory", heap.peak_malloced_memory()},
          {"does_zap_garbage", heap.does_zap_garbage()},
          {"number_of_native_contexts", heap.number_of_native_contexts()},
          {"number_of_detached_contexts", heap.number_of_detached_contexts()},
          {"total_global_handles_size", heap.total_global_handles_size()},
          {"used_global_handles_size", heap.used_global_handles_size()},
          {"external_memory", heap.external_memory()},
          {"total_allocated_bytes", heap.total_allocated_bytes()}};
}

Spaces space_statistics(js::Runtime& runtime) {
  Spaces spaces;
  for (std::size_t index = 0; index < runtime.isolate()->NumberOfHeapSpaces(); index++) {
    v8::HeapSpaceStatistics space;
    runtime.isolate()->GetHeapSpaceStatistics(&space, index);
    spaces.emplace_back(space.space_name(),
                        Figures{{"space_size", space.space_size()},
                                {"space_used_size", space.space_used_size()},
                                {"space_available_size", space.space_available_size()},
                                {"physical_space_size", space.physical_space_size()}});
  }
  return spaces;
}

void heap_snapshot(js::Runtime& runtime, bool internals, bool numbers,
                   const std::function<bool(std::string_view)>& write) {
  using Profiler = v8::HeapProfiler;
  Profiler::HeapSnapshotOptions options;
  if (internals) options.snapshot_mode = Profiler::HeapSnapshotMode::kExposeInternals;
  if (numbers) options.numerics_mode = Profiler::NumericsMode::kExposeNumericValues;
  Profiler* profiler = runtime.isolate()->GetHeapProfiler();
  Sink sink(write);
  profiler->TakeHeapSnapshot(options)->Serialize(&sink);
  profiler->DeleteAllHeapSnapshots();
}

std::vector<js::Bytes> snapshot_pieces(js::Runtime& runtime, bool internals, bool numbers) {
  std::vector<js::Bytes> pieces;
  heap_snapshot(runtime, internals, numbers, [&](std::string_view piece) {
    pieces.emplace_back(std::as_bytes(std::span(piece)));
    return true;
  });
  return pieces;
}

Profilers::~Profilers() {
  for (const std::uint32_t id : running_) cpu_->Stop(id);  // V8 crashes on one that is left.
  if (cpu_ != nullptr) cpu_->Dispose();
  if (sampling_heap_) runtime_.isolate()->GetHeapProfiler()->StopSamplingHeapProfiler();
}

js::Outcome<std::uint32_t> Profilers::start_cpu(int interval_us, std::uint32_t most_samples) {
  if (cpu_ == nullptr) cpu_ = v8::CpuProfiler::New(runtime_.isolate());
  const auto limit = most_samples > 0 ? most_samples : v8::CpuProfilingOptions::kNoSampleLimit;
  const auto started =
      cpu_->Start(v8::CpuProfilingOptions(v8::kLeafNodeLineNumbers, limit, interval_us));
  if (started.status != v8::CpuProfilingStatus::kStarted) {
    return refusal("ERR_CPU_PROFILE_TOO_MANY", "There are too many CPU profiles");
  }
  running_.push_back(started.id);
  return started.id;
}

js::Outcome<std::string> Profilers::stop_cpu(std::uint32_t id) {
  v8::CpuProfile* profile = std::erase(running_, id) > 0 ? cpu_->Stop(id) : nullptr;
  if (profile == nullptr) return refusal("ERR_CPU_PROFILE_NOT_STARTED", "CPU profile not started");
  std::string json;
  const std::function<bool(std::string_view)> append = [&](std::string_view piece) {
    json += piece;
    return true;
  };
  Sink sink(append);
  profile->Serialize(&sink);
  profile->Delete();
  return json;
}

js::Outcome<void> Profilers::start_heap(std::uint32_t interval_bytes, int depth, int flags) {
  constexpr int deepest = 1024;
  if (std::exchange(sampling_heap_, true)) {
    return refusal("ERR_HEAP_PROFILE_HAVE_BEEN_STARTED", "Heap profile has been started");
  }
  runtime_.isolate()->GetHeapProfiler()->StartSamplingHeapProfiler(
      interval_bytes, std::min(depth, deepest),
      static_cast<v8::HeapProfiler::SamplingFlags>(flags));
  return {};
}

js::Outcome<std::string> Profilers::stop_heap() {
  if (!std::exchange(sampling_heap_, false)) {
    return refusal("ERR_HEAP_PROFILE_NOT_STARTED", "Heap profile not started");
  }
  v8::Isolate* isolate = runtime_.isolate();
  const v8::HandleScope scope(isolate);
  const std::unique_ptr<v8::AllocationProfile> profile(
      isolate->GetHeapProfiler()->GetAllocationProfile());
  std::string json = R"({"samples":[)";
  for (const auto& sample : profile->GetSamples()) {
    if (json.back() != '[') json += ',';
    json += std::format(R"({{"size":{},"nodeId":{},"ordinal":{}}})", sample.size * sample.count,
                        sample.node_id, sample.sample_id);
  }
  json += R"(],"head":)";
  describe_node(isolate, *profile->GetRootNode(), json);
  isolate->GetHeapProfiler()->StopSamplingHeapProfiler();
  return json + '}';
}

}  // namespace gyre::probes
