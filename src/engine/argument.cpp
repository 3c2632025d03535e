#include "engine/argument.hpp"

namespace gyre::js {

void refuse_argument(const v8::FunctionCallbackInfo<v8::Value>& call, int index, Describe wanted) {
  v8::Isolate* isolate = call.GetIsolate();
  if (isolate->HasPendingException() || isolate->IsExecutionTerminating()) return;
  Typings typings;
  const std::string name = to_utf8(isolate, call.Data().As<v8::String>());
  raise(isolate, {"ERR_INVALID_ARG_TYPE",
                  "Argument " + std::to_string(index + 1) + " of " + name + " is not a usable " +
                      wanted(typings),
                  Failure::Kind::type});
}

}  // namespace gyre::js
