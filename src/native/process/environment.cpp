#include "native/process/environment.hpp"

#include <unistd.h>
#include <v8-template.h>

#include <cstdlib>
#include <ctime>
#include <mutex>

namespace gyre {
namespace {

using v8::Intercepted;
using Name = v8::Local<v8::Name>;
template <class T>
using Info = const v8::PropertyCallbackInfo<T>&;

// Workers can share the process's variables, or one another's.
constinit std::mutex environ_lock;

Environment& environment() { return js::Runtime::current().state<Environment>(); }

// Empty, with an exception pending, for a symbol or a toString() that throws.
std::optional<std::string> text_of(js::Value value) {
  js::Runtime& runtime = js::Runtime::current();
  v8::Local<v8::String> string;
  if (!value->ToString(runtime.context()).ToLocal(&string)) return std::nullopt;
  return js::to_utf8(runtime.isolate(), string);
}

std::optional<std::string> find(Name name) {
  if (name->IsSymbol()) return std::nullopt;
  return environment().get(js::to_utf8(js::Runtime::current().isolate(), name.As<v8::String>()));
}

Intercepted on_get(Name name, Info<v8::Value> info) {
  const auto value = find(name);
  if (!value) return Intercepted::kNo;
  info.GetReturnValue().Set(js::make_string(info.GetIsolate(), *value));
  return Intercepted::kYes;
}

Intercepted on_set(Name name, js::Value value, Info<void> /*info*/) {
  const auto key = text_of(name);
  const auto text = key ? text_of(value) : std::nullopt;
  if (key && text) environment().set(*key, *text);
  return Intercepted::kYes;
}

Intercepted on_query(Name name, Info<v8::Integer> info) {
  if (!find(name)) return Intercepted::kNo;
  info.GetReturnValue().Set(static_cast<std::int32_t>(v8::None));
  return Intercepted::kYes;
}

Intercepted on_delete(Name name, Info<v8::Boolean> info) {
  if (name->IsString()) environment().remove(js::to_utf8(info.GetIsolate(), name.As<v8::String>()));
  info.GetReturnValue().Set(true);
  return Intercepted::kYes;
}

Intercepted on_define(Name name, const v8::PropertyDescriptor& wanted, Info<void> info) {
  const bool plain = wanted.has_value() && wanted.has_writable() && wanted.writable() &&
                     wanted.has_enumerable() && wanted.enumerable() && wanted.has_configurable() &&
                     wanted.configurable();
  if (plain) return on_set(name, wanted.value(), info);
  const char* problem =
      wanted.has_get() || wanted.has_set()
          ? "'process.env' does not accept an accessor(getter/setter) descriptor"
          : "'process.env' only accepts a configurable, writable, and enumerable data descriptor";
  js::raise(info.GetIsolate(),
            {"ERR_INVALID_OBJECT_DEFINE_PROPERTY", problem, js::Failure::Kind::type});
  return Intercepted::kYes;
}

void on_list(Info<v8::Array> info) {
  std::vector<std::string> names = environment().assignments();
  for (std::string& name : names) name.resize(name.find('='));
  info.GetReturnValue().Set(js::to_js(js::Runtime::current(), std::move(names)).As<v8::Array>());
}

// V8 asks about a name like "42" through a second set of callbacks.
template <auto named, class... Rest>
Intercepted by_index(std::uint32_t index, Rest... rest) {
  return named(js::intern(js::Runtime::current().isolate(), std::to_string(index)), rest...);
}

}  // namespace

std::optional<std::string> Environment::get(const std::string& name) const {
  const std::scoped_lock lock(environ_lock);
  if (own_) {
    const auto found = own_->find(name);
    return found == own_->end() ? std::nullopt : std::optional(found->second);
  }
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

void Environment::set(const std::string& name, const std::string& value) {
  const std::scoped_lock lock(environ_lock);
  if (own_) {
    if (!name.empty() && !name.contains('=')) (*own_)[name] = value;
    return;
  }
  setenv(name.c_str(), value.c_str(), 1);
  changed(name);
}

void Environment::remove(const std::string& name) {
  const std::scoped_lock lock(environ_lock);
  if (own_) {
    own_->erase(name);
    return;
  }
  unsetenv(name.c_str());
  changed(name);
}

void Environment::changed(std::string_view name) {
  if (name != "TZ") return;
  tzset();
  runtime_.isolate()->DateTimeConfigurationChangeNotification(
      v8::Isolate::TimeZoneDetection::kRedetect);
}

std::vector<std::string> Environment::assignments() const {
  std::vector<std::string> all;
  const std::scoped_lock lock(environ_lock);
  if (own_) {
    for (const auto& [name, value] : *own_) all.emplace_back(name).append("=").append(value);
    return all;
  }
  for (char** entry = environ; entry != nullptr && *entry != nullptr; entry++) {
    if (std::string_view(*entry).contains('=')) all.emplace_back(*entry);
  }
  return all;
}

void Environment::isolate(const std::vector<std::pair<std::string, std::string>>& variables) {
  own_ = std::make_shared<OwnSet::element_type>();
  for (const auto& [name, value] : variables) set(name, value);
}

js::Typed<"Record<string, string | undefined>"> Environment::make_object() {
  auto shape = v8::ObjectTemplate::New(runtime_.isolate());
  shape->SetHandler(v8::NamedPropertyHandlerConfiguration(on_get, on_set, on_query, on_delete,
                                                          on_list, on_define, nullptr));
  shape->SetHandler(v8::IndexedPropertyHandlerConfiguration(
      by_index<on_get, Info<v8::Value>>, by_index<on_set, js::Value, Info<void>>,
      by_index<on_query, Info<v8::Integer>>, by_index<on_delete, Info<v8::Boolean>>, nullptr,
      by_index<on_define, const v8::PropertyDescriptor&, Info<void>>, nullptr));
  return {shape->NewInstance(runtime_.context()).FromMaybe(v8::Local<v8::Object>())};
}

}  // namespace gyre
