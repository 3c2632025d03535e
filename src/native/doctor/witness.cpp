#include "native/doctor/witness.hpp"

#include "doctor/text.hpp"
#include "loop/deadline.hpp"
#include "native/doctor/cause.hpp"
#include "native/doctor/frames.hpp"

namespace gyre::doctor {
namespace {

using Word = Pulse::Word;

// V8 passes a promise hook no data.
thread_local Witness* hooked_witness = nullptr;

constexpr auto pausing_collections = static_cast<v8::GCType>(
    v8::kGCTypeScavenge | v8::kGCTypeMinorMarkSweep | v8::kGCTypeMarkSweepCompact);

std::string_view noun_of(std::string_view handle) {
  constexpr std::pair<std::string_view, std::string_view> nouns[] = {
      {"Server", "server"},     {"TCP", "connection"},        {"Pipe", "pipe"},
      {"TTY", "terminal"},      {"Process", "child process"}, {"UDP", "UDP socket"},
      {"Port", "message port"}, {"FSEvent", "file watcher"},  {"Worker", "worker"}};
  for (const auto& [part, noun] : nouns) {
    if (handle.contains(part)) return noun;
  }
  return handle;
}

// As requestOf() in lib/internal/doctor/pulse.ts. Only V8 knows the context of a microtask.
std::int32_t current_request(js::Runtime& runtime) {
  auto context = runtime.isolate()->GetContinuationPreservedEmbedderDataV2().As<v8::Value>();
  if (context->IsArray() && context.As<v8::Array>()->Length() >= 2) {
    const auto slots = context.As<v8::Array>();
    js::Value key;
    const bool has_request = slots->Get(runtime.context(), 0).ToLocal(&key) && key->IsNull();
    if (!has_request || !slots->Get(runtime.context(), 1).ToLocal(&context)) return 0;
  }
  return context->IsInt32() ? context.As<v8::Int32>()->Value() : 0;
}

}  // namespace

std::vector<std::string> open_handles(js::Runtime& runtime) {
  std::map<std::string_view, std::size_t> by_type;
  for (const js::Native& native : runtime.natives()) {
    if (const char* name = native.holds_loop_as()) ++by_type[name];
  }
  std::map<std::string_view, std::size_t> by_noun;
  for (const auto& [type, count] : by_type) by_noun[noun_of(type)] += count;
  std::vector<std::string> handles;
  handles.reserve(by_noun.size());
  for (const auto& [noun, count] : by_noun) handles.push_back(count_of(count, noun));
  return handles;
}

Witness::~Witness() {
  if (!queuers_) return;
  runtime_.isolate()->RemoveGCPrologueCallback(on_collection, this);
  runtime_.isolate()->RemoveGCEpilogueCallback(on_collection, this);
}

void Witness::set_armed(bool armed) {
  pulse_.set(Word::armed, armed);
  const std::scoped_lock lock(mutex_);
  if (!armed || queuers_) return;
  queuers_.emplace(runtime_);
  runtime_.isolate()->AddGCPrologueCallback(on_collection, this, pausing_collections);
  runtime_.isolate()->AddGCEpilogueCallback(on_collection, this, pausing_collections);
}

void Witness::set_servers(std::vector<std::string> addresses) {
  const std::scoped_lock lock(mutex_);
  servers_ = std::move(addresses);
}

void Witness::set_requests(RequestTable requests) {
  const std::scoped_lock lock(mutex_);
  requests_ = std::move(requests);
}

std::int32_t Witness::identify(v8::Local<v8::Function> function) {
  constexpr std::size_t most_callbacks = 20'000;
  int script = function->ScriptId();
  while (script == v8::UnboundScript::kNoScriptId) {
    const js::Value target = function->GetBoundFunction();
    if (!target->IsFunction()) return 0;
    function = target.As<v8::Function>();
    script = function->ScriptId();
  }
  const std::uint64_t key = static_cast<std::uint64_t>(script) << 32U |
                            static_cast<std::uint32_t>(function->GetScriptStartPosition());
  if (const auto known = identities_.find(key); known != identities_.end()) return known->second;
  if (identities_.size() == most_callbacks) return 0;
  auto frame = frame_of(runtime_.isolate(), function);
  const std::scoped_lock lock(mutex_);
  if (frame) callbacks_.push_back(std::move(*frame));
  return identities_[key] = frame ? static_cast<std::int32_t>(callbacks_.size()) : 0;
}

// It is called before and after each. The sum is negative between the two.
void Witness::on_collection(v8::Isolate*, v8::GCType, v8::GCCallbackFlags, void* self) {
  std::atomic<Duration>& collecting = static_cast<Witness*>(self)->collecting_;
  const Duration sum = collecting;
  const Duration now = real_now().time_since_epoch();
  collecting = sum < Duration::zero() ? sum + now : sum - now;
}

Duration Witness::time_collecting() const {
  const Duration sum = collecting_;
  return sum < Duration::zero() ? sum + real_now().time_since_epoch() : sum;
}

void Witness::examine(const Stall& stall, bool first) {
  std::unique_lock lock(mutex_);
  if (stall.kind == StallKind::pool) {
    // The tally starts afresh with the next burst, which may come before the stall's last report.
    Stack stack = queuers_ ? queuers_->main_queuer(stall.lane) : Stack();
    if (first || !stack.empty()) lane_queuers_[stall.lane] = std::move(stack);
    return;
  }
  const Instant now = real_now();
  if (first) {
    evidence_ = {.beat = beat(), .first_look = now, .collected_before = time_collecting()};
    if (asked_at_) asked_at_ = now;
  }
  evidence_.last_look = now;
  evidence_.collected = time_collecting() - evidence_.collected_before;
  evidence_.callback = pulse_[Word::callback];
  evidence_.waiting = waiters();
  if (evidence_.answers == 0) evidence_.request = requests_.text_of(pulse_[Word::request]);
  if (!armed() && pulse_[Word::draining] == 0) return;
  ++evidence_.looks;
  if (asked_at_) return note_silence(lock);
  evidence_.unconfirmed.clear();
  asked_at_ = now;
  runtime_.isolate()->RequestInterrupt(on_interrupt, this);
}

// A thread that merely had no core is silent too. But it answers as soon as it has run for the
// sample, so a sample counts only if the silence outlasts it.
void Witness::note_silence(std::unique_lock<std::mutex>& lock) {
  constexpr std::chrono::milliseconds between_samples(100);
  const Instant now = evidence_.last_look;
  ++evidence_.silent_looks;
  evidence_.longest_silence = std::max(evidence_.longest_silence, now - asked_at_.value_or(now));
  if (!evidence_.unconfirmed.empty())
    evidence_.silent_in = std::exchange(evidence_.unconfirmed, {});
  if (!armed() || now - evidence_.sampled_at < between_samples) return;
  evidence_.sampled_at = now;
  lock.unlock();
  Addresses sample = sampler_.sample();
  lock.lock();
  evidence_.unconfirmed = std::move(sample);
}

void Witness::on_interrupt(v8::Isolate* isolate, void* self) {
  Witness& witness = *static_cast<Witness*>(self);
  const v8::HandleScope scope(isolate);
  const std::scoped_lock lock(witness.mutex_);
  witness.asked_at_.reset();
  if (witness.beat() == witness.evidence_.beat && !witness.runtime_.stopping()) witness.answer();
}

void Witness::answer() {
  v8::Isolate* isolate = runtime_.isolate();
  const bool ticked = std::exchange(evidence_.ticks, pulse_[Word::ticks]) != pulse_[Word::ticks];
  const bool marker_ran = std::exchange(marker_ran_, false);
  if (evidence_.answers++ == 0) {
    evidence_.handles = open_handles(runtime_);
  } else if (ticked) {
    ++evidence_.tick_moves;
  } else if (marker_ran) {
    ++evidence_.microtask_moves;
  }
  // A microtask of our own shows whether that queue moves, at no cost to the program's.
  if (pulse_[Word::draining] != 0 && !std::exchange(marker_queued_, true)) {
    isolate->EnqueueMicrotask(on_marker, this);
  }
  if (!armed() && kind() == StallKind::blocked) return;
  add_to_tally(evidence_.stacks, program_stack(isolate), 1);
  // A short tick is inlined into the loop that runs it, and V8 interrupts that between two.
  if (kind() == StallKind::next_tick) pulse_.set(Word::asked, true);
  evidence_.interrupted_in = own_stack();
  std::string request = requests_.text_of(current_request(runtime_));
  if (!request.empty()) evidence_.request = std::move(request);
}

void Witness::take_stack() {
  pulse_.set(Word::asked, false);
  const std::scoped_lock lock(mutex_);
  if (beat() == evidence_.beat)
    add_to_tally(evidence_.stacks, program_stack(runtime_.isolate()), 1);
}

// In `for (;;) await null`, V8 may serve every interrupt between two frames. A promise hook always
// sees one, but leaves promises slower for good, so it is the last resort.
void Witness::on_marker(void* self) {
  constexpr std::size_t fair_tries = 4;
  Witness& witness = *static_cast<Witness*>(self);
  witness.marker_queued_ = false;
  witness.marker_ran_ = true;
  const std::scoped_lock lock(witness.mutex_);
  const Evidence& evidence = witness.evidence_;
  if (evidence.microtask_moves < fair_tries || !evidence.stacks.empty()) return;
  if (witness.servers_.empty() && evidence.waiting.empty() && !witness.armed()) return;
  hooked_witness = &witness;
  witness.runtime_.isolate()->SetPromiseHook(on_promise);
}

void Witness::on_promise(v8::PromiseHookType type, v8::Local<v8::Promise> /*promise*/,
                         js::Value /*parent*/) {
  if (type != v8::PromiseHookType::kInit) return;
  hooked_witness->runtime_.isolate()->SetPromiseHook(nullptr);
  hooked_witness->take_stack();
}

StallKind Witness::kind() const {
  const std::size_t moves = evidence_.tick_moves + evidence_.microtask_moves;
  const bool mostly_silent =
      2 * evidence_.longest_silence > evidence_.last_look - evidence_.first_look;
  if (moves < 2 || 3 * moves < 2 * (evidence_.answers - 1) || mostly_silent)
    return StallKind::blocked;
  return evidence_.tick_moves >= evidence_.microtask_moves ? StallKind::next_tick
                                                           : StallKind::microtask;
}

std::vector<std::string> Witness::waiters() const {
  const Loop& loop = runtime_.loop();
  std::vector<std::string> waiting;
  waiting.reserve(servers_.size());
  for (const std::string& address : servers_) waiting.push_back("every client of " + address);
  const double overdue = milliseconds(loop.glance() - runtime_.time_origin()) - pulse_.next_timer();
  if (overdue > 0) {
    const auto lateness = std::chrono::duration<double, std::milli>(overdue);
    const bool in_browser = runtime_.launch().flag("--host") == "browser";
    waiting.push_back((in_browser ? "a task or a frame, " : "a timer, ") +
                      duration_text(std::chrono::ceil<Duration>(lateness)) + " late");
  }
  if (const std::int32_t immediates = pulse_[Word::immediates]; immediates > 0) {
    waiting.push_back(count_of(immediates, "immediate"));
  }
  if (loop.has_finished_jobs()) waiting.emplace_back("pool jobs that have finished");
  if (servers_.empty()) {
    for (const std::string& handles : evidence_.handles)
      waiting.push_back("any news of " + handles);
  }
  return waiting;
}

bool Witness::is_harmful(const Stall& stall) {
  const std::scoped_lock lock(mutex_);
  if (!servers_.empty()) return true;
  return stall.kind != StallKind::pool && kind() != StallKind::blocked &&
         !evidence_.waiting.empty();
}

Stack Witness::noted_callback(Phase phase) const {
  const auto callback = static_cast<std::size_t>(evidence_.callback);
  if (callback >= 1 && callback <= callbacks_.size()) return {callbacks_[callback - 1]};
  const std::vector<std::string>& arguments = runtime_.launch().arguments;
  if (phase != Phase::none || evidence_.beat != 0 || arguments.empty()) return {};
  return {{.function = "the main script", .file = arguments.front()}};
}

Stack Witness::stack_seen() {
  const std::scoped_lock lock(mutex_);
  return commonest(evidence_.stacks);
}

void Witness::describe(Stall& stall) {
  std::unique_lock lock(mutex_);
  if (stall.kind == StallKind::pool) {
    stall.stack = lane_queuers_[stall.lane];
    stall.remedy = remedy_for(stall);
    return;
  }
  stall.kind = kind();
  stall.request = evidence_.request;
  stall.waiting = evidence_.waiting;
  // An answer that ends a long silence may come from past the call that caused it.
  const Duration examined = evidence_.last_look - evidence_.first_look;
  const bool silenced = 2 * evidence_.longest_silence > examined;
  stall.stack = silenced ? Stack() : commonest(evidence_.stacks);
  if (stall.stack.empty()) stall.stack = noted_callback(stall.phase);
  stall.stack_is_partial = silenced || evidence_.stacks.empty();
  if (stall.stack.empty()) stall.stack = commonest(evidence_.stacks);

  const bool mostly_native = 2 * evidence_.silent_looks > evidence_.looks;
  const Addresses machine = mostly_native && !evidence_.silent_in.empty()
                                ? evidence_.silent_in
                                : evidence_.interrupted_in;
  const bool mostly_collecting = 2 * evidence_.collected > examined;
  lock.unlock();
  stall.cause = stall.kind == StallKind::blocked ? cause_in(machine) : "";
  if (stall.kind == StallKind::blocked &&
      (stall.cause.empty() || stall.cause == collecting_garbage)) {
    stall.cause = mostly_collecting ? collecting_garbage : "";
  }
  stall.remedy = remedy_for(stall);
}

}  // namespace gyre::doctor
