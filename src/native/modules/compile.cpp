#include "native/modules/compile.hpp"

#include <v8-template.h>

namespace gyre::code {
namespace {

using Compiler = v8::ScriptCompiler;

// Minified code is one long line, which would bury the message.
constexpr int longest_quoted_line = 1024;

class Handles final : public js::State {
 public:
  explicit Handles(js::Runtime& runtime) {
    auto shape = v8::ObjectTemplate::New(runtime.isolate());
    shape->SetInternalFieldCount(std::to_underlying(Slot::count));
    model_.Reset(runtime.isolate(), shape->NewInstance(runtime.context()).ToLocalChecked());
  }
  v8::Local<v8::Object> make(v8::Isolate* isolate) { return model_.Get(isolate)->Clone(isolate); }

 private:
  v8::Global<v8::Object> model_;
};

v8::ScriptOrigin origin_of(v8::Isolate* isolate, const Text& text, bool is_module) {
  v8::Local<v8::PrimitiveArray> options;
  if (text.importer && text.importer->value->IsSymbol()) {
    options = v8::PrimitiveArray::New(isolate, 1);
    options->Set(isolate, 0, text.importer->value.As<v8::Symbol>());
  }
  return {text.filename,
          text.line_offset.value_or(0),
          text.column_offset.value_or(0),
          true,
          -1,
          {},
          false,
          false,
          is_module,
          options};
}

Compiler::CachedData* cache_of(const Text& text) {
  if (!text.cache) return nullptr;
  const auto size = std::min<std::size_t>(text.cache->size(), std::numeric_limits<int>::max());
  return new Compiler::CachedData(reinterpret_cast<const std::uint8_t*>(text.cache->data()),
                                  static_cast<int>(size));
}

Compiled<v8::MaybeLocal<v8::Function>> compile_function(
    js::Runtime& runtime, const Text& text, std::vector<v8::Local<v8::String>> parameters,
    std::optional<ContextHandle> realm, std::vector<v8::Local<v8::Object>> scopes) {
  const auto context = context_of(runtime, realm);
  const v8::Context::Scope entered(context);
  Input input(runtime.isolate(), text, false);
  v8::TryCatch caught(runtime.isolate());
  auto function =
      Compiler::CompileFunction(context, input.source(), parameters.size(), parameters.data(),
                                scopes.size(), scopes.data(), input.options());
  if (caught.HasCaught()) {
    rethrow_with_source(runtime, caught);
  } else if (function.IsEmpty()) {
    js::raise(runtime.isolate(),
              {"ERR_INVALID_ARG_VALUE", "Parameters must be identifiers, and scopes not proxies",
               js::Failure::Kind::type});
    caught.ReThrow();
  }
  return {function, input.cache_rejected()};
}

// Only for what compile_function returned.
js::Typed<"ArrayBuffer"> function_cache(js::Runtime& runtime, v8::Local<v8::Function> function) {
  return {cache_to_js(runtime, Compiler::CreateCodeCacheForFunction(function))};
}

std::uint32_t cache_version() { return Compiler::CachedDataVersionTag(); }

}  // namespace

v8::Local<v8::Object> make_handle(js::Runtime& runtime, Kind kind, v8::Local<v8::Data> content) {
  auto object = runtime.state<Handles>().make(runtime.isolate());
  object->SetInternalField(std::to_underlying(Slot::kind), js::to_js(runtime, kind));
  object->SetInternalField(std::to_underlying(Slot::content), content);
  return object;
}

bool is_handle(js::Value value, Kind kind) {
  if (!value->IsObject()) return false;
  auto object = value.As<v8::Object>();
  if (object->InternalFieldCount() != std::to_underlying(Slot::count)) return false;
  auto tag = object->GetInternalField(std::to_underlying(Slot::kind)).As<v8::Value>();
  return tag->IsInt32() && tag.As<v8::Int32>()->Value() == std::to_underlying(kind);
}

v8::Local<v8::Data> token_of(v8::Local<v8::Context> context) {
  return context->GetExtrasBindingObject();
}

v8::Local<v8::Context> context_of(js::Runtime& runtime, v8::Local<v8::Data> token) {
  return token.As<v8::Value>().As<v8::Object>()->GetCreationContextChecked(runtime.isolate());
}

v8::Local<v8::Context> context_of(js::Runtime& runtime,
                                  const std::optional<ContextHandle>& handle) {
  return handle ? context_of(runtime, handle->get(Slot::content)) : runtime.context();
}

Input::Input(v8::Isolate* isolate, const Text& text, bool is_module)
    : source_(text.text, origin_of(isolate, text, is_module), cache_of(text)) {}

Compiler::CompileOptions Input::options() const {
  return source_.GetCachedData() != nullptr ? Compiler::kConsumeCodeCache
                                            : Compiler::kNoCompileOptions;
}

bool Input::cache_rejected() const {
  return source_.GetCachedData() != nullptr && source_.GetCachedData()->rejected;
}

js::Value cache_to_js(js::Runtime& runtime, Compiler::CachedData* cache) {
  const std::unique_ptr<Compiler::CachedData> owned(cache);
  if (!owned) return v8::ArrayBuffer::New(runtime.isolate(), 0);
  return js::Bytes(std::as_bytes(std::span(owned->data, owned->length))).release(runtime.isolate());
}

std::string quote_source(js::Runtime& runtime, v8::Local<v8::Message> message) {
  const auto context = runtime.context();
  const v8::ScriptOrigin origin = message->GetScriptOrigin();
  const int number = message->GetLineNumber(context).FromMaybe(0);
  std::string quote;
  v8::Local<v8::String> line;
  if (!js::from_js(runtime, origin.ResourceName(), quote)) return {};
  if (!message->GetSourceLine(context).ToLocal(&line)) return {};
  quote += ":" + std::to_string(number) + "\n";
  if (line->Length() > longest_quoted_line) return quote;

  const int shift = number == origin.LineOffset() + 1 ? origin.ColumnOffset() : 0;
  const int start = std::clamp(message->GetStartColumn() - shift, 0, line->Length());
  const int end = std::clamp(message->GetEndColumn() - shift, start, line->Length());
  std::u16string units;
  js::from_js(runtime, line, units);
  quote += js::to_utf8(runtime.isolate(), line) + "\n";
  for (int i = 0; i < start; i++) quote += units[i] == u'\t' ? '\t' : ' ';
  return quote.append(end - start, '^') + "\n";
}

void rethrow_with_source(js::Runtime& runtime, v8::TryCatch& caught) {
  if (!caught.HasCaught() || caught.HasTerminated()) return;
  v8::Isolate* isolate = runtime.isolate();
  const auto message = caught.Message();
  if (!message.IsEmpty() && caught.Exception()->IsObject()) {
    const auto error = caught.Exception().As<v8::Object>();
    const auto context = runtime.context();
    const v8::TryCatch ignored(isolate);
    const auto quoted = v8::Private::ForApi(isolate, js::intern(isolate, "gyre:quoted"));
    const auto key = js::intern(isolate, "stack");
    js::Value stack;
    if (!error->HasPrivate(context, quoted).FromMaybe(true) &&
        error->Get(context, key).ToLocal(&stack) && stack->IsString()) {
      const js::Value quote = js::make_string(isolate, quote_source(runtime, message) + "\n");
      stack = v8::String::Concat(isolate, quote.As<v8::String>(), stack.As<v8::String>());
      if (!stack.IsEmpty() && error->Set(context, key, stack).IsJust()) {
        error->SetPrivate(context, quoted, v8::True(isolate));
      }
    }
  }
  caught.ReThrow();
}

}  // namespace gyre::code

namespace gyre {

void define_modules(js::Module& module) {
  module.function<&code::compile_function>("compileFunction");
  module.function<&code::function_cache>("functionCache");
  module.function<&code::cache_version>("cacheVersion");
  code::define_files(module);
  code::define_records(module);
}

}  // namespace gyre
