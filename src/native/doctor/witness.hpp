// What one runtime can tell about a stall of its loop, while JavaScript is still running.
//
// At each of the watchdog's looks it asks V8 for an interrupt, which takes the stack and sees
// whether the queues of ticks and microtasks have moved. V8 serves none within JSON.parse or a
// native call. Then the cause comes from the machine's stack, and the place from the pulse.
#pragma once

#include <unordered_map>

#include "doctor/machine_stack.hpp"
#include "native/doctor/pulse.hpp"
#include "native/doctor/queuers.hpp"

namespace gyre::doctor {

// "1 server", "2 sockets": the handles that hold the loop. On the runtime's thread.
std::vector<std::string> open_handles(js::Runtime& runtime);

class Witness {
 public:
  Witness(js::Runtime& runtime, Pulse pulse) : runtime_(runtime), pulse_(std::move(pulse)) {}
  Witness(const Witness&) = delete;
  Witness& operator=(const Witness&) = delete;
  ~Witness();

  // On the runtime's thread.

  // Unarmed, it looks only for queues that refill themselves, and a long callback costs nothing.
  void set_armed(bool armed);
  void set_servers(std::vector<std::string> addresses);
  void set_requests(RequestTable requests);
  // A number for the pulse's `callback`, or 0 if the function is not the program's.
  std::int32_t identify(v8::Local<v8::Function> function);
  // Adds the present one to those of the stall in progress.
  void take_stack();

  // On the watchdog's thread.

  [[nodiscard]] std::uint32_t beat() const { return pulse_[Pulse::Word::beat]; }
  void examine(const Stall& stall, bool first);
  // Whether a server is listening, or a queue refills itself while other work waits.
  [[nodiscard]] bool is_harmful(const Stall& stall);
  void describe(Stall& stall);
  // Whatever V8 has given by now, however late.
  Stack stack_seen();

 private:
  struct Evidence {
    std::uint32_t beat = 0;
    Instant first_look;
    Instant last_look;
    Duration collected_before{};
    Duration collected{};
    std::size_t looks = 0;
    std::size_t silent_looks = 0;
    Duration longest_silence{};
    // Of the answers, how many found that ticks had run since the last, or microtasks.
    std::size_t answers = 0;
    std::size_t tick_moves = 0;
    std::size_t microtask_moves = 0;
    std::int32_t ticks = 0;
    StackTally stacks;
    Addresses interrupted_in;
    Addresses silent_in;
    Addresses unconfirmed;
    Instant sampled_at;
    std::int32_t callback = 0;
    std::string request;
    std::vector<std::string> handles;
    std::vector<std::string> waiting;
  };

  static void on_interrupt(v8::Isolate* isolate, void* self);
  static void on_marker(void* self);
  static void on_promise(v8::PromiseHookType type, v8::Local<v8::Promise> promise,
                         js::Value parent);
  static void on_collection(v8::Isolate*, v8::GCType, v8::GCCallbackFlags, void* self);

  [[nodiscard]] bool armed() const { return pulse_[Pulse::Word::armed] != 0; }
  [[nodiscard]] Duration time_collecting() const;
  // The lock is held for these.
  void answer();
  void note_silence(std::unique_lock<std::mutex>& lock);
  [[nodiscard]] StallKind kind() const;
  [[nodiscard]] std::vector<std::string> waiters() const;
  [[nodiscard]] Stack noted_callback(Phase phase) const;

  js::Runtime& runtime_;
  const Pulse pulse_;
  const ThreadSampler sampler_;
  std::unordered_map<std::uint64_t, std::int32_t> identities_;  // By script and position.
  bool marker_queued_ = false;
  bool marker_ran_ = false;
  // The time spent collecting garbage, less the moment at which a collection in progress began.
  std::atomic<Duration> collecting_{};

  std::mutex mutex_;  // Guards what follows.
  std::optional<Queuers> queuers_;
  std::vector<StackFrame> callbacks_;
  std::vector<std::string> servers_;
  RequestTable requests_;
  std::optional<Instant> asked_at_;  // While an interrupt is outstanding.
  Evidence evidence_;
  std::map<std::string, Stack> lane_queuers_;
};

}  // namespace gyre::doctor
