// A global object whose properties live on another object, the sandbox.
#pragma once

#include <v8-template.h>

namespace gyre::code {

// The sandbox is looked at first and takes every write. The language's own globals, and the
// declarations that V8 makes directly, stay on the real global object behind it.
v8::Local<v8::ObjectTemplate> global_template(v8::Isolate* isolate, v8::Local<v8::Object> sandbox);

}  // namespace gyre::code
