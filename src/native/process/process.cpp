// gyre:native/process: what the process object asks of the system, the loop and V8.
#include <openssl/opensslv.h>
#include <unistd.h>
#include <v8-initialization.h>
#include <v8-statistics.h>

#include "engine/module.hpp"
#include "explore/session.hpp"
#include "gyre/descriptor.hpp"
#include "gyre/loop.hpp"
#include "gyre/signal.hpp"
#include "gyre/tty.hpp"
#include "native/process/environment.hpp"
#include "native/process/system.hpp"

namespace gyre {
namespace {

// It never keeps the loop alive.
class SignalWatch final : public js::Native {
 public:
  static constexpr js::NativeType type{"SignalWatch"};

  SignalWatch(js::Runtime& runtime, js::Function<> on_signal)
      : Native(runtime, type),
        signal_(runtime.loop(), bind<&SignalWatch::arrived>(this)),
        on_signal_(std::move(on_signal)) {
    signal_.unref();
  }

  Result<void> start(int number) {
    if (auto started = signal_.start(number); !started) {
      return fail(started.error().code, "uv_signal_start");
    }
    pin();
    return {};
  }

  void stop() {
    if (signal_.active()) unpin();
    signal_.stop();
  }

 private:
  void arrived(int /*number*/) { on_signal_.dispatch(*this); }

  Signal signal_;
  js::Function<> on_signal_;
};

Result<std::unique_ptr<SignalWatch>> watch_signal(js::Runtime& runtime, js::Value owner, int number,
                                                  js::Function<> on_signal) {
  auto watch = std::make_unique<SignalWatch>(runtime, std::move(on_signal));
  watch->set_owner(owner);
  return watch->start(number).transform([&] { return std::move(watch); });
}

void exit_now(js::Runtime& runtime, int status) {
  const explorer::Session* session =
      runtime.thread_id() == 0 ? explorer::Session::current() : nullptr;
  runtime.exit(session != nullptr ? session->judge(status) : status);
}

void abort_now() {
  restore_stdio();
  std::abort();
}

std::expected<std::string, js::FileError> working_directory() {
  return system::working_directory().transform_error(
      [](Error error) { return js::FileError{error, {}, {}}; });
}

std::expected<void, js::FileError> change_directory(const std::string& path) {
  if (!path.contains('\0') && chdir(path.c_str()) == 0) return {};
  const Error error = Error::from_errno(path.contains('\0') ? ENOENT : errno, "chdir");
  return std::unexpected(js::FileError{error, system::working_directory().value_or(""), path});
}

js::BigInt<> nanoseconds(js::Runtime& runtime) {
  return {runtime.loop().now().time_since_epoch().count()};
}

void split_time(js::Runtime& runtime, std::span<double> into) {
  if (into.size() < 2) return;
  const auto parts = std::lldiv(runtime.loop().now().time_since_epoch().count(), std::nano::den);
  into[0] = static_cast<double>(parts.quot);
  into[1] = static_cast<double>(parts.rem);
}

double milliseconds_running(js::Runtime& runtime) {
  return std::chrono::duration<double, std::milli>(runtime.loop().now() - runtime.time_origin())
      .count();
}

// Total, used, external, of array buffers, and the limit.
std::vector<std::size_t> heap_sizes(js::Runtime& runtime) {
  v8::HeapStatistics heap;
  runtime.isolate()->GetHeapStatistics(&heap);
  // V8 counts array buffers as external memory, and gyre reports nothing else to it.
  return {heap.total_heap_size(), heap.used_heap_size(), heap.external_memory(),
          heap.external_memory(), heap.heap_size_limit()};
}

std::vector<std::pair<std::string_view, js::Value>> active_handles(js::Runtime& runtime) {
  std::vector<std::pair<std::string_view, js::Value>> found;
  for (js::Native& native : runtime.natives()) {
    if (const char* name = native.holds_loop_as()) found.emplace_back(name, native.owner());
  }
  return found;
}

std::vector<v8::Local<v8::Object>> active_requests(js::Runtime& runtime) {
  std::vector<v8::Local<v8::Object>> found;
  for (js::PoolCallLink& link : runtime.pool_calls()) found.push_back(link.call.request());
  return found;
}

js::Typed<"'file' | 'tty' | 'pipe' | 'unknown'"> stdio_kind(js::Runtime& runtime, int descriptor) {
  switch (classify(descriptor)) {
    case DescriptorKind::file: return {js::intern(runtime.isolate(), "file")};
    case DescriptorKind::tty: return {js::intern(runtime.isolate(), "tty")};
    case DescriptorKind::pipe:
    case DescriptorKind::local:
    case DescriptorKind::tcp: return {js::intern(runtime.isolate(), "pipe")};
    default: return {js::intern(runtime.isolate(), "unknown")};
  }
}

// Never waits for a full pipe. Returns the bytes that are left, if any.
Result<std::optional<js::Bytes>> write_text(int descriptor, std::string_view text, bool can_fill) {
  const auto bytes = std::as_bytes(std::span(text));
  return system::write_output(descriptor, bytes, can_fill, 0).transform([&](std::size_t written) {
    return written == bytes.size() ? std::nullopt
                                   : std::optional(js::Bytes(bytes.subspan(written)));
  });
}

using PromiseHook = std::optional<v8::Local<v8::Function>>;

void set_promise_hooks(js::Runtime& runtime, PromiseHook init, PromiseHook before,
                       PromiseHook after, PromiseHook settled) {
  const v8::Local<v8::Function> none;
  runtime.context()->SetPromiseHooks(init.value_or(none), before.value_or(none),
                                     after.value_or(none), settled.value_or(none));
}

// Node's, gyre's, V8's and OpenSSL's.
std::vector<std::string_view> versions() {
  return {GYRE_NODE_VERSION, GYRE_VERSION, v8::V8::GetVersion(), OPENSSL_VERSION_STR};
}

}  // namespace

void define_process(js::Module& module) {
  module.function<&Environment::get>("getVariable");
  module.function<&Environment::remove>("removeVariable");
  module.function<&Environment::assignments>("assignments");
  module.function<&Environment::isolate>("isolateEnvironment");
  module.function<&Environment::make_object>("makeEnvironment");

  module.function<&watch_signal>("watchSignal");
  module.function<&SignalWatch::stop>("unwatchSignal");
  module.function<&system::send_signal>("kill");
  module.function<&system::signal_numbers>("signalNumbers");
  module.function<&system::restore_stdio_on_signals>("restoreStdioOnSignals");

  module.function<&exit_now>("exit");
  module.function<&abort_now>("abort");
  module.function<&system::replace_program>("execve");
  module.function<&system::close_on_exec>("closeOnExec");

  module.function<&system::pid>("pid");
  module.function<&system::parent_pid>("parentPid");
  module.function<&system::architecture>("architecture");
  module.function<&system::executable_path>("executablePath");
  module.function<&system::set_title>("setTitle");
  module.function<&system::file_mode_mask>("umask");
  module.function<&working_directory>("cwd");
  module.function<&change_directory>("chdir");
  module.function<&versions>("versions");
  module.function<&system::glibc_version>("glibcVersion");
  module.function<&system::shared_objects>("sharedObjects");

  module.function<&nanoseconds>("nanoseconds");
  module.function<&split_time>("splitTime");
  module.function<&milliseconds_running>("now");
  module.function<&system::resource_usage>("resourceUsage");
  module.function<&system::resource_limits>("resourceLimits");
  module.function<&system::resident_memory>("residentMemory");
  module.function<&system::memory_limit>("memoryLimit");
  module.function<&system::available_memory>("availableMemory");
  module.function<&heap_sizes>("heapSizes");
  module.function<&active_handles>("activeHandles");
  module.function<&active_requests>("activeRequests");
  module.function<&set_promise_hooks>("setPromiseHooks");

  module.function<&system::identity>("identity");
  module.function<&system::set_identity>("setIdentity");
  module.function<&system::groups>("groups");
  module.function<&system::set_groups>("setGroups");
  module.function<&system::init_groups>("initGroups");
  module.function<&system::user_id>("userId");
  module.function<&system::user_name>("userName");
  module.function<&system::group_id>("groupId");

  module.function<&stdio_kind>("stdioKind");
  module.function<&write_text>("writeText");
  module.function<&system::write_output>("writeBytes");
}

}  // namespace gyre
