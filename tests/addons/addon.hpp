// What the add-ons of these tests share. Each runs under Node too.
#pragma once

#include <node_api.h>

#include <array>
#include <cstdint>
#include <string>

namespace addon {

// The arguments of a call.
struct Call {
  Call(napi_env own, napi_callback_info info) : env(own) {
    std::size_t room = arguments.size();
    napi_get_cb_info(env, info, &room, arguments.data(), &receiver, &data);
    napi_get_new_target(env, info, &new_target);
    count = room;
  }

  napi_value operator[](std::size_t index) const { return arguments[index]; }

  [[nodiscard]] std::int64_t integer(std::size_t index) const {
    std::int64_t value = 0;
    napi_get_value_int64(env, arguments[index], &value);
    return value;
  }

  [[nodiscard]] std::string text(std::size_t index) const {
    std::array<char, 256> bytes{};
    napi_get_value_string_utf8(env, arguments[index], bytes.data(), bytes.size(), nullptr);
    return bytes.data();
  }

  napi_env env;
  std::array<napi_value, 6> arguments{};
  std::size_t count = 0;
  napi_value receiver = nullptr;
  napi_value new_target = nullptr;
  void* data = nullptr;
};

inline napi_value number(napi_env env, double value) {
  napi_value result = nullptr;
  napi_create_double(env, value, &result);
  return result;
}

inline napi_value string(napi_env env, const char* text) {
  napi_value result = nullptr;
  napi_create_string_utf8(env, text, NAPI_AUTO_LENGTH, &result);
  return result;
}

// A null value becomes a hole.
inline napi_value array(napi_env env, const auto& values) {
  napi_value result = nullptr;
  napi_create_array(env, &result);
  std::uint32_t index = 0;
  for (napi_value value : values) {
    if (value != nullptr) napi_set_element(env, result, index, value);
    index++;
  }
  return result;
}

template <napi_value (*function)(const Call&)>
napi_value callback(napi_env env, napi_callback_info info) {
  return function(Call(env, info));
}

template <napi_value (*function)(const Call&)>
void expose(napi_env env, napi_value exports, const char* name) {
  napi_value value = nullptr;
  napi_create_function(env, name, NAPI_AUTO_LENGTH, callback<function>, nullptr, &value);
  napi_set_named_property(env, exports, name, value);
}

}  // namespace addon
