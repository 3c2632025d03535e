// Node-API: primitives, dates, promises and errors.
#include <v8-date.h>
#include <v8-script.h>

#include <climits>
#include <cmath>
#include <cstdio>

#include "native/napi/env.hpp"

namespace gyre::napi {
namespace {

using v8::NewStringType;

// By napi_status.
constexpr std::array<const char*, napi_cannot_run_js + 1> status_messages{
    nullptr,
    "Invalid argument",
    "An object was expected",
    "A string was expected",
    "A string or symbol was expected",
    "A function was expected",
    "A number was expected",
    "A boolean was expected",
    "An array was expected",
    "Unknown failure",
    "An exception is pending",
    "The async work item was cancelled",
    "napi_escape_handle already called on scope",
    "Invalid handle scope usage",
    "Invalid callback scope usage",
    "Thread-safe function queue is full",
    "Thread-safe function handle is closing",
    "A bigint was expected",
    "A date was expected",
    "An arraybuffer was expected",
    "A detachable arraybuffer was expected",
    "Main thread would deadlock",
    "External buffers are not allowed",
    "Cannot run JavaScript"};

template <class Make>
napi_status create(napi_env env, napi_value* result, Make make) {
  return plain(env, given(result), [&] { return give(make(), result); });
}

template <class T, class Read>
napi_status read_as(napi_env env, napi_value value, bool valid, bool (v8::Value::*is)() const,
                    napi_status refusal, Read read) {
  return plain(env, valid && given(value), [&] {
    if (!(*to_local(value)->*is)()) return refusal;
    read(to_local(value).As<T>());
    return napi_ok;
  });
}

template <class Result, class Convert>
napi_status read_number(napi_env env, napi_value value, Result* result, Convert convert) {
  return read_as<v8::Number>(env, value, given(result), &v8::Value::IsNumber, napi_number_expected,
                             [&](v8::Local<v8::Number> number) { *result = convert(number); });
}

template <class Read>
napi_status read_bigint(napi_env env, napi_value value, bool valid, Read read) {
  return read_as<v8::BigInt>(env, value, valid, &v8::Value::IsBigInt, napi_bigint_expected, read);
}

enum class Charset : std::uint8_t { latin1, utf8, utf16 };

template <Charset charset, class Unit>
v8::MaybeLocal<v8::String> decode(v8::Isolate* isolate, const Unit* text, std::size_t length,
                                  NewStringType type) {
  if (length == NAPI_AUTO_LENGTH) length = std::char_traits<Unit>::length(text);
  if (length > INT_MAX) return {};
  const auto count = static_cast<int>(length);
  if constexpr (charset == Charset::latin1) {
    return v8::String::NewFromOneByte(isolate, reinterpret_cast<const std::uint8_t*>(text), type,
                                      count);
  } else if constexpr (charset == Charset::utf8) {
    return v8::String::NewFromUtf8(isolate, text, type, count);
  } else {
    return v8::String::NewFromTwoByte(isolate, reinterpret_cast<const std::uint16_t*>(text), type,
                                      count);
  }
}

template <Charset charset, NewStringType type = NewStringType::kNormal, class Unit>
napi_status create_string(napi_env env, const Unit* text, std::size_t length, napi_value* result) {
  const bool valid = given(result) && (given(text) || length == 0) &&
                     (length <= INT_MAX || length == NAPI_AUTO_LENGTH);
  return plain(env, valid, [&] {
    return give(decode<charset>(env->isolate, text, length, type), result, napi_generic_failure);
  });
}

// The API lets an engine copy an external string, if it says so and calls the finalizer at once.
template <Charset charset, class Unit>
napi_status copy_string(napi_env env, Unit* text, std::size_t length, Finalizer finalizer,
                        napi_value* result, bool* copied) {
  const napi_status status = create_string<charset>(env, text, length, result);
  if (status != napi_ok) return status;
  if (copied != nullptr) *copied = true;
  if (finalizer.function != nullptr) finalizer.function(env, text, finalizer.hint);
  return env->record(napi_ok);
}

// Without a buffer it measures. Otherwise it writes as much as fits before a terminator.
template <Charset charset, class Unit>
napi_status read_string(napi_env env, napi_value value, Unit* buffer, std::size_t size,
                        std::size_t* result) {
  return plain(env, given(value), [&] {
    if (!to_local(value)->IsString()) return napi_string_expected;
    if (!given(buffer) && !given(result)) return napi_invalid_arg;
    const auto text = to_local(value).As<v8::String>();
    std::size_t count = text->Length();
    if (buffer == nullptr) {
      if constexpr (charset == Charset::utf8) count = text->Utf8LengthV2(env->isolate);
    } else if (size == 0) {
      count = 0;
    } else {
      count = std::min(count, size - 1);
      if constexpr (charset == Charset::latin1) {
        text->WriteOneByteV2(env->isolate, 0, count, reinterpret_cast<std::uint8_t*>(buffer));
      } else if constexpr (charset == Charset::utf8) {
        count = text->WriteUtf8V2(env->isolate, buffer, size - 1,
                                  v8::String::WriteFlags::kReplaceInvalidUtf8);
      } else {
        text->WriteV2(env->isolate, 0, count, reinterpret_cast<std::uint16_t*>(buffer));
      }
      buffer[count] = 0;
    }
    if (result != nullptr) *result = count;
    return napi_ok;
  });
}

template <class T>
napi_status coerce(napi_env env, napi_value value, napi_value* result, napi_status failure,
                   v8::MaybeLocal<T> (v8::Value::*to)(v8::Local<v8::Context>) const) {
  return scripted(env, given(value, result),
                  [&] { return give((*to_local(value)->*to)(env->context()), result, failure); });
}

using ErrorClass = Value (*)(v8::Local<v8::String>, Value);

napi_status create_error(napi_env env, ErrorClass make, napi_value code, napi_value message,
                         napi_value* result) {
  return plain(env, given(message, result), [&] {
    if (!to_local(message)->IsString()) return napi_string_expected;
    if (given(code) && !to_local(code)->IsString()) return napi_string_expected;
    const Value error = make(to_local(message).As<v8::String>(), {});
    if (given(code)) js::define(env->isolate, error.As<v8::Object>(), "code", to_local(code));
    return give(error, result);
  });
}

napi_status throw_error(napi_env env, ErrorClass make, const char* code, const char* message) {
  return scripted(env, given(message), [&] {
    const auto text = [&](const char* utf8) {
      return to_napi(
          make_text(*env, utf8, NAPI_AUTO_LENGTH, NewStringType::kNormal).FromMaybe(Value()));
    };
    napi_value error = nullptr;
    const napi_status status =
        create_error(env, make, given(code) ? text(code) : nullptr, text(message), &error);
    if (status == napi_ok) env->exception.Reset(env->isolate, to_local(error));
    return status;
  });
}

template <auto settle>
napi_status settle_deferred(napi_env env, napi_deferred deferred, napi_value value) {
  return scripted(env, given(deferred, value), [&] {
    const std::unique_ptr<Reference> held(reinterpret_cast<Reference*>(deferred));
    return give(
        (*held->value().As<v8::Promise::Resolver>()->*settle)(env->context(), to_local(value)));
  });
}

}  // namespace

v8::MaybeLocal<v8::String> make_text(Env& env, const char* utf8, std::size_t length,
                                     NewStringType type) {
  return decode<Charset::utf8>(env.isolate, utf8, length, type);
}

extern "C" {

napi_status napi_get_undefined(napi_env env, napi_value* result) {
  return create(env, result, [&] { return v8::Undefined(env->isolate); });
}

napi_status napi_get_null(napi_env env, napi_value* result) {
  return create(env, result, [&] { return v8::Null(env->isolate); });
}

napi_status napi_get_global(napi_env env, napi_value* result) {
  return create(env, result, [&] { return env->context()->Global(); });
}

napi_status napi_get_boolean(napi_env env, bool value, napi_value* result) {
  return create(env, result, [&] { return v8::Boolean::New(env->isolate, value); });
}

napi_status napi_create_double(napi_env env, double value, napi_value* result) {
  return create(env, result, [&] { return v8::Number::New(env->isolate, value); });
}

napi_status napi_create_int32(napi_env env, std::int32_t value, napi_value* result) {
  return create(env, result, [&] { return v8::Integer::New(env->isolate, value); });
}

napi_status napi_create_uint32(napi_env env, std::uint32_t value, napi_value* result) {
  return create(env, result, [&] { return v8::Integer::NewFromUnsigned(env->isolate, value); });
}

napi_status napi_create_int64(napi_env env, std::int64_t value, napi_value* result) {
  return napi_create_double(env, static_cast<double>(value), result);
}

napi_status napi_create_bigint_int64(napi_env env, std::int64_t value, napi_value* result) {
  return create(env, result, [&] { return v8::BigInt::New(env->isolate, value); });
}

napi_status napi_create_bigint_uint64(napi_env env, std::uint64_t value, napi_value* result) {
  return create(env, result, [&] { return v8::BigInt::NewFromUnsigned(env->isolate, value); });
}

napi_status napi_create_bigint_words(napi_env env, int sign, std::size_t count,
                                     const std::uint64_t* words, napi_value* result) {
  return scripted(env, given(words, result) && count <= INT_MAX, [&] {
    return give(v8::BigInt::NewFromWords(env->context(), sign, static_cast<int>(count), words),
                result);
  });
}

napi_status napi_create_string_latin1(napi_env env, const char* text, std::size_t length,
                                      napi_value* result) {
  return create_string<Charset::latin1>(env, text, length, result);
}

napi_status napi_create_string_utf8(napi_env env, const char* text, std::size_t length,
                                    napi_value* result) {
  return create_string<Charset::utf8>(env, text, length, result);
}

napi_status napi_create_string_utf16(napi_env env, const char16_t* text, std::size_t length,
                                     napi_value* result) {
  return create_string<Charset::utf16>(env, text, length, result);
}

napi_status node_api_create_property_key_latin1(napi_env env, const char* text, std::size_t length,
                                                napi_value* result) {
  return create_string<Charset::latin1, NewStringType::kInternalized>(env, text, length, result);
}

napi_status node_api_create_property_key_utf8(napi_env env, const char* text, std::size_t length,
                                              napi_value* result) {
  return create_string<Charset::utf8, NewStringType::kInternalized>(env, text, length, result);
}

napi_status node_api_create_property_key_utf16(napi_env env, const char16_t* text,
                                               std::size_t length, napi_value* result) {
  return create_string<Charset::utf16, NewStringType::kInternalized>(env, text, length, result);
}

napi_status node_api_create_external_string_latin1(napi_env env, char* text, std::size_t length,
                                                   napi_finalize finalize, void* hint,
                                                   napi_value* result, bool* copied) {
  return copy_string<Charset::latin1>(env, text, length, {finalize, text, hint}, result, copied);
}

napi_status node_api_create_external_string_utf16(napi_env env, char16_t* text, std::size_t length,
                                                  napi_finalize finalize, void* hint,
                                                  napi_value* result, bool* copied) {
  return copy_string<Charset::utf16>(env, text, length, {finalize, text, hint}, result, copied);
}

napi_status napi_create_symbol(napi_env env, napi_value description, napi_value* result) {
  return plain(env, given(result), [&] {
    if (given(description) && !to_local(description)->IsString()) return napi_string_expected;
    return give(v8::Symbol::New(env->isolate, to_local(description).As<v8::String>()), result);
  });
}

napi_status node_api_symbol_for(napi_env env, const char* text, std::size_t length,
                                napi_value* result) {
  const napi_status status = napi_create_string_utf8(env, text, length, result);
  if (status != napi_ok) return status;
  return give(v8::Symbol::For(env->isolate, to_local(*result).As<v8::String>()), result);
}

napi_status napi_typeof(napi_env env, napi_value given_value, napi_valuetype* result) {
  return plain(env, given(given_value, result), [&] {
    *result = [value = to_local(given_value)] {
      if (value->IsUndefined()) return napi_undefined;
      if (value->IsNull()) return napi_null;
      if (value->IsString()) return napi_string;
      if (value->IsNumber()) return napi_number;
      if (value->IsFunction()) return napi_function;
      if (value->IsExternal()) return napi_external;
      if (value->IsObject()) return napi_object;
      if (value->IsBoolean()) return napi_boolean;
      return value->IsSymbol() ? napi_symbol : napi_bigint;
    }();
  });
}

napi_status napi_get_value_double(napi_env env, napi_value value, double* result) {
  return read_number(env, value, result, [](auto number) { return number->Value(); });
}

napi_status napi_get_value_int32(napi_env env, napi_value value, std::int32_t* result) {
  return read_number(env, value, result,
                     [&](auto number) { return number->Int32Value(env->context()).FromJust(); });
}

napi_status napi_get_value_uint32(napi_env env, napi_value value, std::uint32_t* result) {
  return read_number(env, value, result,
                     [&](auto number) { return number->Uint32Value(env->context()).FromJust(); });
}

napi_status napi_get_value_int64(napi_env env, napi_value value, std::int64_t* result) {
  return read_number(env, value, result, [&](auto number) -> std::int64_t {
    return std::isfinite(number->Value()) ? number->IntegerValue(env->context()).FromJust() : 0;
  });
}

napi_status napi_get_value_bool(napi_env env, napi_value value, bool* result) {
  return read_as<v8::Boolean>(env, value, given(result), &v8::Value::IsBoolean,
                              napi_boolean_expected,
                              [&](auto boolean) { *result = boolean->Value(); });
}

napi_status napi_get_value_bigint_int64(napi_env env, napi_value value, std::int64_t* result,
                                        bool* lossless) {
  return read_bigint(env, value, given(result, lossless),
                     [&](auto big) { *result = big->Int64Value(lossless); });
}

napi_status napi_get_value_bigint_uint64(napi_env env, napi_value value, std::uint64_t* result,
                                         bool* lossless) {
  return read_bigint(env, value, given(result, lossless),
                     [&](auto big) { *result = big->Uint64Value(lossless); });
}

napi_status napi_get_value_bigint_words(napi_env env, napi_value value, int* sign,
                                        std::size_t* count, std::uint64_t* words) {
  return read_bigint(env, value, given(count) && given(sign) == given(words), [&](auto big) {
    auto room = static_cast<int>(std::min<std::size_t>(given(words) ? *count : 0, INT_MAX));
    if (given(words)) big->ToWordsArray(sign, &room, words);
    *count = big->WordCount();
  });
}

napi_status napi_get_value_string_latin1(napi_env env, napi_value value, char* buffer,
                                         std::size_t size, std::size_t* result) {
  return read_string<Charset::latin1>(env, value, buffer, size, result);
}

napi_status napi_get_value_string_utf8(napi_env env, napi_value value, char* buffer,
                                       std::size_t size, std::size_t* result) {
  return read_string<Charset::utf8>(env, value, buffer, size, result);
}

napi_status napi_get_value_string_utf16(napi_env env, napi_value value, char16_t* buffer,
                                        std::size_t size, std::size_t* result) {
  return read_string<Charset::utf16>(env, value, buffer, size, result);
}

napi_status napi_coerce_to_bool(napi_env env, napi_value value, napi_value* result) {
  return scripted(env, given(value, result),
                  [&] { return give(to_local(value)->ToBoolean(env->isolate), result); });
}

napi_status napi_coerce_to_number(napi_env env, napi_value value, napi_value* result) {
  return coerce(env, value, result, napi_number_expected, &v8::Value::ToNumber);
}

napi_status napi_coerce_to_object(napi_env env, napi_value value, napi_value* result) {
  return coerce(env, value, result, napi_object_expected, &v8::Value::ToObject);
}

napi_status napi_coerce_to_string(napi_env env, napi_value value, napi_value* result) {
  return coerce(env, value, result, napi_string_expected, &v8::Value::ToString);
}

napi_status napi_strict_equals(napi_env env, napi_value a, napi_value b, bool* result) {
  return scripted(env, given(a, b, result),
                  [&] { *result = to_local(a)->StrictEquals(to_local(b)); });
}

napi_status napi_create_date(napi_env env, double time, napi_value* result) {
  return scripted(env, given(result),
                  [&] { return give(v8::Date::New(env->context(), time), result); });
}

napi_status napi_is_date(napi_env env, napi_value value, bool* result) {
  return test(env, value, result, &v8::Value::IsDate);
}

napi_status napi_get_date_value(napi_env env, napi_value value, double* result) {
  return read_as<v8::Date>(env, value, given(result), &v8::Value::IsDate, napi_date_expected,
                           [&](auto date) { *result = date->ValueOf(); });
}

napi_status napi_create_promise(napi_env env, napi_deferred* deferred, napi_value* promise) {
  return scripted(env, given(deferred, promise), [&] {
    v8::Local<v8::Promise::Resolver> resolver;
    if (!v8::Promise::Resolver::New(env->context()).ToLocal(&resolver))
      return napi_pending_exception;
    *deferred =
        reinterpret_cast<napi_deferred>(new Reference(*env, resolver, 1, Reference::Owner::addon));
    return give(resolver->GetPromise(), promise);
  });
}

napi_status napi_resolve_deferred(napi_env env, napi_deferred deferred, napi_value value) {
  return settle_deferred<&v8::Promise::Resolver::Resolve>(env, deferred, value);
}

napi_status napi_reject_deferred(napi_env env, napi_deferred deferred, napi_value reason) {
  return settle_deferred<&v8::Promise::Resolver::Reject>(env, deferred, reason);
}

napi_status napi_is_promise(napi_env env, napi_value value, bool* result) {
  return test(env, value, result, &v8::Value::IsPromise);
}

napi_status napi_run_script(napi_env env, napi_value source, napi_value* result) {
  return scripted(env, given(source, result), [&] {
    if (!to_local(source)->IsString()) return napi_string_expected;
    v8::Local<v8::Script> script;
    if (!v8::Script::Compile(env->context(), to_local(source).As<v8::String>()).ToLocal(&script)) {
      return napi_generic_failure;
    }
    return give(script->Run(env->context()), result, napi_generic_failure);
  });
}

napi_status napi_create_error(napi_env env, napi_value code, napi_value message,
                              napi_value* result) {
  return create_error(env, v8::Exception::Error, code, message, result);
}

napi_status napi_create_type_error(napi_env env, napi_value code, napi_value message,
                                   napi_value* result) {
  return create_error(env, v8::Exception::TypeError, code, message, result);
}

napi_status napi_create_range_error(napi_env env, napi_value code, napi_value message,
                                    napi_value* result) {
  return create_error(env, v8::Exception::RangeError, code, message, result);
}

napi_status node_api_create_syntax_error(napi_env env, napi_value code, napi_value message,
                                         napi_value* result) {
  return create_error(env, v8::Exception::SyntaxError, code, message, result);
}

napi_status napi_throw(napi_env env, napi_value error) {
  return scripted(env, given(error), [&] { env->exception.Reset(env->isolate, to_local(error)); });
}

napi_status napi_throw_error(napi_env env, const char* code, const char* message) {
  return throw_error(env, v8::Exception::Error, code, message);
}

napi_status napi_throw_type_error(napi_env env, const char* code, const char* message) {
  return throw_error(env, v8::Exception::TypeError, code, message);
}

napi_status napi_throw_range_error(napi_env env, const char* code, const char* message) {
  return throw_error(env, v8::Exception::RangeError, code, message);
}

napi_status node_api_throw_syntax_error(napi_env env, const char* code, const char* message) {
  return throw_error(env, v8::Exception::SyntaxError, code, message);
}

napi_status napi_is_error(napi_env env, napi_value value, bool* result) {
  return test(env, value, result, &v8::Value::IsNativeError);
}

napi_status napi_is_exception_pending(napi_env env, bool* result) {
  return plain(env, given(result), [&] { *result = !env->exception.IsEmpty(); });
}

napi_status napi_get_and_clear_last_exception(napi_env env, napi_value* result) {
  return create(env, result, [&] {
    const Value pending = env->exception.Get(env->isolate);
    env->exception.Reset();
    return pending.IsEmpty() ? Value(v8::Undefined(env->isolate)) : pending;
  });
}

// The one function that leaves the last status as it is.
napi_status napi_get_last_error_info(napi_env env, const napi_extended_error_info** result) {
  if (!given(env, result)) return plain(env, false, [] {});
  env->last_error.error_message = status_messages[env->last_error.error_code];
  *result = &env->last_error;
  return napi_ok;
}

napi_status napi_fatal_exception(napi_env env, napi_value error) {
  return scripted(env, given(error), [&] {
    const Value thrown = to_local(error);
    env->addons.runtime.report_uncaught(thrown, v8::Exception::CreateMessage(env->isolate, thrown));
  });
}

void napi_fatal_error(const char* place, std::size_t place_length, const char* message,
                      std::size_t message_length) {
  const auto text = [](const char* start, std::size_t length) {
    if (start == nullptr) return std::string();
    return length == NAPI_AUTO_LENGTH ? std::string(start) : std::string(start, length);
  };
  std::fprintf(stderr, "FATAL ERROR: %s %s\n", text(place, place_length).c_str(),
               text(message, message_length).c_str());
  std::abort();
}

}  // extern "C"
}  // namespace gyre::napi
