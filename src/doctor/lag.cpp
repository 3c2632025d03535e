// Lag, weighted by time.
#include <algorithm>

#include "gyre/meter.hpp"

namespace gyre {
namespace {

// Where each bucket begins: at nothing, and then ten times in each decade from 10 µs.
constexpr auto bucket_edges = [] {
  constexpr std::array hundredths{100, 125, 150, 200, 250, 300, 400, 500, 600, 800};
  std::array<Duration, LagHistogram::bucket_count> edges{};
  Duration unit(100);
  for (std::size_t at = 1; at < edges.size(); ++at) {
    edges[at] = unit * hundredths[(at - 1) % hundredths.size()];
    if (at % hundredths.size() == 0) unit *= 10;
  }
  return edges;
}();

double real(Duration duration) { return static_cast<double>(duration.count()); }

}  // namespace

void LagHistogram::add_busy(Duration length) {
  const auto next = std::upper_bound(bucket_edges.begin() + 1, bucket_edges.end(), length);
  Bucket& bucket = buckets_[static_cast<std::size_t>(next - bucket_edges.begin()) - 1];
  ++bucket.count;
  bucket.sum += length;
  total_ += length;
  max_ = std::max(max_, length);
  squares_ += real(length) * real(length);
}

Duration LagHistogram::mean() const {
  if (total_ == Duration::zero()) return {};
  return Duration(static_cast<Duration::rep>(squares_ / 2 / real(total_)));
}

Duration LagHistogram::time_above(Duration bound) const {
  Duration above{};
  for (const Bucket& bucket : buckets_) {
    above += std::max(Duration::zero(), bucket.sum - bound * bucket.count);
  }
  return above;
}

// time_above() is known exactly at each edge, and is nearly straight between them.
Duration LagHistogram::percentile(double percent) const {
  const double allowed = real(total_) * (1 - percent / 100);
  Duration high = max_;
  for (auto low = bucket_edges.rbegin(); low != bucket_edges.rend(); ++low) {
    if (*low >= high) continue;
    const double above_low = real(time_above(*low));
    if (above_low > allowed) {
      const double share = (above_low - allowed) / (above_low - real(time_above(high)));
      return *low + Duration(static_cast<Duration::rep>(share * real(high - *low)));
    }
    high = *low;
  }
  return {};
}

void LagHistory::add_busy(Duration from, Duration to) {
  while (static_cast<std::size_t>(to / step) >= worst.size()) {
    for (std::size_t at = 0; at < worst.size(); ++at) {
      worst[at] = 2 * at < worst.size() ? std::max(worst[2 * at], worst[2 * at + 1]) : Duration();
    }
    step *= 2;
  }
  for (auto at = from / step; at * step < to; ++at) {
    Duration& known = worst[static_cast<std::size_t>(at)];
    known = std::max(known, to - std::max(from, at * step));
  }
}

}  // namespace gyre
