// gyre:native/v8: what node:v8 shows of the engine.
#include "engine/module.hpp"

#include <v8-cppgc.h>
#include <v8-initialization.h>
#include <v8-script.h>
#include <v8-statistics.h>

#include <cstdio>

#include "gyre/loop.hpp"
#include "native/v8/probes.hpp"
#include "native/v8/serdes.hpp"

namespace gyre {
namespace {

using probes::Figures;

template <class T, class... Rest>
std::unique_ptr<T> make_owned(js::Runtime& runtime, js::Value owner, Rest... rest) {
  auto made = std::make_unique<T>(runtime, std::move(rest)...);
  made->set_owner(owner);
  return made;
}

void set_flags(const std::string& flags) { v8::V8::SetFlagsFromString(flags.data(), flags.size()); }

Figures code_statistics(js::Runtime& runtime) {
  v8::HeapCodeStatistics code;
  runtime.isolate()->GetHeapCodeAndMetadataStatistics(&code);
  return {{"code_and_metadata_size", code.code_and_metadata_size()},
          {"bytecode_and_metadata_size", code.bytecode_and_metadata_size()},
          {"external_script_source_size", code.external_script_source_size()},
          {"cpu_profiler_metadata_size", code.cpu_profiler_metadata_size()}};
}

// Committed, resident and used bytes.
Figures sizes_of(const auto& part) {
  return {{"committed_size_bytes", part.committed_size_bytes},
          {"resident_size_bytes", part.resident_size_bytes},
          {"used_size_bytes", part.used_size_bytes}};
}

// The heap of V8's own C++ objects, and its spaces.
std::pair<Figures, std::vector<std::pair<std::string, Figures>>> cpp_heap_statistics(
    js::Runtime& runtime, bool detailed) {
  using Statistics = cppgc::HeapStatistics;
  const Statistics heap = runtime.isolate()->GetCppHeap()->CollectStatistics(
      detailed ? Statistics::kDetailed : Statistics::kBrief);
  std::vector<std::pair<std::string, Figures>> spaces;
  spaces.reserve(heap.space_stats.size());
  for (const auto& space : heap.space_stats) spaces.emplace_back(space.name, sizes_of(space));
  return {sizes_of(heap), std::move(spaces)};
}

std::expected<void, js::FileError> write_snapshot(js::Runtime& runtime, const std::string& path,
                                                  bool internals, bool numbers) {
  auto failure = [&](const char* call) {
    return std::unexpected(js::FileError{Error::from_errno(errno, call), path, {}});
  };
  std::FILE* file = std::fopen(path.c_str(), "we");
  if (file == nullptr) return failure("open");
  probes::heap_snapshot(runtime, internals, numbers, [&](std::string_view piece) {
    return std::fwrite(piece.data(), 1, piece.size(), file) == piece.size();
  });
  const bool spoilt = std::ferror(file) != 0;
  if (std::fclose(file) != 0 || spoilt) return failure("write");
  return {};
}

// Writes a snapshot when the heap is first about to overflow.
class LastSnapshot final : public js::State {
 public:
  explicit LastSnapshot(js::Runtime& runtime) : runtime_(runtime) {}

  void arm(std::string path) {
    if (path_.empty()) runtime_.isolate()->AddNearHeapLimitCallback(near_limit, this);
    path_ = std::move(path);
  }

 private:
  // V8 asks only the newest callback, so this one leaves, and a worker's own is asked next time.
  static std::size_t near_limit(void* data, std::size_t limit, std::size_t /*initial*/) {
    constexpr std::size_t room = std::size_t{64} << 20U;
    auto& self = *static_cast<LastSnapshot*>(data);
    if (std::exchange(self.writing_, true)) return limit + room;
    if (write_snapshot(self.runtime_, self.path_, false, false)) {
      std::fprintf(stderr, "Wrote snapshot to %s\n", self.path_.c_str());
    }
    self.runtime_.isolate()->RemoveNearHeapLimitCallback(near_limit, 0);
    return limit + room;
  }

  js::Runtime& runtime_;
  std::string path_;
  bool writing_ = false;
};

std::vector<v8::Local<v8::Object>> objects_inheriting(js::Runtime& runtime, js::Value prototype) {
  struct Inherits final : v8::QueryObjectPredicate {
    js::Value wanted;
    bool Filter(v8::Local<v8::Object> object) override {
      for (js::Value link = object; link->IsObject() && !link->IsProxy();) {
        link = link.As<v8::Object>()->GetPrototypeV2();
        if (link == wanted) return true;
      }
      return false;
    }
  } inherits;
  inherits.wanted = prototype;
  std::vector<v8::Global<v8::Object>> found;
  runtime.isolate()->GetHeapProfiler()->QueryObjects(runtime.context(), &inherits, &found);
  std::vector<v8::Local<v8::Object>> objects;
  objects.reserve(found.size());
  for (const auto& object : found) objects.push_back(object.Get(runtime.isolate()));
  return objects;
}

bool is_one_byte(v8::Local<v8::String> text) { return text->IsOneByte(); }

// The heap before and after each collection, for v8.GCProfiler.
class HeapDiary final : public js::Native {
 public:
  static constexpr js::NativeType type{"HeapDiary"};
  using Reading = std::pair<Figures, probes::Spaces>;

  struct Entry {
    int kind;
    double microseconds;
    Reading before;
    Reading after;

    static constexpr auto fields() {
      return std::tuple{js::Field{"kind", &Entry::kind}, js::Field{"cost", &Entry::microseconds},
                        js::Field{"before", &Entry::before}, js::Field{"after", &Entry::after}};
    }
  };

  explicit HeapDiary(js::Runtime& runtime) : Native(runtime, type) {
    pin();
    runtime.isolate()->AddGCPrologueCallback(before, this);
    runtime.isolate()->AddGCEpilogueCallback(after, this);
  }

  std::vector<Entry> finish() {
    shut_down();
    return std::move(entries_);
  }

  void shut_down() override {
    if (std::exchange(finished_, true)) return;
    runtime().isolate()->RemoveGCPrologueCallback(before, this);
    runtime().isolate()->RemoveGCEpilogueCallback(after, this);
    unpin();
  }

 private:
  Reading read() {
    return {probes::heap_statistics(runtime()), probes::space_statistics(runtime())};
  }

  static void before(v8::Isolate*, v8::GCType /*kind*/, v8::GCCallbackFlags, void* data) {
    auto& self = *static_cast<HeapDiary*>(data);
    self.before_ = self.read();
    self.began_ = self.runtime().loop().now();
  }

  static void after(v8::Isolate*, v8::GCType kind, v8::GCCallbackFlags, void* data) {
    auto& self = *static_cast<HeapDiary*>(data);
    const std::chrono::duration<double, std::micro> cost =
        self.runtime().loop().now() - self.began_;
    self.entries_.push_back({kind, cost.count(), self.before_, self.read()});
  }

  std::vector<Entry> entries_;
  Reading before_;
  Instant began_;
  bool finished_ = false;
};

}  // namespace

void define_v8(js::Module& module) {
  using probes::Profilers;
  using serdes::Deserializer;
  using serdes::Serializer;

  module.function<&set_flags>("setFlags");
  module.function<&v8::ScriptCompiler::CachedDataVersionTag>("cachedDataVersionTag");
  module.function<&is_one_byte>("isOneByte");
  module.function<&probes::heap_statistics>("heapStatistics");
  module.function<&probes::space_statistics>("spaceStatistics");
  module.function<&code_statistics>("codeStatistics");
  module.function<&cpp_heap_statistics>("cppHeapStatistics");
  module.function<&probes::snapshot_pieces>("snapshotPieces");
  module.function<&write_snapshot>("writeSnapshot");
  module.function<&LastSnapshot::arm>("armLastSnapshot");
  module.function<&objects_inheriting>("objectsInheriting");
  module.function<&make_owned<HeapDiary>>("makeHeapDiary");
  module.function<&HeapDiary::finish>("finishHeapDiary");
  module.function<&Profilers::start_cpu>("startCpuProfile");
  module.function<&Profilers::stop_cpu>("stopCpuProfile");
  module.function<&Profilers::start_heap>("startHeapProfile");
  module.function<&Profilers::stop_heap>("stopHeapProfile");

  module.function<&make_owned<Serializer>>("makeSerializer");
  module.function<&Serializer::write_header>("writeHeader");
  module.function<&Serializer::write_value>("writeValue");
  module.function<&Serializer::write_uint32>("writeUint32");
  module.function<&Serializer::write_uint64>("writeUint64");
  module.function<&Serializer::write_double>("writeDouble");
  module.function<&Serializer::write_bytes>("writeBytes");
  module.function<&Serializer::transfer>("transferOut");
  module.function<&Serializer::leave_views>("leaveViews");
  module.function<&Serializer::release>("release");

  module.function<&make_owned<Deserializer, js::Held<const std::byte>>>("makeDeserializer");
  module.function<&Deserializer::read_header>("readHeader");
  module.function<&Deserializer::read_value>("readValue");
  module.function<&Deserializer::read_uint32>("readUint32");
  module.function<&Deserializer::read_uint64>("readUint64");
  module.function<&Deserializer::read_double>("readDouble");
  module.function<&Deserializer::skip_bytes>("skipBytes");
  module.function<&Deserializer::transfer>("transferIn");
  module.function<&Deserializer::version>("wireFormatVersion");
}

}  // namespace gyre
