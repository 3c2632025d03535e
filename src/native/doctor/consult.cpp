#include "native/doctor/consult.hpp"

#include <algorithm>

#include "gyre/thread.hpp"
#include "native/doctor/frames.hpp"
#include "native/doctor/records.hpp"

namespace gyre::doctor {
namespace {

thread_local Stack* answer_slot = nullptr;

}  // namespace

Result<Stack> consult(js::Engine& engine, std::vector<std::string> question) {
  Result<Stack> outcome;
  auto run = [&] {
    const auto loop = Loop::create({.backend = BackendKind::epoll});
    if (!loop) {
      outcome = std::unexpected(loop.error());
      return;
    }
    answer_slot = &*outcome;
    js::Runtime runtime(engine, **loop, {.arguments = std::move(question)}, consultant_id);
    runtime.restore(engine.default_constraints());
    runtime.run_program();
  };
  Thread thread;
  if (auto started = thread.start({.name = "gyre-doctor"}, run); !started) {
    return std::unexpected(started.error());
  }
  thread.join();
  return outcome;
}

void set_answer(Stack stack) {
  if (answer_slot != nullptr) *answer_slot = std::move(stack);
}

Stack original_stack(js::Engine& engine, Stack stack) {
  const auto is_mapped = [](const StackFrame& frame) {
    return source_map_url(frame.file).has_value();
  };
  if (std::ranges::none_of(stack, is_mapped)) return stack;
  auto original = consult(engine, {"map", stack_json(stack)});
  return original && !original->empty() ? std::move(*original) : stack;
}

}  // namespace gyre::doctor
