// The build's packer: the runtime without a library.
//
//   gyre_pack archive SOURCES OUT    adds the snapshot and the code caches to the linker's archive
//   gyre_pack typings OUT            declares the native modules for TypeScript
#include <v8-exception.h>
#include <v8-script.h>

#include <cstdio>
#include <fstream>
#include <ranges>
#include <sstream>

#include "engine/library.hpp"
#include "engine/module.hpp"
#include "engine/platform.hpp"
#include "engine/site.hpp"
#include "gyre/loop.hpp"

namespace gyre::js {
namespace {

[[noreturn]] void fail_build(const std::string& problem) {
  std::fprintf(stderr, "gyre_pack: %s\n", problem.c_str());
  std::_Exit(1);
}

void write_file(const std::string& path, std::string_view content) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << content << std::flush)) fail_build("cannot write " + path);
}

template <class T>
v8::Local<T> or_fail(v8::MaybeLocal<T> result, const v8::TryCatch& attempt) {
  if (!result.IsEmpty()) return result.ToLocalChecked();
  Runtime& runtime = Runtime::current();
  const Site site = site_of(runtime, attempt.Message()).value_or(Site{});
  fail_build(site.file + ":" + std::to_string(site.line) + ": " +
             *v8::String::Utf8Value(runtime.isolate(), attempt.Exception()));
}

// Returns the exports of lib/internal/bootstrap.ts.
v8::Local<v8::Object> bootstrap(Runtime& runtime) {
  v8::Isolate* isolate = runtime.isolate();
  const v8::TryCatch attempt(isolate);
  auto call = [&](Value function, Value argument) {
    return or_fail(
        function.As<v8::Function>()->Call(runtime.context(), v8::Undefined(isolate), 1, &argument),
        attempt);
  };
  const Module& engine = std::ranges::find(native_modules(), "engine", &NamedModule::name)->module;
  const Value fetch = property_of(runtime, engine.instantiate(runtime), "fetchModule");
  const Value loader =
      call(call(fetch, intern(isolate, "gyre:internal/loader")), v8::Undefined(isolate));
  const Value require = call(property_of(runtime, loader, "makeRequire"), fetch);
  return call(require, intern(isolate, "gyre:internal/bootstrap")).As<v8::Object>();
}

// V8 adds its newest features to a context only when it restores one. Classes need these two as
// keys, so they are lent while the library is evaluated.
v8::Local<v8::Object> bootstrap_with_new_symbols(Runtime& runtime) {
  v8::Isolate* isolate = runtime.isolate();
  auto symbol = property_of(runtime, runtime.context()->Global(), "Symbol").As<v8::Object>();
  const std::array lent{std::pair{"dispose", v8::Symbol::GetDispose(isolate)},
                        std::pair{"asyncDispose", v8::Symbol::GetAsyncDispose(isolate)}};
  for (const auto& [name, value] : lent) define(isolate, symbol, name, value);
  auto exports = bootstrap(runtime);
  for (const auto& [name, value] : lent | std::views::reverse) {
    symbol->Delete(runtime.context(), intern(isolate, name)).Check();
  }
  return exports;
}

std::string make_snapshot(Engine& engine, Loop& loop) {
  Runtime runtime(engine, loop, {});
  v8::Isolate* isolate = runtime.isolate();
  v8::SnapshotCreator creator(isolate, engine.library.isolate_parameters());
  {
    const v8::HandleScope scope(isolate);
    creator.SetDefaultContext(v8::Context::New(isolate));  // What `vm` makes contexts from.
    auto context = v8::Context::New(isolate);
    const v8::Context::Scope entered(context);
    runtime.begin_snapshot(context);
    creator.AddData(context, bootstrap_with_new_symbols(runtime));
    runtime.end_snapshot();
    creator.AddContext(context);
  }
  const v8::StartupData blob = creator.CreateBlob(v8::SnapshotCreator::FunctionCodeHandling::kKeep);
  const std::unique_ptr<const char[]> owned(blob.data);
  if (owned == nullptr) fail_build("V8 could not make the snapshot");
  return {blob.data, static_cast<std::size_t>(blob.raw_size)};
}

// A cache refers to the read-only heap of a snapshot, so it is made by an isolate that has that
// one.
void add_code_caches(Engine& engine, Loop& loop, std::map<std::string, std::string>& entries) {
  Runtime runtime(engine, loop, {});
  v8::Isolate* isolate = runtime.isolate();
  v8::Isolate::Initialize(isolate, engine.library.isolate_parameters());
  const v8::Isolate::Scope isolate_entered(isolate);
  const v8::HandleScope scope(isolate);
  auto context = v8::Context::New(isolate);
  const v8::Context::Scope entered(context);
  runtime.begin_snapshot(context);
  const v8::TryCatch attempt(isolate);
  for (const std::string_view name : engine.library.names()) {
    const std::unique_ptr<v8::ScriptCompiler::CachedData> cache(
        v8::ScriptCompiler::CreateCodeCacheForFunction(
            or_fail(engine.library.compile(context, name), attempt)));
    entries[std::string(Library::cache_prefix).append(name)].assign(
        reinterpret_cast<const char*>(cache->data), cache->length);
  }
  runtime.end_snapshot();
}

[[noreturn]] void pack(const std::string& sources_path, const std::string& out) {
  std::ostringstream read;
  if (!(read << std::ifstream(sources_path, std::ios::binary).rdbuf())) {
    fail_build("cannot read " + sources_path);
  }
  const std::string sources = std::move(read).str();
  std::map<std::string, std::string> entries;
  for (const auto& [name, content] : read_archive(sources)) entries.emplace(name, content);

  auto loop = Loop::create().value();
  Pool pool;
  set_v8_flags({});
  Platform platform(*loop, pool);
  Library library(sources);
  Engine engine{platform, pool, library};
  library.use_snapshot(entries[std::string(Library::snapshot_entry)] =
                           make_snapshot(engine, *loop));
  add_code_caches(engine, *loop, entries);
  write_file(out, write_archive(entries));
  std::_Exit(0);  // V8 is still using the platform.
}

std::string typings() {
  std::string text;
  for (const auto& [name, module] : native_modules()) {
    text.append("declare module 'gyre:native/").append(name).append("' {\n");
    text.append(module.declarations()).append("}\n");
  }
  return text;
}

}  // namespace
}  // namespace gyre::js

int main(int argc, char** argv) {
  using namespace gyre::js;
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 3 && words[0] == "archive") pack(words[1], words[2]);
  if (words.size() != 2 || words[0] != "typings") fail_build("see src/pack/main.cpp for its usage");
  write_file(words[1], typings());
}
