// Compiling a program's text, and the handles through which JavaScript holds what comes of it.
#pragma once

#include <v8-exception.h>
#include <v8-script.h>

#include "engine/module.hpp"

namespace gyre::code {

// Carries a context, a script or a module, none of which is a JavaScript value. Unlike a js::Native
// it is traced, so the collector frees the cycles that a test runner's many contexts make.
enum class Kind : std::uint8_t { context, script, module };
enum class Slot : std::uint8_t { kind, content, realm, owner, links, count };

v8::Local<v8::Object> make_handle(js::Runtime& runtime, Kind kind, v8::Local<v8::Data> content);
bool is_handle(js::Value value, Kind kind);

template <Kind kind>
struct Handle {
  [[nodiscard]] v8::Local<v8::Data> get(Slot slot) const {
    return object->GetInternalField(std::to_underlying(slot));
  }
  void set(Slot slot, v8::Local<v8::Data> data) const {
    object->SetInternalField(std::to_underlying(slot), data);
  }
  v8::Local<v8::Object> object;
};

using ContextHandle = Handle<Kind::context>;
using ScriptHandle = Handle<Kind::script>;
using ModuleHandle = Handle<Kind::module>;

// A slot cannot hold a context, so it holds an object that was made in it.
v8::Local<v8::Data> token_of(v8::Local<v8::Context> context);
v8::Local<v8::Context> context_of(js::Runtime& runtime, v8::Local<v8::Data> token);
// The main context stands in for a missing one.
v8::Local<v8::Context> context_of(js::Runtime& runtime, const std::optional<ContextHandle>& handle);

inline v8::Local<v8::Module> module_of(ModuleHandle handle) {
  return handle.get(Slot::content).As<v8::Module>();
}

struct Text {
  v8::Local<v8::String> text;
  v8::Local<v8::String> filename;
  std::optional<int> line_offset;
  std::optional<int> column_offset;
  // A symbol that import() in this code hands back to the library.
  std::optional<js::Typed<"symbol">> importer;
  std::optional<std::span<const std::byte>> cache;

  static constexpr auto fields() {
    return std::tuple{js::Field{"text", &Text::text},
                      js::Field{"filename", &Text::filename},
                      js::Field{"lineOffset", &Text::line_offset},
                      js::Field{"columnOffset", &Text::column_offset},
                      js::Field{"importer", &Text::importer},
                      js::Field{"cache", &Text::cache}};
  }
};

// What V8's compiler takes.
class Input {
 public:
  Input(v8::Isolate* isolate, const Text& text, bool is_module);
  v8::ScriptCompiler::Source* source() { return &source_; }
  [[nodiscard]] v8::ScriptCompiler::CompileOptions options() const;
  [[nodiscard]] bool cache_rejected() const;

 private:
  v8::ScriptCompiler::Source source_;
};

// The code, and whether its cache was turned down. Empty code stands for an exception.
template <class Code>
using Compiled = std::pair<Code, bool>;

// Takes over what V8 returned.
js::Value cache_to_js(js::Runtime& runtime, v8::ScriptCompiler::CachedData* cache);

// "FILE:LINE", the line, and a mark under the place.
std::string quote_source(js::Runtime& runtime, v8::Local<v8::Message> message);

// Throws on what was caught, with the line that threw it at the head of its stack.
void rethrow_with_source(js::Runtime& runtime, v8::TryCatch& caught);

void define_files(js::Module& module);
void define_records(js::Module& module);

}  // namespace gyre::code

namespace gyre::js {

template <code::Kind kind>
struct Converter<code::Handle<kind>> {
  static std::string describe(Typings& typings) {
    constexpr std::array names{"ContextHandle", "ScriptHandle", "ModuleHandle"};
    const char* name = names[std::to_underlying(kind)];
    return typings.alias(name, std::string("{ readonly is") + name + ": never }");
  }
  static bool from(Runtime&, Value value, code::Handle<kind>& out) {
    if (!code::is_handle(value, kind)) return false;
    out.object = value.As<v8::Object>();
    return true;
  }
  static Value to(Runtime&, code::Handle<kind> handle) { return handle.object; }
};

}  // namespace gyre::js
