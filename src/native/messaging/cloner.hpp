// The structured clone algorithm: V8's serialiser, with lib/internal/clone for the library's
// classes.
#pragma once

#include "engine/held.hpp"
#include "native/messaging/mailbox.hpp"

namespace gyre::messaging {

using Object = v8::Local<v8::Object>;

// What a message takes away from its sender.
struct Transfer {
  std::vector<v8::Local<v8::ArrayBuffer>> buffers;
  std::vector<Object> objects;

  static constexpr auto fields() {
    return std::tuple{js::Field{"buffers", &Transfer::buffers},
                      js::Field{"objects", &Transfer::objects}};
  }
};

// The library's part. lib/internal/clone/clone.ts describes each.
struct CloneHooks {
  js::Function<v8::Local<v8::String>> refuse;
  js::Function<Object> pack;
  js::Function<js::Value> unpack;
  js::Function<std::vector<Object>> give_away;
  js::Function<js::Value> take_over;

  static constexpr auto fields() {
    using H = CloneHooks;
    return std::tuple{js::Field{"refuse", &H::refuse}, js::Field{"pack", &H::pack},
                      js::Field{"unpack", &H::unpack}, js::Field{"giveAway", &H::give_away},
                      js::Field{"takeOver", &H::take_over}};
  }
};

class Cloner final : public js::State {
 public:
  explicit Cloner(js::Runtime& runtime);

  // `trait` is the key that the library's classes have on their prototypes.
  void configure(js::Value trait, CloneHooks hooks);
  void mark_uncloneable(Object object);
  // True if its own properties are all there is to it: it is no array, proxy, Date or the like,
  // whatever its prototype, and is not marked.
  [[nodiscard]] bool is_ordinary(js::Value value) const;

  // False with an exception pending. Nothing has been transferred then.
  bool write(js::Value value, const Transfer& transfer, Message& into);
  // Makes the objects in the current context.
  js::Value read(const Message& message);

 private:
  class Writer;
  class Reader;

  [[nodiscard]] bool is_marked(Object object) const;

  js::Runtime& runtime_;
  CloneHooks hooks_;
  v8::Global<v8::Value> trait_;
  v8::Global<v8::Value> plain_prototype_;
  v8::Global<v8::Private> mark_;  // Empty until something is marked.
};

}  // namespace gyre::messaging
