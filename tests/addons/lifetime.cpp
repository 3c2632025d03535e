// Classes, references, finalizers and cleanup hooks. What happens to each is printed.
#define NAPI_VERSION 10
#include <cstdio>

#include "addon.hpp"

namespace addon {
namespace {

// Takes a new std::string.
void say(void* text) {
  std::puts(static_cast<std::string*>(text)->c_str());
  std::fflush(stdout);
  delete static_cast<std::string*>(text);
}

void say_when_final(napi_env /*env*/, void* text, void* /*hint*/) { say(text); }

std::string* label_of(const Call& call, std::size_t index = 0) {
  return new std::string(call.text(index));
}

napi_value construct(const Call& call) {
  if (call.new_target == nullptr) {
    napi_throw_type_error(call.env, "ERR_NEW", "Label needs new");
    return nullptr;
  }
  napi_wrap(call.env, call.receiver, label_of(call), say_when_final, nullptr, nullptr);
  return call.receiver;
}

std::string* wrapped(const Call& call) {
  void* text = nullptr;
  napi_unwrap(call.env, call.receiver, &text);
  return static_cast<std::string*>(text);
}

napi_value get_text(const Call& call) {
  const std::string* text = wrapped(call);
  return text != nullptr ? string(call.env, text->c_str()) : nullptr;
}

napi_value set_text(const Call& call) {
  *wrapped(call) = call.text(0);
  return nullptr;
}

napi_value take(const Call& call) {
  void* text = nullptr;
  napi_remove_wrap(call.env, call.receiver, &text);
  napi_value result = string(call.env, static_cast<std::string*>(text)->c_str());
  delete static_cast<std::string*>(text);
  return result;
}

napi_value describe_call(const Call& call) {
  return array(call.env, std::array{number(call.env, static_cast<double>(call.count)), call[1],
                                    string(call.env, static_cast<char*>(call.data))});
}

napi_value define_label(napi_env env) {
  static std::string data = "data";
  const std::array<napi_property_descriptor, 5> members{{
      {.utf8name = "text",
       .getter = callback<get_text>,
       .setter = callback<set_text>,
       .attributes = napi_enumerable},
      {.utf8name = "readOnly", .getter = callback<get_text>},
      {.utf8name = "take", .method = callback<take>, .attributes = napi_default_method},
      {.utf8name = "kind", .value = string(env, "label")},
      {.utf8name = "describeCall",
       .method = callback<describe_call>,
       .attributes = napi_static,
       .data = data.data()},
  }};
  napi_value result = nullptr;
  napi_define_class(env, "Label", NAPI_AUTO_LENGTH, callback<construct>, nullptr, members.size(),
                    members.data(), &result);
  return result;
}

napi_value external(const Call& call) {
  napi_value result = nullptr;
  napi_create_external(call.env, label_of(call), say_when_final, nullptr, &result);
  return result;
}

napi_value external_buffer(const Call& call) {
  std::string* text = label_of(call);
  const auto release = [](napi_env, void*, void* own) { say(own); };
  napi_value result = nullptr;
  napi_create_external_buffer(call.env, text->size(), text->data(), release, text, &result);
  return result;
}

napi_value external_string(const Call& call) {
  std::string* text = label_of(call);
  const auto release = [](napi_env, void*, void* own) { delete static_cast<std::string*>(own); };
  napi_value result = nullptr;
  bool copied = false;
  node_api_create_external_string_latin1(call.env, text->data(), text->size(), release, text,
                                         &result, &copied);
  return result;
}

// Calls a function once the object has gone.
napi_value when_final(const Call& call) {
  napi_ref function = nullptr;
  napi_create_reference(call.env, call[1], 1, &function);
  const auto tell = [](napi_env env, void* own, void*) {
    napi_value callee = nullptr;
    napi_get_reference_value(env, static_cast<napi_ref>(own), &callee);
    napi_call_function(env, callee, callee, 0, nullptr, nullptr);
    napi_delete_reference(env, static_cast<napi_ref>(own));
  };
  napi_add_finalizer(call.env, call[0], function, tell, nullptr, nullptr);
  return nullptr;
}

napi_ref reference_of(const Call& call) {
  void* reference = nullptr;
  napi_get_value_external(call.env, call[0], &reference);
  return static_cast<napi_ref>(reference);
}

napi_value refer(const Call& call) {
  napi_ref reference = nullptr;
  napi_value result = nullptr;
  napi_create_reference(call.env, call[0], call.integer(1), &reference);
  napi_create_external(call.env, reference, nullptr, nullptr, &result);
  return result;
}

napi_value follow(const Call& call) {
  napi_value result = nullptr;
  napi_get_reference_value(call.env, reference_of(call), &result);
  return result;
}

template <auto change>
napi_value recount(const Call& call) {
  std::uint32_t count = 0;
  return change(call.env, reference_of(call), &count) == napi_ok ? number(call.env, count)
                                                                 : nullptr;
}

napi_value add_hooks(const Call& call) {
  napi_env env = call.env;
  std::string unwanted = "a removed hook";
  napi_set_instance_data(env, new std::string("instance data"), say_when_final, nullptr);
  napi_add_env_cleanup_hook(env, say, new std::string("first hook"));
  napi_add_env_cleanup_hook(env, say, &unwanted);
  const auto finish = [](napi_async_cleanup_hook_handle handle, void* text) {
    say(text);
    napi_remove_async_cleanup_hook(handle);
  };
  napi_add_async_cleanup_hook(env, finish, new std::string("async hook"), nullptr);
  napi_add_env_cleanup_hook(env, say, new std::string("last hook"));
  napi_remove_env_cleanup_hook(env, say, &unwanted);
  return nullptr;
}

napi_value identity(const Call& call) {
  const char* file = nullptr;
  const napi_node_version* version = nullptr;
  node_api_get_module_file_name(call.env, &file);
  napi_get_node_version(call.env, &version);
  const auto text = std::to_string(version->major) + "." + std::to_string(version->minor) + "." +
                    std::to_string(version->patch);
  return array(call.env, std::array{string(call.env, file), string(call.env, text.c_str())});
}

napi_value fail_uncaught(const Call& call) {
  napi_fatal_exception(call.env, call[0]);
  return nullptr;
}

napi_value event_loop(const Call& call) {
  uv_loop_s* loop = nullptr;
  napi_value has_one = nullptr;
  napi_get_boolean(call.env, napi_get_uv_event_loop(call.env, &loop) == napi_ok, &has_one);
  return has_one;
}

}  // namespace

NAPI_MODULE_INIT() {
  napi_set_named_property(env, exports, "Label", define_label(env));
  expose<external>(env, exports, "external");
  expose<external_buffer>(env, exports, "externalBuffer");
  expose<external_string>(env, exports, "externalString");
  expose<when_final>(env, exports, "whenFinal");
  expose<refer>(env, exports, "refer");
  expose<follow>(env, exports, "follow");
  expose<recount<napi_reference_ref>>(env, exports, "ref");
  expose<recount<napi_reference_unref>>(env, exports, "unref");
  expose<add_hooks>(env, exports, "addHooks");
  expose<identity>(env, exports, "identity");
  expose<fail_uncaught>(env, exports, "failUncaught");
  expose<event_loop>(env, exports, "eventLoop");
  return exports;
}

}  // namespace addon
