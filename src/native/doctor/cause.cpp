#include "native/doctor/cause.hpp"

#include <unwind.h>

#include <map>
#include <mutex>

#include "engine/module.hpp"

namespace gyre::doctor {
namespace {

constexpr std::string_view native_call = "a synchronous native call";

struct Cause {
  std::string_view symbol;  // Part of the name of one of V8's functions.
  std::string_view name;
  const char* remedy;
};

constexpr const char* json_remedy =
    "Limit the size of the data, or handle it as a stream or in a Worker.";
constexpr const char* regexp_remedy =
    "Remove nested or overlapping repeats from the pattern, or limit the input's length.";

constexpr Cause causes[] = {
    {"JsonParser", "JSON.parse", json_remedy},
    {"JsonStringif", "JSON.stringify", json_remedy},
    {"CheckStackGuardState", "a regular expression", regexp_remedy},
    {"IrregexpInterpreter", "a regular expression", regexp_remedy},
    {"FutexEmulation::Wait", "Atomics.wait", "Await Atomics.waitAsync() or a timer instead."},
    {"Heap::CollectGarbage", collecting_garbage,
     "Keep fewer objects alive, or raise --max-old-space-size if the heap is nearly full."},
};

// The name under which the library calls the native function that holds this address.
std::string export_at(std::uintptr_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gave it as a number.
  const void* start = _Unwind_FindEnclosingFunction(reinterpret_cast<void*>(address + 1));
  for (const auto& [name, module] : js::native_modules()) {
    for (const js::Module::Export& each : module.exports()) {
      if (reinterpret_cast<const void*>(each.callback) != start) continue;
      return std::string(name) + "'s " + each.name + each.suffix;
    }
  }
  return {};
}

std::string cause_at(std::uintptr_t address) {
  if (const std::string name = export_at(address); !name.empty()) {
    return std::string(native_call) + " (" + name + ")";
  }
  const std::string function = name_address(address).function;
  for (const Cause& cause : causes) {
    if (function.contains(cause.symbol)) return std::string(cause.name);
  }
  return {};
}

}  // namespace

// The outermost frame decides, since JSON.parse also collects garbage.
std::string cause_in(const Addresses& stack) {
  constexpr std::size_t most_remembered = 4096;
  static std::mutex mutex;
  static auto& known = *new std::map<std::uintptr_t, std::string>;
  const std::scoped_lock lock(mutex);
  if (known.size() > most_remembered) known.clear();
  for (auto address = stack.rbegin(); address != stack.rend(); ++address) {
    const auto [entry, is_new] = known.try_emplace(*address);
    if (is_new) entry->second = cause_at(*address);
    if (!entry->second.empty()) return entry->second;
  }
  return {};
}

std::string remedy_for(const Stall& stall) {
  switch (stall.kind) {
    case StallKind::next_tick:
      return "Go on with setImmediate(), which lets the loop turn. process.nextTick() never does.";
    case StallKind::microtask:
      return "Await setImmediate() from node:timers/promises now and then. A settled promise never "
             "lets the loop turn.";
    case StallKind::pool:
      return "Queue fewer jobs at once, or give the lane more threads with resizeLane() from "
             "gyre:loop.";
    case StallKind::blocked: break;
  }
  if (stall.cause.starts_with(native_call)) {
    return "Use the asynchronous form of the call, or make it in a Worker.";
  }
  for (const Cause& cause : causes) {
    if (cause.name == stall.cause) return cause.remedy;
  }
  return "Move the work to a Worker, or do it in pieces with setImmediate() between them.";
}

}  // namespace gyre::doctor
