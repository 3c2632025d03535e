// An add-on that registers itself in the old way, and exports what the function CALLED returns. It
// is built many times over, to import what it may not, or with DEFINED, to define the function.
#include <node_api.h>

extern "C" int called() __asm__(CALLED);

#ifdef DEFINED
extern "C" int called() { return 42; }
#endif

namespace {

napi_value start(napi_env env, napi_value /*exports*/) {
  napi_value result = nullptr;
  napi_create_int32(env, called(), &result);
  return result;
}

napi_module module{.nm_version = NAPI_MODULE_VERSION, .nm_register_func = start};

[[gnu::constructor]] void announce() { napi_module_register(&module); }

}  // namespace
