// Lets JavaScript call Node-API's functions on values directly. Each gives an array: the message of
// its status or "ok", then its results, and last the exception that it left, if any.
#define NAPI_EXPERIMENTAL
#define NODE_API_EXPERIMENTAL_NO_WARNING
#include <tuple>
#include <vector>

#include "addon.hpp"

namespace addon {
namespace {

using Results = std::vector<napi_value>;

// The string 'NULL' stands for a null pointer.
napi_value value_at(const Call& call, std::size_t index) {
  napi_valuetype type = napi_undefined;
  napi_typeof(call.env, call[index], &type);
  return type == napi_string && call.text(index) == "NULL" ? nullptr : call[index];
}

// One parameter. By default it is a number from JavaScript.
template <class T>
struct Slot {
  Slot(const Call& call, std::size_t& next) : value(static_cast<T>(call.integer(next++))) {}
  T get() { return value; }
  void report(napi_env /*env*/, Results& /*results*/) {}
  T value;
};

template <>
struct Slot<napi_value> {
  Slot(const Call& call, std::size_t& next) : value(value_at(call, next++)) {}
  napi_value get() { return value; }
  void report(napi_env /*env*/, Results& /*results*/) {}
  napi_value value;
};

template <>
struct Slot<const char*> {
  Slot(const Call& call, std::size_t& next) : text(call.text(next++)) {}
  const char* get() { return text == "NULL" ? nullptr : text.c_str(); }
  void report(napi_env /*env*/, Results& /*results*/) {}
  std::string text;
};

template <>
struct Slot<const napi_type_tag*> {
  Slot(const Call& call, std::size_t& next)
      : tag{0, static_cast<std::uint64_t>(call.integer(next++))} {}
  const napi_type_tag* get() { return &tag; }
  void report(napi_env /*env*/, Results& /*results*/) {}
  napi_type_tag tag;
};

// A result.
template <class T>
struct Slot<T*> {
  Slot(const Call& /*call*/, std::size_t& /*next*/) {}
  T* get() { return &value; }
  void report(napi_env env, Results& results) {
    napi_value result = nullptr;
    if constexpr (std::same_as<T, napi_value>) {
      result = value;
    } else if constexpr (std::same_as<T, bool>) {
      napi_get_boolean(env, value, &result);
    } else if constexpr (std::same_as<T, std::int64_t>) {
      napi_create_bigint_int64(env, value, &result);
    } else if constexpr (std::same_as<T, void*>) {
      return;
    } else {
      result = number(env, static_cast<double>(value));
    }
    results.push_back(result);
  }
  T value{};
};

napi_value outcome(napi_env env, auto report) {
  const napi_extended_error_info* info = nullptr;
  napi_get_last_error_info(env, &info);
  const bool succeeded = info->error_code == napi_ok;
  const char* message = succeeded ? "ok" : info->error_message;
  bool threw = false;
  napi_value exception = nullptr;
  napi_is_exception_pending(env, &threw);
  if (threw) napi_get_and_clear_last_exception(env, &exception);
  Results results{string(env, message)};
  if (succeeded && !threw) report(results);
  if (threw) results.push_back(exception);
  return array(env, results);
}

template <class Env, class... Parameters>
napi_value run(napi_status (*function)(Env, Parameters...), const Call& call) {
  [[maybe_unused]] std::size_t next = 0;
  std::tuple<Slot<Parameters>...> slots{Slot<Parameters>(call, next)...};
  return std::apply(
      [&](auto&... slot) {
        function(call.env, slot.get()...);
        return outcome(call.env, [&](Results& results) { (slot.report(call.env, results), ...); });
      },
      slots);
}

template <auto function>
napi_value probe(const Call& call) {
  return run(function, call);
}

// Reads a string into a buffer of the given size, and makes a string of what came.
template <class Unit, auto read, auto create>
napi_status copy_text(napi_env env, napi_value text, std::size_t size, std::size_t* needed,
                      napi_value* copy) {
  std::vector<Unit> buffer(size + 1, 'x');
  std::size_t written = 0;
  if (const napi_status status = read(env, text, nullptr, 0, needed); status != napi_ok)
    return status;
  read(env, text, buffer.data(), size, &written);
  return create(env, buffer.data(), size > 0 && buffer[written] == 0 ? written : 0, copy);
}

napi_status copy_bigint(napi_env env, napi_value value, std::size_t* count, napi_value* copy) {
  const napi_status status = napi_get_value_bigint_words(env, value, nullptr, count, nullptr);
  if (status != napi_ok) return status;
  std::vector<std::uint64_t> words(*count + 1);
  int sign = 0;
  napi_get_value_bigint_words(env, value, &sign, count, words.data());
  return napi_create_bigint_words(env, sign, *count, words.data(), copy);
}

napi_status call_with(napi_env env, napi_value function, napi_value receiver, napi_value argument,
                      napi_value* result) {
  return napi_call_function(env, receiver, function, 1, &argument, result);
}

napi_status construct_with(napi_env env, napi_value function, napi_value argument,
                           napi_value* result) {
  return napi_new_instance(env, function, 1, &argument, result);
}

napi_status call_while_pending(napi_env env, napi_value function, napi_value* result) {
  napi_throw_error(env, nullptr, "first");
  return call_with(env, function, function, function, result);
}

napi_status reverse_bytes(napi_env env, napi_value view, napi_value* copy) {
  void* data = nullptr;
  std::size_t length = 0;
  if (const napi_status status = napi_get_buffer_info(env, view, &data, &length); status != napi_ok)
    return status;
  const std::string bytes(static_cast<char*>(data), length);
  return napi_create_buffer_copy(env, length, std::string(bytes.rbegin(), bytes.rend()).data(),
                                 nullptr, copy);
}

napi_status escape_twice(napi_env env, napi_value value) {
  napi_escapable_handle_scope scope = nullptr;
  napi_value escaped = nullptr;
  napi_open_escapable_handle_scope(env, &scope);
  napi_escape_handle(env, scope, value, &escaped);
  const napi_status second = napi_escape_handle(env, scope, value, &escaped);
  napi_close_escapable_handle_scope(env, scope);
  return second == napi_escape_called_twice ? napi_throw(env, escaped) : napi_ok;
}

napi_status object_with(napi_env env, napi_value prototype, napi_value name, napi_value value,
                        napi_value* result) {
  return node_api_create_object_with_properties(env, prototype, &name, &value, 1, result);
}

napi_status define_value(napi_env env, napi_value object, napi_value name, napi_value value,
                         napi_property_attributes attributes) {
  const napi_property_descriptor property{.name = name, .value = value, .attributes = attributes};
  return napi_define_properties(env, object, 1, &property);
}

}  // namespace

extern "C" napi_value napi_register_module_v1(napi_env env, napi_value exports) {
#define PROBE(name) expose<probe<(name)>>(env, exports, #name)
  PROBE(napi_get_undefined);
  PROBE(napi_get_null);
  PROBE(napi_get_global);
  PROBE(napi_get_boolean);
  PROBE(napi_get_version);
  PROBE(napi_create_object);
  PROBE(napi_create_array);
  PROBE(napi_create_array_with_length);
  PROBE(napi_create_int32);
  PROBE(napi_create_uint32);
  PROBE(napi_create_int64);
  PROBE(napi_create_bigint_int64);
  PROBE(napi_create_bigint_uint64);
  PROBE(napi_create_date);
  PROBE(napi_create_symbol);
  PROBE(napi_create_string_utf8);
  PROBE(napi_create_string_latin1);
  PROBE(napi_create_error);
  PROBE(napi_create_type_error);
  PROBE(napi_create_range_error);
  PROBE(napi_create_arraybuffer);
  PROBE(napi_create_buffer);
  PROBE(napi_create_typedarray);
  PROBE(napi_create_dataview);
  PROBE(node_api_create_property_key_utf8);
  PROBE(node_api_create_property_key_latin1);
  PROBE(node_api_symbol_for);
  PROBE(node_api_create_syntax_error);
  PROBE(node_api_throw_syntax_error);
  PROBE(node_api_create_buffer_from_arraybuffer);
  PROBE(node_api_create_sharedarraybuffer);
  PROBE(node_api_is_sharedarraybuffer);
  PROBE(node_api_set_prototype);
  PROBE(napi_typeof);
  PROBE(napi_get_value_double);
  PROBE(napi_get_value_int32);
  PROBE(napi_get_value_uint32);
  PROBE(napi_get_value_int64);
  PROBE(napi_get_value_bool);
  PROBE(napi_get_value_bigint_int64);
  PROBE(napi_get_value_bigint_uint64);
  PROBE(napi_get_value_external);
  PROBE(napi_get_date_value);
  PROBE(napi_coerce_to_bool);
  PROBE(napi_coerce_to_number);
  PROBE(napi_coerce_to_object);
  PROBE(napi_coerce_to_string);
  PROBE(napi_is_array);
  PROBE(napi_is_error);
  PROBE(napi_is_arraybuffer);
  PROBE(napi_is_typedarray);
  PROBE(napi_is_dataview);
  PROBE(napi_is_buffer);
  PROBE(napi_is_promise);
  PROBE(napi_is_date);
  PROBE(napi_is_detached_arraybuffer);
  PROBE(napi_get_prototype);
  PROBE(napi_get_property_names);
  PROBE(napi_get_all_property_names);
  PROBE(napi_get_array_length);
  PROBE(napi_set_property);
  PROBE(napi_set_element);
  PROBE(napi_get_property);
  PROBE(napi_get_element);
  PROBE(napi_has_property);
  PROBE(napi_has_element);
  PROBE(napi_delete_property);
  PROBE(napi_delete_element);
  PROBE(napi_set_named_property);
  PROBE(napi_get_named_property);
  PROBE(napi_has_named_property);
  PROBE(napi_has_own_property);
  PROBE(napi_strict_equals);
  PROBE(napi_instanceof);
  PROBE(napi_throw);
  PROBE(napi_throw_error);
  PROBE(napi_throw_type_error);
  PROBE(napi_throw_range_error);
  PROBE(napi_get_arraybuffer_info);
  PROBE(napi_get_typedarray_info);
  PROBE(napi_get_dataview_info);
  PROBE(napi_get_buffer_info);
  PROBE(napi_detach_arraybuffer);
  PROBE(napi_run_script);
  PROBE(napi_object_freeze);
  PROBE(napi_object_seal);
  PROBE(napi_type_tag_object);
  PROBE(napi_check_object_type_tag);
  PROBE(napi_unwrap);
  PROBE(napi_remove_wrap);
  PROBE(copy_bigint);
  PROBE(call_with);
  PROBE(construct_with);
  PROBE(call_while_pending);
  PROBE(reverse_bytes);
  PROBE(escape_twice);
  PROBE(object_with);
  PROBE(define_value);
  expose<probe<copy_text<char, napi_get_value_string_utf8, napi_create_string_utf8>>>(env, exports,
                                                                                      "copy_utf8");
  expose<probe<copy_text<char, napi_get_value_string_latin1, napi_create_string_latin1>>>(
      env, exports, "copy_latin1");
  expose<probe<copy_text<char16_t, napi_get_value_string_utf16, napi_create_string_utf16>>>(
      env, exports, "copy_utf16");
  return exports;
}

}  // namespace addon
