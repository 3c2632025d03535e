// The binding template. A folder src/native/NAME defines `void gyre::define_NAME(js::Module&)`,
// and the library imports the result as 'gyre:native/NAME'. Conversions and typings follow from
// the signatures; see convert.hpp for the types, and docs/internals.md for a worked example.
#pragma once

#include "engine/argument.hpp"
#include "engine/pool_call.hpp"

namespace gyre::js {

class Module {
 public:
  using CallInfo = v8::FunctionCallbackInfo<v8::Value>;

  struct Export {
    const char* name;
    const char* suffix;
    v8::FunctionCallback callback;
    Describe signature;
  };

  // Exposes a function. A member of a Native takes the object as its first argument, and a member
  // of a State is called on this runtime's.
  template <auto target>
  void function(const char* name) {
    add({name, "", &call<target>, &describe_call<target>});
  }

  // Exposes a function that blocks, twice: `nameSync`, and `name` with a Request as its last
  // argument, which runs it in a lane with its arguments kept alive. `is_small` may say that a call
  // is not worth a thread; it takes the same parameters, by const reference where they own memory.
  template <auto target, StandardLane lane, auto is_small = nullptr>
  void blocking(const char* name) {
    add({name, "Sync", &call<target>, &describe_call<target>});
    add({name, "", &Blocking<target, lane, is_small>::start, &describe_blocking<target>});
  }

  [[nodiscard]] std::span<const Export> exports() const { return exports_; }
  Value instantiate(Runtime& runtime) const;
  [[nodiscard]] std::string declarations() const;

 private:
  template <auto target>
  using Return = Signature<decltype(target)>::Return;
  template <auto target, bool kept>
  using Parameters = Signature<decltype(target)>::template Parameters<kept>;

  void add(Export exported);

  template <auto target>
  static void call(const CallInfo& info) {
    using R = Return<target>;
    Runtime& runtime = Runtime::current();
    Parameters<target, false> arguments;
    if (!arguments.load(runtime, info)) return;
    if constexpr (std::is_void_v<R>) {
      arguments.template call<target>();
    } else if constexpr (std::integral<R> && !std::same_as<R, bool>) {
      // V8's overloads for wider integers go through a std::optional, which GCC copies slowly.
      if (const R result = arguments.template call<target>(); std::in_range<std::int32_t>(result)) {
        info.GetReturnValue().Set(static_cast<std::int32_t>(result));
      } else {
        info.GetReturnValue().Set(static_cast<double>(result));
      }
    } else if constexpr (std::is_arithmetic_v<R>) {
      info.GetReturnValue().Set(arguments.template call<target>());
    } else {
      Value result = to_js(runtime, arguments.template call<target>());
      if (!result.IsEmpty()) info.GetReturnValue().Set(result);
    }
  }

  template <auto target, StandardLane lane, auto is_small>
  class Blocking final : public PoolCall {
   public:
    using PoolCall::PoolCall;

    static void start(const CallInfo& info) {
      constexpr int last = Parameters<target, true>::count;
      Runtime& runtime = Runtime::current();
      Request<Return<target>> request;
      if (!from_js(runtime, info[last], request)) {
        return refuse_argument(info, last, describe<decltype(request)>);
      }
      auto call = std::make_unique<Blocking>(runtime, request.object);
      if (!call->arguments_.load(runtime, info)) return;
      bool small = false;
      if constexpr (!std::is_null_pointer_v<decltype(is_small)>) {
        small = call->arguments_.template call<is_small>();
      }
      PoolCall::submit(std::move(call), lane, small);
    }

   private:
    void run() noexcept override { result_.emplace(arguments_.template call<target>()); }
    Value result() override { return to_js(runtime(), std::move(*result_)); }

    Parameters<target, true> arguments_;
    std::optional<Return<target>> result_;
  };

  template <auto target>
  static std::string describe_call(Typings& typings) {
    return Parameters<target, false>::describe(typings) +
           typings.compose(": %", {describe<Return<target>>});
  }

  template <auto target>
  static std::string describe_blocking(Typings& typings) {
    const std::string request = describe<Request<Return<target>>>(typings);
    return Parameters<target, true>::describe(typings, request) + ": void";
  }

  std::vector<Export> exports_;
};

struct NamedModule {
  std::string_view name;
  Module module;
};

// Every folder of src/native, in the same order in every process, as the snapshot requires.
std::span<const NamedModule> native_modules();

}  // namespace gyre::js
