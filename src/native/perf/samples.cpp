#include "native/perf/samples.hpp"

#include <hdr/hdr_histogram.h>

#include <algorithm>
#include <cmath>

namespace gyre {

std::shared_ptr<Samples> Samples::create(std::int64_t lowest, std::int64_t highest, int figures) {
  hdr_histogram* counts = nullptr;
  if (hdr_init(lowest, highest, figures, &counts) != 0) return nullptr;
  return std::make_shared<Samples>(counts);
}

Samples::~Samples() { hdr_close(counts_); }

void Samples::take(std::int64_t value, std::int64_t interval) {
  if (!hdr_record_corrected_value(counts_, value, interval)) {
    exceeds_++;
  } else if (weight_ > 0) {
    const auto sample = static_cast<double>(value);
    const double error = threshold_ > 0 && sample > threshold_ ? 1 : 0;
    const Trend old = trend_.value_or(Trend{sample, 0, error});
    const double distance = sample - old.mean;
    trend_ = Trend{old.mean + weight_ * distance,
                   (1 - weight_) * (old.variance + weight_ * distance * distance),
                   old.error_rate + weight_ * (error - old.error_rate)};
  }
}

void Samples::record(std::int64_t value, std::int64_t interval) {
  const std::scoped_lock hold(lock_);
  take(value, interval);
}

void Samples::record_since_last(std::int64_t now) {
  const std::scoped_lock hold(lock_);
  if (last_) take(now - *last_, 0);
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

void Samples::subtract(const Samples& other) {
  const auto theirs = other.buckets();
  const std::scoped_lock hold(lock_);
  for (const auto& [value, count] : theirs) {
    if (value > counts_->highest_trackable_value) break;
    hdr_record_values(counts_, value, -std::min(count, hdr_count_at_value(counts_, value)));
  }
  hdr_reset_internal_counters(counts_);
}

void Samples::follow_trend(double half_life, double threshold) {
  const std::scoped_lock hold(lock_);
  weight_ = 1 - std::exp2(-1 / half_life);
  threshold_ = threshold;
}

Samples::Trend Samples::trend() const {
  const std::scoped_lock hold(lock_);
  return trend_.value_or(Trend{});
}

void Samples::reset() {
  const std::scoped_lock hold(lock_);
  hdr_reset(counts_);
  exceeds_ = 0;
  last_.reset();
  trend_.reset();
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
