// V8's module records, and the three questions that V8 asks of its host about them. The library
// decides what is loaded and from where.
#include <v8-wasm.h>

#include <unordered_map>

#include "native/modules/compile.hpp"

namespace gyre::code {
namespace {

using Object = v8::Local<v8::Object>;
using String = v8::Local<v8::String>;
using Attributes = std::vector<std::pair<String, String>>;
using Owner = js::Typed<"never">;
using Thrown = js::Typed<"void">;

// (importer, referrer's name, specifier, attributes, source phase), which returns a promise.
using ImportHook =
    js::Function<js::Typed<"symbol | undefined">, js::Value, String, Attributes, bool>;

class Records final : public js::State {
 public:
  explicit Records(js::Runtime& runtime) : runtime_(runtime) {}

  ModuleHandle add(v8::Local<v8::Module> module, v8::Local<v8::Context> context, Object owner) {
    const ModuleHandle handle{make_handle(runtime_, Kind::module, module)};
    handle.set(Slot::realm, token_of(context));
    handle.set(Slot::owner, owner);
    if (handles_.size() >= sweep_at_) {
      std::erase_if(handles_, [](const auto& entry) { return entry.second.IsEmpty(); });
      sweep_at_ += handles_.size();
    }
    auto entry = handles_.emplace(module->GetIdentityHash(), v8::Global<v8::Object>());
    entry->second.Reset(runtime_.isolate(), handle.object);
    entry->second.SetWeak();
    return handle;
  }

  [[nodiscard]] std::optional<ModuleHandle> find(v8::Local<v8::Module> module) const {
    for (auto [at, end] = handles_.equal_range(module->GetIdentityHash()); at != end; ++at) {
      const ModuleHandle handle{at->second.Get(runtime_.isolate())};
      if (!handle.object.IsEmpty() && module_of(handle) == module) return handle;
    }
    return std::nullopt;
  }

  ImportHook import;
  js::Function<Owner, Object> initialize_meta;
  js::Function<Owner> evaluate_synthetic;

 private:
  js::Runtime& runtime_;
  std::unordered_multimap<int, v8::Global<v8::Object>> handles_;  // Weak, by identity hash.
  std::size_t sweep_at_ = 1024;
};

Owner owner_of(ModuleHandle handle) { return {handle.get(Slot::owner).As<v8::Value>()}; }

// V8 lists a static import's attributes as (key, value, position), and a dynamic one's as pairs.
Attributes attributes_of(v8::Local<v8::FixedArray> list, int stride) {
  Attributes attributes;
  for (int i = 0; i < list->Length(); i += stride) {
    attributes.emplace_back(list->Get(i).As<v8::String>(), list->Get(i + 1).As<v8::String>());
  }
  return attributes;
}

v8::MaybeLocal<v8::Promise> promise_of(v8::Local<v8::Context> context, js::Value value) {
  v8::Local<v8::Promise::Resolver> resolver;
  if (value.IsEmpty() || !v8::Promise::Resolver::New(context).ToLocal(&resolver)) return {};
  if (resolver->Resolve(context, value).IsNothing()) return {};
  return resolver->GetPromise();
}

v8::MaybeLocal<v8::Promise> on_import_phase(v8::Local<v8::Context> context,
                                            v8::Local<v8::Data> options, js::Value referrer,
                                            String specifier, v8::ModuleImportPhase phase,
                                            v8::Local<v8::FixedArray> attributes) {
  js::Runtime& runtime = js::Runtime::current();
  const js::Value nothing = v8::Undefined(runtime.isolate());
  js::Value importer = nothing;
  if (!options.IsEmpty() && options->IsFixedArray() && options.As<v8::FixedArray>()->Length() > 0) {
    importer = options.As<v8::FixedArray>()->Get(0).As<v8::Value>();
  }
  const js::Value result = runtime.state<Records>().import.call(
      runtime, nothing, {importer}, referrer, specifier, attributes_of(attributes, 2),
      phase == v8::ModuleImportPhase::kSource);
  if (!result.IsEmpty() && result->IsPromise()) return result.As<v8::Promise>();
  return promise_of(context, result);
}

v8::MaybeLocal<v8::Promise> on_import(v8::Local<v8::Context> context, v8::Local<v8::Data> options,
                                      js::Value referrer, String specifier,
                                      v8::Local<v8::FixedArray> attributes) {
  const auto phase = v8::ModuleImportPhase::kEvaluation;
  return on_import_phase(context, options, referrer, specifier, phase, attributes);
}

void on_meta(v8::Local<v8::Context>, v8::Local<v8::Module> module, Object meta) {
  js::Runtime& runtime = js::Runtime::current();
  const Records& records = runtime.state<Records>();
  if (const auto handle = records.find(module)) {
    records.initialize_meta.call(runtime, meta, owner_of(*handle), meta);
  }
}

v8::MaybeLocal<v8::Value> on_evaluate(v8::Local<v8::Context> context,
                                      v8::Local<v8::Module> module) {
  js::Runtime& runtime = js::Runtime::current();
  const Records& records = runtime.state<Records>();
  const js::Value nothing = v8::Undefined(runtime.isolate());
  const auto handle = records.find(module);
  if (handle && records.evaluate_synthetic.call(runtime, nothing, owner_of(*handle)).IsEmpty()) {
    return {};
  }
  return promise_of(context, nothing).FromMaybe(v8::Local<v8::Promise>());
}

js::Value link_of(v8::Local<v8::Module> referrer, std::size_t index, bool source_phase) {
  js::Runtime& runtime = js::Runtime::current();
  if (const auto handle = runtime.state<Records>().find(referrer)) {
    const auto links = handle->get(Slot::links).As<v8::Value>();
    if (links->IsArray()) {
      const js::Value link = js::element_of(runtime, links, index);
      if (link.IsEmpty()) return link;
      if (source_phase ? link->IsWasmModuleObject() : is_handle(link, Kind::module)) return link;
    }
  }
  const auto request = referrer->GetModuleRequests()->Get(static_cast<int>(index));
  std::string name;
  js::from_js(runtime, referrer->GetResourceName(), name);
  return js::raise(
      runtime.isolate(),
      {"ERR_VM_MODULE_LINK_FAILURE",
       "request for '" +
           js::to_utf8(runtime.isolate(), request.As<v8::ModuleRequest>()->GetSpecifier()) +
           "' can not be resolved on module '" + name + "' that is not linked"});
}

v8::MaybeLocal<v8::Module> on_resolve(v8::Local<v8::Context>, std::size_t index,
                                      v8::Local<v8::Module> referrer) {
  const js::Value link = link_of(referrer, index, false);
  if (link.IsEmpty()) return {};
  return module_of({link.As<v8::Object>()});
}

v8::MaybeLocal<v8::Object> on_resolve_source(v8::Local<v8::Context>, std::size_t index,
                                             v8::Local<v8::Module> referrer) {
  return link_of(referrer, index, true).As<v8::Object>();
}

void set_hooks(js::Runtime& runtime, Records& records, ImportHook import,
               js::Function<Owner, Object> initialize_meta, js::Function<Owner> evaluate) {
  records.import = std::move(import);
  records.initialize_meta = std::move(initialize_meta);
  records.evaluate_synthetic = std::move(evaluate);
  runtime.isolate()->SetHostImportModuleDynamicallyCallback(on_import);
  runtime.isolate()->SetHostImportModuleWithPhaseDynamicallyCallback(on_import_phase);
  runtime.isolate()->SetHostInitializeImportMetaObjectCallback(on_meta);
}

Compiled<ModuleHandle> compile_module(js::Runtime& runtime, Records& records, Object owner,
                                      const Text& text, std::optional<ContextHandle> realm) {
  const auto context = context_of(runtime, realm);
  const v8::Context::Scope entered(context);
  Input input(runtime.isolate(), text, true);
  v8::Local<v8::Module> module;
  if (!v8::ScriptCompiler::CompileModule(runtime.isolate(), input.source(), input.options())
           .ToLocal(&module)) {
    return {};
  }
  return {records.add(module, context, owner), input.cache_rejected()};
}

// No name may appear twice.
ModuleHandle make_synthetic(js::Runtime& runtime, Records& records, Object owner, String name,
                            std::vector<String> exports, std::optional<ContextHandle> realm) {
  const auto context = context_of(runtime, realm);
  const v8::Context::Scope entered(context);
  const v8::MemorySpan<const String> names(exports.data(), exports.size());
  return records.add(v8::Module::CreateSyntheticModule(runtime.isolate(), name, names, on_evaluate),
                     context, owner);
}

struct Request {
  String specifier;
  Attributes attributes;
  bool source_phase = false;

  static constexpr auto fields() {
    return std::tuple{js::Field{"specifier", &Request::specifier},
                      js::Field{"attributes", &Request::attributes},
                      js::Field{"sourcePhase", &Request::source_phase}};
  }
};

std::vector<Request> requests_of(ModuleHandle handle) {
  std::vector<Request> requests;
  const auto list = module_of(handle)->GetModuleRequests();
  for (int i = 0; i < list->Length(); i++) {
    const auto request = list->Get(i).As<v8::ModuleRequest>();
    requests.push_back({request->GetSpecifier(), attributes_of(request->GetImportAttributes(), 3),
                        request->GetPhase() == v8::ModuleImportPhase::kSource});
  }
  return requests;
}

// One for each request: a handle, or for the source phase a WebAssembly.Module.
void set_links(ModuleHandle handle, v8::Local<v8::Array> links) { handle.set(Slot::links, links); }

Thrown instantiate(js::Runtime& runtime, ModuleHandle handle) {
  const auto context = context_of(runtime, handle.get(Slot::realm));
  if (module_of(handle)->InstantiateModule(context, on_resolve, on_resolve_source).IsNothing()) {
    return {};
  }
  return {v8::Undefined(runtime.isolate())};
}

v8::Module::Status status_of(ModuleHandle handle) { return module_of(handle)->GetStatus(); }

// V8 aborts when a module is asked for what it does not have yet.
js::Outcome<v8::Local<v8::Module>> instantiated(ModuleHandle handle) {
  if (status_of(handle) >= v8::Module::kInstantiated) return module_of(handle);
  return std::unexpected(js::Failure{"ERR_VM_MODULE_STATUS", "Module status must be instantiated"});
}

js::Outcome<js::Typed<"Promise<void>">> evaluate(js::Runtime& runtime, ModuleHandle handle) {
  if (status_of(handle) == v8::Module::kEvaluating) {
    return std::unexpected(js::Failure{"ERR_VM_MODULE_STATUS", "Module is being evaluated"});
  }
  return instantiated(handle).transform([&](v8::Local<v8::Module> module) {
    const auto context = context_of(runtime, handle.get(Slot::realm));
    return js::Typed<"Promise<void>">{module->Evaluate(context).FromMaybe(js::Value())};
  });
}

js::Outcome<js::Typed<"Record<string, unknown>">> namespace_of(ModuleHandle handle) {
  return instantiated(handle).transform([](v8::Local<v8::Module> module) {
    return js::Typed<"Record<string, unknown>">{module->GetModuleNamespace()};
  });
}

js::Outcome<bool> is_graph_async(ModuleHandle handle) {
  return instantiated(handle).transform([](auto module) { return module->IsGraphAsync(); });
}

bool has_top_level_await(ModuleHandle handle) { return module_of(handle)->HasTopLevelAwait(); }

js::Value error_of(js::Runtime& runtime, ModuleHandle handle) {
  if (status_of(handle) != v8::Module::kErrored) return v8::Undefined(runtime.isolate());
  return module_of(handle)->GetException();
}

// Only for a synthetic module.
Thrown set_export(js::Runtime& runtime, ModuleHandle handle, String name, js::Value value) {
  if (module_of(handle)->SetSyntheticModuleExport(runtime.isolate(), name, value).IsNothing()) {
    return {};
  }
  return {v8::Undefined(runtime.isolate())};
}

// Each top-level await that the module is waiting on, quoted.
std::vector<std::string> stalled_awaits(js::Runtime& runtime, ModuleHandle handle) {
  std::vector<std::string> quotes;
  if (!module_of(handle)->IsSourceTextModule()) return quotes;
  auto [modules, messages] = module_of(handle)->GetStalledTopLevelAwaitMessages(runtime.isolate());
  for (const auto message : messages) quotes.push_back(quote_source(runtime, message));
  return quotes;
}

// Only for a module of source text that has not been evaluated.
js::Typed<"ArrayBuffer"> module_cache(js::Runtime& runtime, ModuleHandle handle) {
  const auto script = module_of(handle)->GetUnboundModuleScript();
  return {cache_to_js(runtime, v8::ScriptCompiler::CreateCodeCache(script))};
}

}  // namespace

void define_records(js::Module& module) {
  module.function<&set_hooks>("setHooks");
  module.function<&compile_module>("compileModule");
  module.function<&make_synthetic>("makeSynthetic");
  module.function<&requests_of>("requestsOf");
  module.function<&set_links>("link");
  module.function<&instantiate>("instantiate");
  module.function<&status_of>("statusOf");
  module.function<&evaluate>("evaluate");
  module.function<&namespace_of>("namespaceOf");
  module.function<&is_graph_async>("isGraphAsync");
  module.function<&has_top_level_await>("hasTopLevelAwait");
  module.function<&error_of>("errorOf");
  module.function<&set_export>("setExport");
  module.function<&stalled_awaits>("stalledAwaits");
  module.function<&module_cache>("moduleCache");
}

}  // namespace gyre::code
