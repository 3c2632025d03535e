#include "gyre/trace.hpp"

#include <cerrno>
#include <utility>

#include "doctor/text.hpp"
#include "gyre/pool.hpp"

namespace gyre {
namespace {

constexpr std::size_t trace_batch_size = std::size_t{64} * 1024;
constexpr std::string_view trace_opening =
    R"({"otherData":{"format":"gyre","version":1},"traceEvents":[)"
    "\n"
    R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"gyre"}})";
constexpr std::string_view trace_closing = "\n]}\n";
// Loops count their tracks from 1, and the pool's threads from here.
constexpr unsigned first_pool_track = 100'000;

std::string microseconds_text(Duration duration) {
  return decimal(milliseconds(duration) * 1000, 3);
}

std::string span_fields(std::string_view name, std::string_view category,
                        const std::string& arguments = {}) {
  return ",\"name\":" + json_string(name) + ",\"cat\":" + json_string(category) +
         (arguments.empty() ? "" : ",\"args\":{" + arguments + "}");
}

}  // namespace

Result<std::unique_ptr<Trace>> Trace::open(const std::string& path, std::uint64_t limit) {
  std::FILE* file = std::fopen(path.c_str(), "wbe");  // `e` keeps it from child processes.
  if (file == nullptr) return fail_errno("open");
  return std::unique_ptr<Trace>(new Trace(file, limit));
}

Trace::Trace(std::FILE* file, std::uint64_t limit)
    : file_(file), seekable_(std::ftell(file) == 0), room_(limit), batch_(trace_opening) {
  flush();
}

void Trace::add(char type, unsigned track, Instant at, std::string_view fields) {
  if (file_ == nullptr || !outcome_) return;
  batch_.append(",\n{\"ph\":\"").append(1, type).append(R"(","pid":1,"tid":)");
  batch_.append(std::to_string(track)).append(",\"ts\":").append(microseconds_text(at - *origin_));
  batch_.append(fields).append("}");
  if (batch_.size() >= trace_batch_size) flush();
}

void Trace::name_track(unsigned track, std::string_view name) {
  add('M', track, *origin_, R"(,"name":"thread_name","args":{"name":)" + json_string(name) + "}");
}

// The next batch overwrites the closing brackets. A pipe gets them only at the end.
void Trace::flush() {
  room_ -= std::min<std::uint64_t>(room_, batch_.size());
  if (seekable_) batch_ += trace_closing;
  const bool written =
      std::fwrite(batch_.data(), 1, batch_.size(), file_) == batch_.size() &&
      std::fflush(file_) == 0 &&
      (!seekable_ || std::fseek(file_, -static_cast<long>(trace_closing.size()), SEEK_CUR) == 0);
  batch_.clear();
  if (!written) {
    outcome_ = fail_errno("write");
  } else if (room_ == 0) {
    outcome_ = fail(Errc::efbig, "write");
  }
}

Result<void> Trace::finish() {
  const std::lock_guard lock(mutex_);
  if (file_ == nullptr) return outcome_;
  for (Tracer* tracer : tracers_) tracer->end_phase(tracer->loop_.glance());
  if (!seekable_) batch_ += trace_closing;
  if (outcome_ || !seekable_) flush();
  std::fclose(std::exchange(file_, nullptr));
  return outcome_;
}

Tracer::Tracer(Trace& trace, Loop& loop, std::string_view name)
    : trace_(trace), loop_(loop), name_(name), phase_(loop.phase()), phase_began_(loop.glance()) {
  loop.add_observer(*this);
  const std::lock_guard lock(trace.mutex_);
  if (!trace.origin_) trace.origin_ = phase_began_;
  trace.tracers_.insert(this);
  track_ = ++trace.tracks_;
  trace.name_track(track_, name);
}

Tracer::~Tracer() {
  loop_.remove_observer(*this);
  const std::lock_guard lock(trace_.mutex_);
  end_phase(loop_.glance());
  trace_.tracers_.erase(this);
}

void Tracer::add_span(unsigned track, Instant from, Instant to, const std::string& fields) {
  trace_.add('X', track, from, ",\"dur\":" + microseconds_text(to - from) + fields);
}

// Each end belongs to the innermost span that covers its moment.
void Tracer::add_arrow(unsigned from_track, Instant from, unsigned to_track, Instant to) {
  const std::string fields =
      R"(,"name":"scheduled","cat":"flow","id":)" + std::to_string(++trace_.arrows_);
  trace_.add('s', from_track, from, fields);
  // Just inside the span, which is written later and so would lose a tie.
  trace_.add('f', to_track, to + Duration(1), fields + R"(,"bp":"e")");
}

void Tracer::begin(std::string_view name, std::string_view category, std::string_view place,
                   std::optional<Instant> scheduled) {
  std::string fields =
      span_fields(name, category, place.empty() ? "" : "\"place\":" + json_string(place));
  const std::lock_guard lock(trace_.mutex_);
  const Instant now = loop_.glance();
  if (scheduled) add_arrow(track_, *scheduled, track_, now);
  if (const auto job = std::exchange(finished_job_, {})) {
    add_arrow(job->first, job->second, track_, now);
  }
  open_.push_back({now, std::move(fields)});
  phase_has_spans_ = true;
}

void Tracer::end() {
  const std::lock_guard lock(trace_.mutex_);
  if (open_.empty()) return;
  add_span(track_, open_.back().began, loop_.glance(), open_.back().fields);
  open_.pop_back();
}

void Tracer::add_stall(const Stall& stall) {
  std::string arguments;
  if (!stall.stack.empty()) arguments = "\"at\":" + json_string(frame_text(stall.stack.front()));
  const std::lock_guard lock(trace_.mutex_);
  if (stall_track_ == 0) trace_.name_track(stall_track_ = ++trace_.tracks_, name_ + " stalls");
  const Instant now = loop_.glance();
  add_span(stall_track_, std::max(*trace_.origin_, now - stall.length), now,
           span_fields(culprit_text(stall), "stall", arguments));
}

void Tracer::end_phase(Instant now) {
  for (const Span& span : open_) add_span(track_, span.began, now, span.fields);
  open_.clear();
  finished_job_.reset();
  const bool had_callbacks = std::exchange(callbacks_, loop_.callbacks()) != loop_.callbacks();
  if (std::exchange(phase_has_spans_, false) || had_callbacks || phase_ == Phase::none) {
    add_span(track_, phase_began_, now,
             span_fields(phase_ == Phase::none ? "outside the loop" : phase_name(phase_), "phase",
                         "\"iteration\":" + std::to_string(iteration_)));
  }
  phase_began_ = now;
}

void Tracer::on_phase(Phase phase) {
  const std::lock_guard lock(trace_.mutex_);
  end_phase(loop_.glance());
  phase_ = phase;
  iteration_ = loop_.iteration();
}

void Tracer::before_sleep(Duration /*limit*/) { begin("asleep", "sleep"); }

void Tracer::after_sleep(Duration /*slept*/) { end(); }

void Tracer::on_submit(const JobRecord& job) { submitted_[job.id] = loop_.glance(); }

// Its times are counted from its submission, which keeps them on a simulated loop's clock too.
void Tracer::on_complete(const JobRecord& job) {
  const auto submitted = submitted_.extract(job.id);
  const std::lock_guard lock(trace_.mutex_);
  finished_job_.reset();
  if (submitted.empty() || job.thread == 0) return;
  const unsigned track = first_pool_track + job.thread;
  const auto [latest, is_new] = trace_.pool_threads_.try_emplace(job.thread);
  if (is_new) trace_.name_track(track, "pool thread " + std::to_string(job.thread));
  const Instant now = loop_.glance();
  Instant began = std::min(now, submitted.mapped() + job.waited);
  const Instant ended = std::min(now, began + job.ran);
  // Counting so is a little off, and a viewer drops a span that overlaps the one before.
  if (ended >= latest->second) began = std::max(began, std::exchange(latest->second, ended));
  add_span(
      track, began, ended,
      span_fields(job.lane.name(), "pool", "\"waitedMs\":" + decimal(milliseconds(job.waited), 3)));
  add_arrow(track_, submitted.mapped(), track, began);
  finished_job_ = {track, began + (ended - began) / 2};
}

}  // namespace gyre
