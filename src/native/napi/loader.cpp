// Opens an add-on's library and starts it. lib/internal/addons checks what it imports.
#include <dlfcn.h>
#include <link.h>
#include <v8-initialization.h>

#include <cstdio>
#include <map>

#include "engine/module.hpp"
#include "native/napi/env.hpp"

namespace gyre::napi {
namespace {

// What an older add-on's static constructor has registered, during this thread's dlopen().
thread_local napi_addon_register_func just_registered = nullptr;

// What only the first dlopen() of a library can tell. A worker may load it again.
struct FirstLoad {
  napi_addon_register_func start = nullptr;
  std::vector<std::string> libraries;  // Those that it brought into the process.
};

// It is never closed, since its threads and finalizers may outlast any runtime.
struct AddonLibrary final : js::Native, FirstLoad {
  static constexpr js::NativeType type{"AddonLibrary"};
  AddonLibrary(js::Runtime& runtime, const FirstLoad& load)
      : Native(runtime, type), FirstLoad(load) {}

  int version = usual_version;
};

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  const auto add = [](dl_phdr_info* library, std::size_t, void* into) {
    static_cast<std::vector<std::string>*>(into)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &paths);
  return paths;
}

std::unexpected<js::Failure> load_failure(std::string message) {
  return std::unexpected(js::Failure{"ERR_DLOPEN_FAILED", std::move(message)});
}

js::Outcome<std::unique_ptr<AddonLibrary>> open_library(js::Runtime& runtime,
                                                        const std::string& path, int flags) {
  static std::mutex mutex;
  static std::map<void*, FirstLoad> loads;
  const std::scoped_lock lock(mutex);
  just_registered = nullptr;
  const std::vector<std::string> before = loaded_libraries();
  void* handle = dlopen(path.c_str(), flags);
  if (handle == nullptr) return load_failure(dlerror());
  std::vector<std::string> added = loaded_libraries();
  std::erase_if(
      added, [&](const auto& name) { return name == path || std::ranges::contains(before, name); });
  const auto [load, _] = loads.try_emplace(handle, just_registered, std::move(added));

  auto library = std::make_unique<AddonLibrary>(runtime, load->second);
  if (library->start == nullptr) {
    library->start =
        reinterpret_cast<napi_addon_register_func>(dlsym(handle, "napi_register_module_v1"));
  }
  if (library->start == nullptr)
    return load_failure("Module did not self-register: '" + path + "'.");
  if (void* version_of = dlsym(handle, "node_api_module_get_api_version_v1")) {
    library->version = reinterpret_cast<node_api_addon_get_api_version_func>(version_of)();
  }
  if (library->version > newest_version && library->version != NAPI_VERSION_EXPERIMENTAL) {
    return load_failure(path + " requires Node-API version " + std::to_string(library->version) +
                        ", and gyre has version " + std::to_string(newest_version) + ".");
  }
  return library;
}

// Returns its exports.
Value start_addon(Addons& addons, AddonLibrary& library, std::string url, Value exports) {
  Env& env = addons.add_env(library.version, std::move(url));
  napi_value result = library.start(&env, to_napi(exports));
  if (env.rethrow()) return {};
  return result != nullptr ? to_local(result) : exports;
}

std::vector<std::string> libraries_of(AddonLibrary& library) { return library.libraries; }

// Whether the dynamic loader would take a symbol from the library that holds V8.
bool binds_to_node(const std::string& symbol) {
  const auto library_of = [](void* address) {
    Dl_info found{};
    return address != nullptr && dladdr(address, &found) != 0 ? found.dli_fbase : nullptr;
  };
  static void* const node = library_of(reinterpret_cast<void*>(&v8::V8::GetVersion));
  return library_of(dlsym(RTLD_DEFAULT, symbol.c_str())) == node;
}

}  // namespace

extern "C" {

void napi_module_register(napi_module* module) { just_registered = module->nm_register_func; }

napi_status napi_get_version(napi_env env, std::uint32_t* result) {
  return plain(env, given(result), [&] { *result = newest_version; });
}

napi_status napi_get_node_version(napi_env env, const napi_node_version** result) {
  static const napi_node_version version = [] {
    char* rest = nullptr;
    const auto part = [&rest](const char* text) {
      return static_cast<std::uint32_t>(std::strtoul(text, &rest, 10));
    };
    return napi_node_version{part(GYRE_NODE_VERSION), part(rest + 1), part(rest + 1), "node"};
  }();
  return plain(env, given(result), [&] { *result = &version; });
}

napi_status node_api_get_module_file_name(napi_env env, const char** result) {
  return plain(env, given(result), [&] { *result = env->url.c_str(); });
}

}  // extern "C"
}  // namespace gyre::napi

namespace gyre {

void define_napi(js::Module& module) {
  module.function<&napi::Addons::connect>("connect");
  module.function<&napi::open_library>("open");
  module.function<&napi::start_addon>("start");
  module.function<&napi::libraries_of>("librariesOf");
  module.function<&napi::binds_to_node>("bindsToNode");
}

}  // namespace gyre
