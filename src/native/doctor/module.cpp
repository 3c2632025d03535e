// gyre:native/doctor: the library's end of the watchdog, the doctor, the timeline and the trace.
#include "engine/module.hpp"

#include "native/doctor/consult.hpp"
#include "native/doctor/frames.hpp"
#include "native/doctor/output.hpp"
#include "native/doctor/records.hpp"
#include "native/doctor/watch.hpp"

namespace gyre {
namespace {

using doctor::Monitor;
using doctor::Watch;

struct FrameRecord : StackFrame {
  static constexpr auto fields() {
    using js::Field;
    return std::tuple{Field{"function", &StackFrame::function}, Field{"file", &StackFrame::file},
                      Field{"line", &StackFrame::line}, Field{"column", &StackFrame::column}};
  }
};

std::optional<FrameRecord> frame_record(js::Runtime& runtime, v8::Local<v8::Function> function) {
  while (function->GetBoundFunction()->IsFunction()) {
    function = function->GetBoundFunction().As<v8::Function>();
  }
  const auto frame = doctor::frame_of(runtime.isolate(), function);
  return frame ? std::optional(FrameRecord{*frame}) : std::nullopt;
}

void answer_with(const std::vector<FrameRecord>& frames) {
  doctor::set_answer(Stack(frames.begin(), frames.end()));
}

std::string lanes(js::Runtime& runtime) { return doctor::lanes_json(runtime.pool()); }

void resize_lane(js::Runtime& runtime, std::string_view name, unsigned threads) {
  for (Lane* lane : runtime.pool().lanes()) {
    if (lane->name() == name) lane->resize(std::clamp(threads, 1U, Lane::max_threads));
  }
}

void set_heard(int signal, bool heard) { Monitor::get().set_heard(signal, heard); }

void claim_arrival(int signal) { Monitor::get().claim(signal); }

std::string printable_text(std::string_view text) { return printable(text); }

std::string duration_in_words(double ms) {
  return duration_text(std::chrono::round<Duration>(std::chrono::duration<double, std::milli>(ms)));
}

// However long it is, and however slow its reader.
void print_report(std::string_view text) { doctor::print_to(STDERR_FILENO, text, 5000); }

}  // namespace

void define_doctor(js::Module& module) {
  module.function<&Watch::start>("start");
  module.function<&Watch::set_servers>("setServers");
  module.function<&Watch::set_requests>("setRequests");
  module.function<&Watch::identify>("identify");
  module.function<&Watch::take_stack>("takeStack");
  module.function<&Watch::set_statement>("setStatement");
  module.function<&set_heard>("setHeard");
  module.function<&claim_arrival>("claimSignal");

  module.function<&Watch::measure>("measure");
  module.function<&Watch::statistics>("statistics");
  module.function<&Watch::take_stalls>("takeStalls");
  module.function<&lanes>("lanes");
  module.function<&resize_lane>("resizeLane");

  module.function<&Watch::glance>("glance");
  module.function<&Watch::begin_span>("beginSpan");
  module.function<&Watch::end_span>("endSpan");
  module.function<&Watch::explain_callback>("explainCallback");
  module.function<&Watch::explain_place>("explainPlace");
  module.function<&Watch::explain_output>("explainOutput");

  module.function<&frame_record>("frameOf");
  module.function<&doctor::source_map_url>("sourceMapUrl");
  module.function<&answer_with>("answer");
  module.function<&printable_text>("printable");
  module.function<&duration_in_words>("durationText");
  module.function<&print_report>("printReport");
}

}  // namespace gyre
