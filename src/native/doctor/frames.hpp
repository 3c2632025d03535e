// The program's own frames, taken from V8 without running any JavaScript.
#pragma once

#include <v8-local-handle.h>

#include <optional>

#include "gyre/watchdog.hpp"

namespace v8 {
class Function;
class Isolate;
}  // namespace v8

namespace gyre::doctor {

// False for the library's files, and for code that has none.
bool is_program_file(std::string_view file);

// On the isolate's thread, within an interrupt too.
Stack program_stack(v8::Isolate* isolate);
// Where it begins. Empty unless it is the program's.
std::optional<StackFrame> frame_of(v8::Isolate* isolate, v8::Local<v8::Function> function);

// The sourceMappingURL of a file that either of those has met. A loader may have added it, so the
// file on disk need not have it. Any thread may ask.
std::optional<std::string> source_map_url(const std::string& file);

}  // namespace gyre::doctor
