#include "engine/library.hpp"

#include <v8-script.h>

#include <algorithm>

#include "engine/module.hpp"
#include "gyre/check.hpp"

#include "engine/buffer_memory.hpp"

namespace gyre::js {
namespace {

using Compiler = v8::ScriptCompiler;

// Packages that tidy stack traces know the runtime's own frames by the prefix "node:".
std::string script_name(std::string_view name) {
  for (const std::string_view prefix : {"gyre:node/", "gyre:"}) {
    if (name.starts_with(prefix)) return "node:" + std::string(name.substr(prefix.size()));
  }
  return "node:internal/deps/" + std::string(name);
}

class BufferAllocator final : public v8::ArrayBuffer::Allocator {
 public:
  void* Allocate(std::size_t size) override { return buffer_memory::allocate_zeroed(size); }
  void* AllocateUninitialized(std::size_t size) override { return buffer_memory::allocate(size); }
  void Free(void* block, std::size_t /*size*/) override { buffer_memory::release(block); }
};

}  // namespace

Library::Library(std::string_view archive) : allocator_(std::make_shared<BufferAllocator>()) {
  const std::vector<ArchiveEntry> entries = read_archive(archive);
  for (const ArchiveEntry& entry : entries) {
    if (!entry.name.starts_with('#')) sources_.emplace_back(entry);
  }
  auto uncached = sources_.begin();
  for (const auto& [name, content] : entries) {
    if (name == snapshot_entry) use_snapshot(content);
    if (name.starts_with(cache_prefix)) (uncached++)->cache = content;  // Both are sorted.
  }

  for (const NamedModule& named : native_modules()) {
    for (const Module::Export& exported : named.module.exports()) {
      external_references_.push_back(reinterpret_cast<std::intptr_t>(exported.callback));
    }
  }
  for (v8::String::ExternalOneByteStringResource& source : sources_) {
    external_references_.push_back(reinterpret_cast<std::intptr_t>(&source));
  }
  external_references_.push_back(0);
}

std::vector<std::string_view> Library::names() const {
  std::vector<std::string_view> names;
  names.reserve(sources_.size());
  for (const Source& source : sources_) names.push_back(source.name);
  return names;
}

Library::Source* Library::find(std::string_view name) const {
  auto found = std::ranges::lower_bound(sources_, name, {}, &Source::name);
  return found != sources_.end() && found->name == name ? &*found : nullptr;
}

v8::MaybeLocal<v8::Function> Library::compile(v8::Local<v8::Context> context,
                                              std::string_view name) const {
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  Source* module = find(name);
  GYRE_CHECK(module != nullptr);
  auto options = name.starts_with("gyre:") ? Compiler::kEagerCompile : Compiler::kNoCompileOptions;
  std::unique_ptr<Compiler::CachedData> cache;
  if (!module->cache.empty()) {
    // V8 rejects it, and compiles the source, if the command line has changed V8's flags.
    options = Compiler::kConsumeCodeCache;
    cache = std::make_unique<Compiler::CachedData>(
        reinterpret_cast<const std::uint8_t*>(module->cache.data()), module->cache.size());
  }
  Compiler::Source source(v8::String::NewExternalOneByte(isolate, module).ToLocalChecked(),
                          v8::ScriptOrigin(intern(isolate, script_name(name))), cache.release());
  auto parameter = intern(isolate, "require");
  return Compiler::CompileFunction(context, &source, 1, &parameter, 0, nullptr, options);
}

v8::Isolate::CreateParams Library::isolate_parameters() const {
  v8::Isolate::CreateParams parameters;
  parameters.array_buffer_allocator_shared = allocator_;
  parameters.external_references = external_references_.data();
  if (snapshot_.data != nullptr) parameters.snapshot_blob = &snapshot_;
  return parameters;
}

void Library::use_snapshot(std::string_view snapshot) {
  snapshot_ = {snapshot.data(), static_cast<int>(snapshot.size())};
}

}  // namespace gyre::js
