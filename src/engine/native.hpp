// A C++ object that JavaScript holds as an opaque value, to pass back to native functions.
#pragma once

#include <functional>

#include "engine/runtime.hpp"
#include "engine/typings.hpp"

namespace gyre::js {

// Identifies a class without RTTI. Each declares `static constexpr NativeType type{"Name"}`.
struct NativeType {
  const char* name;
  const NativeType* base = nullptr;

  std::string describe(Typings& typings) const;
};

// Makes an object's counterpart in the runtime that receives a message. It is called and destroyed
// on any thread, and holds nothing of V8's.
using Replica = std::function<Value(Runtime&)>;

// Returning a std::unique_ptr to one gives it to the garbage collector, which deletes it once
// JavaScript has let go and it is not pinned. Its destructor may not call into V8.
class Native : public ListNode {
 public:
  Native(Runtime& runtime, const NativeType& type);
  Native(const Native&) = delete;
  Native& operator=(const Native&) = delete;
  virtual ~Native();

  [[nodiscard]] Runtime& runtime() const { return runtime_; }

  // Keeps this object and its owner alive, as they must be while the loop may call back.
  // Pins are counted.
  void pin();
  void unpin();

  // The JavaScript object that callbacks are dispatched on: a Resource of lib/internal/context.
  void set_owner(Value owner);
  [[nodiscard]] Value owner();
  v8::Local<v8::Object> wrapper();

  // Its name in process.getActiveResourcesInfo() while it keeps the loop alive, and otherwise null.
  [[nodiscard]] virtual const char* holds_loop_as() const { return nullptr; }

  // Empty unless the object may be part of a message.
  [[nodiscard]] virtual Replica replica() const { return {}; }

  // The worker's thread is ending, and its loop will not turn again: let go of other native objects
  // and stop long jobs. Once the jobs have completed, the object is deleted, pinned or not.
  virtual void shut_down() {}
  // Deletes those that the garbage collector owns: the unpinned, and then the rest, newest first.
  static void delete_all(Runtime& runtime);

  // Null unless the value wraps an object of this type, or of one derived from it.
  static Native* unwrap(v8::Isolate* isolate, Value value, const NativeType& wanted);
  // Of any type.
  static Native* unwrap(v8::Isolate* isolate, Value value);

 private:
  void make_weak();

  Runtime& runtime_;
  const NativeType& type_;
  v8::Global<v8::Object> wrapper_;
  std::uint32_t pins_ = 0;
};

}  // namespace gyre::js
