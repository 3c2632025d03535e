#include "native/perf/samples.hpp"

#include <hdr/hdr_histogram.h>

namespace gyre {

std::shared_ptr<Samples> Samples::create(std::int64_t lowest, std::int64_t highest, int figures) {
  hdr_histogram* counts = nullptr;
  if (hdr_init(lowest, highest, figures, &counts) != 0) return nullptr;
  return std::make_shared<Samples>(counts);
}

Samples::~Samples() { hdr_close(counts_); }

void Samples::record(std::int64_t value, std::int64_t interval) {
  const std::scoped_lock hold(lock_);
  if (!hdr_record_corrected_value(counts_, value, interval)) exceeds_++;
}

void Samples::record_since_last(std::int64_t now) {
  const std::scoped_lock hold(lock_);
  if (last_ && !hdr_record_value(counts_, now - *last_)) exceeds_++;
  last_ = now;
}

void Samples::add(const Samples& other) {
  // A copy, since `other` may be this one.
  const auto theirs = other.buckets();
  const std::int64_t their_exceeds = other.summary().exceeds;
  const std::scoped_lock hold(lock_);
  exceeds_ += their_exceeds;
  for (const auto& [value, count] : theirs) {
    if (!hdr_record_values(counts_, value, count)) exceeds_ += count;
  }
}

void Samples::reset() {
  const std::scoped_lock hold(lock_);
  hdr_reset(counts_);
  exceeds_ = 0;
  last_.reset();
}

Samples::Summary Samples::summary() const {
  const std::scoped_lock hold(lock_);
  return {counts_->total_count, exceeds_, hdr_min(counts_), hdr_max(counts_)};
}

double Samples::mean() const {
  const std::scoped_lock hold(lock_);
  return hdr_mean(counts_);
}

double Samples::deviation() const {
  const std::scoped_lock hold(lock_);
  return hdr_stddev(counts_);
}

std::int64_t Samples::percentile(double percent) const {
  const std::scoped_lock hold(lock_);
  return hdr_value_at_percentile(counts_, percent);
}

std::vector<std::pair<double, std::int64_t>> Samples::percentiles() const {
  const std::scoped_lock hold(lock_);
  std::vector<std::pair<double, std::int64_t>> found;
  hdr_iter step{};
  hdr_iter_percentile_init(&step, counts_, 1);
  while (hdr_iter_next(&step))
    found.emplace_back(step.specifics.percentiles.percentile, step.value);
  return found;
}

std::vector<std::pair<std::int64_t, std::int64_t>> Samples::buckets() const {
  const std::scoped_lock hold(lock_);
  std::vector<std::pair<std::int64_t, std::int64_t>> found;
  hdr_iter step{};
  hdr_iter_recorded_init(&step, counts_);
  while (hdr_iter_next(&step)) found.emplace_back(step.value, step.count);
  return found;
}

std::int64_t Samples::count_at(std::int64_t value) const {
  const std::scoped_lock hold(lock_);
  if (value < 0 || value > counts_->highest_trackable_value) return 0;
  return hdr_count_at_value(counts_, value);
}

}  // namespace gyre
