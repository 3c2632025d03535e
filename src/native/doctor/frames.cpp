#include "native/doctor/frames.hpp"

#include <v8-debug.h>

#include <map>
#include <mutex>

#include "engine/values.hpp"

namespace gyre::doctor {
namespace {

struct MapUrls {
  std::mutex mutex;
  std::map<std::string, std::string> by_file;
};

// Never destroyed, since other threads may outlast the main one.
MapUrls& map_urls() {
  static MapUrls& urls = *new MapUrls;
  return urls;
}

std::string text_of(v8::Isolate* isolate, js::Value value) {
  return value.IsEmpty() || !value->IsString() ? "" : js::to_utf8(isolate, value.As<v8::String>());
}

void note_map_url(v8::Isolate* isolate, const std::string& file, js::Value url) {
  if (url.IsEmpty() || !url->IsString() || url.As<v8::String>()->Length() == 0) return;
  const std::scoped_lock lock(map_urls().mutex);
  if (!map_urls().by_file.contains(file)) map_urls().by_file[file] = text_of(isolate, url);
}

}  // namespace

bool is_program_file(std::string_view file) { return !file.empty() && !file.starts_with("node:"); }

Stack program_stack(v8::Isolate* isolate) {
  constexpr int deepest = 32;
  constexpr std::size_t most_frames = 10;
  const v8::HandleScope scope(isolate);
  const auto trace = v8::StackTrace::CurrentStackTrace(isolate, deepest);
  Stack stack;
  for (int at = 0; at < trace->GetFrameCount() && stack.size() < most_frames; ++at) {
    const auto frame = trace->GetFrame(isolate, at);
    std::string file = text_of(isolate, frame->GetScriptNameOrSourceURL());
    if (!is_program_file(file)) continue;
    note_map_url(isolate, file, frame->GetScriptSourceMappingURL());
    stack.push_back({text_of(isolate, frame->GetFunctionName()), std::move(file),
                     frame->GetLineNumber(), frame->GetColumn()});
  }
  return stack;
}

std::optional<StackFrame> frame_of(v8::Isolate* isolate, v8::Local<v8::Function> function) {
  const v8::ScriptOrigin origin = function->GetScriptOrigin();
  std::string file = text_of(isolate, origin.ResourceName());
  if (!is_program_file(file)) return {};
  note_map_url(isolate, file, origin.SourceMapUrl());
  v8::Location start = function->GetScriptLocation();
  return StackFrame{text_of(isolate, function->GetDebugName()), std::move(file),
                    start.GetLineNumber() + 1, start.GetColumnNumber() + 1};
}

std::optional<std::string> source_map_url(const std::string& file) {
  const std::scoped_lock lock(map_urls().mutex);
  const auto found = map_urls().by_file.find(file);
  if (found == map_urls().by_file.end()) return {};
  return found->second;
}

}  // namespace gyre::doctor
