#include "engine/module.hpp"

namespace gyre {
#define GYRE_NATIVE_MODULE(name) void define_##name(js::Module&);
#include "native_modules.inc"
#undef GYRE_NATIVE_MODULE
}  // namespace gyre

namespace gyre::js {

void Module::add(Export exported) { exports_.push_back(exported); }

Value Module::instantiate(Runtime& runtime) const {
  v8::Isolate* isolate = runtime.isolate();
  auto context = runtime.context();
  auto object = v8::Object::New(isolate);
  for (const Export& exported : exports_) {
    auto name = intern(isolate, std::string(exported.name) + exported.suffix);
    v8::Local<v8::Function> function;
    if (!v8::Function::New(context, exported.callback, name, 0, v8::ConstructorBehavior::kThrow)
             .ToLocal(&function)) {
      return {};
    }
    function->SetName(name);
    if (object->CreateDataProperty(context, name, function).IsNothing()) return {};
  }
  return object;
}

std::string Module::declarations() const {
  Typings typings;
  std::string text;
  for (const Export& exported : exports_) {
    text.append("  export function ").append(exported.name).append(exported.suffix);
    text.append(exported.signature(typings)).append(";\n");
  }
  return typings.declarations() + text;
}

std::span<const NamedModule> native_modules() {
  static const std::vector<NamedModule> modules = [] {
    std::vector<NamedModule> all;
#define GYRE_NATIVE_MODULE(name) define_##name(all.emplace_back(#name).module);
#include "native_modules.inc"
#undef GYRE_NATIVE_MODULE
    return all;
  }();
  return modules;
}

}  // namespace gyre::js
