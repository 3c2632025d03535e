#include "native/doctor/timeline.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "gyre/pool.hpp"
#include "native/doctor/output.hpp"

namespace gyre::doctor {
namespace {

constexpr std::size_t most_repeats = 10;
constexpr std::size_t time_width = 9;
constexpr std::size_t phase_width = 9;

std::string margin(int depth) { return std::string(time_width + 2 + phase_width + 2 * depth, ' '); }

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) {
    text += (text.empty() ? "" : &item == &items.back() ? " or " : ", ") + item;
  }
  return text;
}

}  // namespace

Timeline::Timeline(Loop& loop, std::string thread, Handles handles, Ink ink)
    : loop_(loop),
      thread_(thread.empty() ? "" : "[" + std::move(thread) + "] "),
      handles_(std::move(handles)),
      ink_(ink),
      origin_(loop.glance()) {
  loop.add_observer(*this);
}

Timeline::~Timeline() { loop_.remove_observer(*this); }

void Timeline::write(const std::string& lines) const {
  if (!finished_) print_timeline(lines);
}

std::string Timeline::row(Phase phase, const std::string& text) const {
  std::string time = decimal(milliseconds(loop_.glance() - origin_), 1) + " ms";
  time.insert(0, time_width - std::min(time_width, time.size()), ' ');
  std::string name = phase == Phase::none ? "" : phase_name(phase);
  name.resize(phase_width, ' ');
  return ink_.dim(time) + "  " + ink_.good(name) + thread_ + text + "\n";
}

void Timeline::sum_up_folded() {
  constexpr std::size_t most_kinds = 8;
  if (folded_.empty()) return;
  std::vector<std::pair<std::string, std::size_t>> kinds(folded_.begin(), folded_.end());
  std::ranges::stable_sort(kinds, std::greater(), &decltype(kinds)::value_type::second);
  const std::string span = count_of(loop_.iteration() - folded_since_ + 1, "iteration");
  std::string lines = margin(0) + thread_ + "… repeats folded, within " + span + ":\n";
  for (const auto& [key, count] : kinds | std::views::take(most_kinds)) {
    lines += margin(1) + std::to_string(count) + " × " + key + "\n";
  }
  if (kinds.size() > most_kinds) {
    lines += margin(1) + "and " + count_of(kinds.size() - most_kinds, "other kind") + "\n";
  }
  write(ink_.dim(lines));
  folded_.clear();
  output_among_folded_ = false;
}

// An iteration gets its heading only once something in it is shown.
void Timeline::catch_up() {
  sum_up_folded();
  const std::uint64_t iteration = loop_.iteration();
  if (std::exchange(iteration_shown_, iteration) != iteration) {
    write(ink_.bold(thread_ + "iteration " + std::to_string(iteration)) + "\n");
  }
  if (sleep_iteration_ == iteration) write(sleep_rows_);
  sleep_rows_.clear();
}

void Timeline::add(int depth, const std::string& key, const std::string& text) {
  if (++shown_[key] > most_repeats) {
    if (folded_.empty()) folded_since_ = loop_.iteration();
    ++folded_[key];
    return;
  }
  catch_up();
  write(row(loop_.phase(), std::string(2 * static_cast<std::size_t>(depth), ' ') + text));
}

void Timeline::add_callback(int depth, std::string_view text) {
  const std::string line = printable(text);
  const std::scoped_lock lock(mutex_);
  depth_ = std::clamp(depth, 0, 1);
  add(depth_, line, line);
}

void Timeline::add_output(int descriptor, std::string_view text) {
  if (text.empty()) return;
  if (text.ends_with('\n')) text.remove_suffix(1);
  const std::scoped_lock lock(mutex_);
  std::string lines;
  if (!folded_.empty() && !std::exchange(output_among_folded_, true)) {
    lines = ink_.dim(margin(0) + "… output from the repeats that are folded:") + "\n";
  }
  const std::string lead = margin(depth_ + 1) + ink_.dim(descriptor == 1 ? "> " : "! ");
  if (text.empty()) lines += lead + "\n";
  for (const auto line : std::views::split(text, '\n')) {
    lines += lead + ink_.bold(printable(std::string_view(line), std::string::npos)) + "\n";
  }
  write(lines);
}

void Timeline::before_sleep(Duration limit) {
  sleep_limit_ = limit;
  std::vector<std::string> reasons = handles_();
  if (jobs_ > 0) reasons.push_back(count_of(jobs_, "pool job"));
  if (limit != forever) reasons.push_back("the next timer, due in " + duration_text(limit));
  const std::scoped_lock lock(mutex_);
  sleep_iteration_ = loop_.iteration();
  sleep_rows_ =
      row(Phase::poll, reasons.empty() ? "sleeps" : "sleeps, waiting for " + listed(reasons));
  if (folded_.empty()) catch_up();
}

void Timeline::after_sleep(Duration slept) {
  const char* reason = slept >= sleep_limit_       ? "a timer is due"
                       : loop_.has_finished_jobs() ? "a pool job has finished"
                                                   : "something has arrived";
  const std::scoped_lock lock(mutex_);
  sleep_rows_ += row(Phase::poll, "wakes after " + duration_text(slept) + ": " + reason);
}

void Timeline::on_submit(const JobRecord& job) {
  ++jobs_;
  const std::string lane = " to the " + printable(job.lane.name()) + " lane" +
                           (place_.empty() ? "" : ", from " + place_);
  const std::scoped_lock lock(mutex_);
  add(depth_ + 1, "a job goes" + lane, "job " + std::to_string(job.id) + " goes" + lane);
}

void Timeline::on_complete(const JobRecord& job) {
  if (jobs_ > 0) --jobs_;
  const std::string back = " is back from the " + printable(job.lane.name()) + " lane";
  const std::string story = job.thread == 0 ? ", and needed no thread"
                                            : ": it waited " + duration_text(job.waited) +
                                                  ", then ran " + duration_text(job.ran) +
                                                  " on thread " + std::to_string(job.thread);
  const std::scoped_lock lock(mutex_);
  add(0, "a job" + back, "job " + std::to_string(job.id) + back + story);
}

void Timeline::finish(const std::string& reason) {
  const std::scoped_lock lock(mutex_);
  sum_up_folded();
  write(row(Phase::none, reason + ", after " + count_of(loop_.iteration(), "iteration")));
  finished_ = true;
}

}  // namespace gyre::doctor
