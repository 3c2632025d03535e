// What only V8 can tell about a value, whatever a program has done to its prototype.
#include <v8-debug.h>
#include <v8-external.h>
#include <v8-proxy.h>

#include "engine/module.hpp"

#include "native/buffer/unicode.hpp"

namespace gyre {
namespace {

using Test = bool (v8::Value::*)() const;
using Object = v8::Local<v8::Object>;

template <Test test>
bool is(js::Value value) {
  return ((*value)->*test)();
}

// In the order of KINDS in lib/internal/util/kind.ts.
constexpr std::array<Test, 23> kinds{
    &v8::Value::IsArray,        &v8::Value::IsProxy,        &v8::Value::IsFunction,
    &v8::Value::IsTypedArray,   &v8::Value::IsMap,          &v8::Value::IsSet,
    &v8::Value::IsDate,         &v8::Value::IsRegExp,       &v8::Value::IsNativeError,
    &v8::Value::IsPromise,      &v8::Value::IsArrayBuffer,  &v8::Value::IsSharedArrayBuffer,
    &v8::Value::IsDataView,     &v8::Value::IsWeakMap,      &v8::Value::IsWeakSet,
    &v8::Value::IsMapIterator,  &v8::Value::IsSetIterator,  &v8::Value::IsArgumentsObject,
    &v8::Value::IsNumberObject, &v8::Value::IsStringObject, &v8::Value::IsBooleanObject,
    &v8::Value::IsBigIntObject, &v8::Value::IsSymbolObject,
};

int kind_of(js::Value value) {
  const auto* found = std::ranges::find_if(kinds, [&](Test test) { return ((*value)->*test)(); });
  return static_cast<int>(found - kinds.begin());
}

// The state counts from 0: pending, fulfilled, rejected.
std::pair<int, js::Value> promise_outcome(js::Runtime& runtime, v8::Local<v8::Promise> promise) {
  const auto state = promise->State();
  if (state == v8::Promise::kPending) return {state, v8::Undefined(runtime.isolate())};
  return {state, promise->Result()};
}

// The target and the handler, which are null once the proxy is revoked.
std::optional<std::pair<js::Value, js::Value>> proxy_parts(js::Value value) {
  if (!value->IsProxy()) return std::nullopt;
  return std::pair{value.As<v8::Proxy>()->GetTarget(), value.As<v8::Proxy>()->GetHandler()};
}

// What is left in an iterator or a weak collection, and whether that alternates keys and values.
std::pair<v8::Local<v8::Array>, bool> preview(js::Runtime& runtime, Object object) {
  bool paired = false;
  v8::Local<v8::Array> entries;
  if (!object->PreviewEntries(&paired).ToLocal(&entries))
    entries = v8::Array::New(runtime.isolate());
  return {entries, paired};
}

// Own keys that are not indices, found without listing those of a large array.
js::Typed<"(string | symbol)[]"> named_keys(js::Runtime& runtime, Object object, bool hidden_too) {
  const auto filter = hidden_too ? v8::ALL_PROPERTIES : v8::ONLY_ENUMERABLE;
  return {object
              ->GetPropertyNames(runtime.context(), v8::KeyCollectionMode::kOwnOnly, filter,
                                 v8::IndexFilter::kSkipIndices)
              .FromMaybe(v8::Local<v8::Array>())};
}

v8::Local<v8::String> maker_name(Object object) { return object->GetConstructorName(); }

js::BigInt<std::uint64_t> external_address(js::Value value) {
  if (!value->IsExternal()) return {};
  void* address = value.As<v8::External>()->Value(v8::kExternalPointerTypeTagDefault);
  return {reinterpret_cast<std::uintptr_t>(address)};
}

bool same_bytes(std::span<const std::byte> left, std::span<const std::byte> right) {
  // std::ranges::equal() would compare std::bytes one at a time.
  return std::ranges::equal(octets(left), octets(right));
}

struct Frame {
  v8::Local<v8::String> function_name;
  std::string script_id;
  v8::Local<v8::String> script_name;
  int line;
  int column;

  static constexpr auto fields() {
    return std::tuple{
        js::Field{"functionName", &Frame::function_name}, js::Field{"scriptId", &Frame::script_id},
        js::Field{"scriptName", &Frame::script_name}, js::Field{"lineNumber", &Frame::line},
        js::Field{"columnNumber", &Frame::column}};
  }
};

std::vector<Frame> current_frames(js::Runtime& runtime, std::uint16_t limit) {
  v8::Isolate* isolate = runtime.isolate();
  const auto or_empty = [&](v8::Local<v8::String> text) {
    return text.IsEmpty() ? v8::String::Empty(isolate) : text;
  };
  const auto trace = v8::StackTrace::CurrentStackTrace(isolate, limit);
  std::vector<Frame> frames;
  for (int i = 0; i < trace->GetFrameCount(); i++) {
    const auto frame = trace->GetFrame(isolate, i);
    frames.push_back({or_empty(frame->GetFunctionName()), std::to_string(frame->GetScriptId()),
                      or_empty(frame->GetScriptName()), frame->GetLineNumber(),
                      frame->GetColumn()});
  }
  return frames;
}

using NameAndMessage = std::pair<const char*, const char*>;

std::vector<std::pair<Errc, NameAndMessage>> system_errors() {
  std::vector<std::pair<Errc, NameAndMessage>> errors;
  for (const auto& error : all_errors()) {
    errors.emplace_back(error.code, NameAndMessage{error.name, error.message});
  }
  return errors;
}

}  // namespace

void define_util(js::Module& module) {
  module.function<&is<&v8::Value::IsArgumentsObject>>("isArgumentsObject");
  module.function<&is<&v8::Value::IsArrayBuffer>>("isArrayBuffer");
  module.function<&is<&v8::Value::IsAsyncFunction>>("isAsyncFunction");
  module.function<&is<&v8::Value::IsBigIntObject>>("isBigIntObject");
  module.function<&is<&v8::Value::IsBooleanObject>>("isBooleanObject");
  module.function<&is<&v8::Value::IsDate>>("isDate");
  module.function<&is<&v8::Value::IsExternal>>("isExternal");
  module.function<&is<&v8::Value::IsGeneratorFunction>>("isGeneratorFunction");
  module.function<&is<&v8::Value::IsGeneratorObject>>("isGeneratorObject");
  module.function<&is<&v8::Value::IsMap>>("isMap");
  module.function<&is<&v8::Value::IsMapIterator>>("isMapIterator");
  module.function<&is<&v8::Value::IsModuleNamespaceObject>>("isModuleNamespaceObject");
  module.function<&is<&v8::Value::IsNativeError>>("isNativeError");
  module.function<&is<&v8::Value::IsNumberObject>>("isNumberObject");
  module.function<&is<&v8::Value::IsPromise>>("isPromise");
  module.function<&is<&v8::Value::IsProxy>>("isProxy");
  module.function<&is<&v8::Value::IsRegExp>>("isRegExp");
  module.function<&is<&v8::Value::IsSet>>("isSet");
  module.function<&is<&v8::Value::IsSetIterator>>("isSetIterator");
  module.function<&is<&v8::Value::IsSharedArrayBuffer>>("isSharedArrayBuffer");
  module.function<&is<&v8::Value::IsStringObject>>("isStringObject");
  module.function<&is<&v8::Value::IsSymbolObject>>("isSymbolObject");
  module.function<&is<&v8::Value::IsWeakMap>>("isWeakMap");
  module.function<&is<&v8::Value::IsWeakSet>>("isWeakSet");
  module.function<&kind_of>("kindOf");
  module.function<&promise_outcome>("promiseOutcome");
  module.function<&proxy_parts>("proxyParts");
  module.function<&preview>("preview");
  module.function<&named_keys>("namedKeys");
  module.function<&maker_name>("makerName");
  module.function<&external_address>("externalAddress");
  module.function<&same_bytes>("sameBytes");
  module.function<&current_frames>("currentFrames");
  module.function<&system_errors>("systemErrors");
}

}  // namespace gyre
