// A histogram of positive integers that any thread may record to and read.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

struct hdr_histogram;

namespace gyre {

class Samples {
 public:
  struct Summary {
    std::int64_t count, exceeds, min, max;
  };

  // Averages in which older samples count for exponentially less.
  struct Trend {
    double mean = 0;
    double variance = 0;
    double error_rate = 0;
  };

  // Null if the range or the precision is impossible.
  static std::shared_ptr<Samples> create(std::int64_t lowest, std::int64_t highest, int figures);
  explicit Samples(hdr_histogram* counts) : counts_(counts) {}
  Samples(const Samples&) = delete;
  Samples& operator=(const Samples&) = delete;
  ~Samples();

  // With an interval, also records the samples that a stall of this length kept from being taken.
  void record(std::int64_t value, std::int64_t interval = 0);
  // Records the time since the call before, if there was one.
  void record_since_last(std::int64_t now);
  void add(const Samples& other);
  // No count falls below zero.
  void subtract(const Samples& other);
  void reset();
  // The half-life is in samples. One above the threshold, unless that is 0, is an error.
  void follow_trend(double half_life, double threshold);

  [[nodiscard]] Summary summary() const;
  [[nodiscard]] Trend trend() const;
  [[nodiscard]] double mean() const;
  [[nodiscard]] double deviation() const;
  [[nodiscard]] std::int64_t percentile(double percent) const;
  // Each percentile that halves the distance to 100, and its value.
  [[nodiscard]] std::vector<std::pair<double, std::int64_t>> percentiles() const;
  // The lowest value of each bucket that is not empty, and its count.
  [[nodiscard]] std::vector<std::pair<std::int64_t, std::int64_t>> buckets() const;
  [[nodiscard]] std::int64_t count_at(std::int64_t value) const;

 private:
  void take(std::int64_t value, std::int64_t interval);

  mutable std::mutex lock_;
  hdr_histogram* counts_;
  std::int64_t exceeds_ = 0;
  std::optional<std::int64_t> last_;
  std::optional<Trend> trend_;
  double weight_ = 0;  // Of the newest sample in the trend.
  double threshold_ = 0;
};

}  // namespace gyre
