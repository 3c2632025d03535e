// gyre:native/perf: histograms, and measurements of the loop and the garbage collector.
#include <cmath>

#include "engine/module.hpp"
#include "gyre/loop.hpp"
#include "native/perf/histogram.hpp"

namespace gyre {
namespace {

using Big = js::BigInt<>;

double milliseconds(Duration time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

std::int64_t nanoseconds_now(js::Runtime& runtime) {
  return runtime.loop().now().time_since_epoch().count();
}

js::Outcome<std::unique_ptr<Histogram>> make_histogram(js::Runtime& runtime, Big lowest,
                                                       Big highest, int figures) {
  if (auto samples = Samples::create(lowest.value, highest.value, figures)) {
    return std::make_unique<Histogram>(runtime, std::move(samples));
  }
  return std::unexpected(
      js::Failure{"ERR_INVALID_ARG_VALUE", "Invalid histogram options", js::Failure::Kind::type});
}

void record(Histogram& to, std::int64_t value) { to.samples->record(value); }

void record_big(Histogram& to, Big value, Big interval) {
  to.samples->record(value.value, interval.value);
}

void record_delta(js::Runtime& runtime, Histogram& to) {
  to.samples->record_since_last(nanoseconds_now(runtime));
}

void add(Histogram& to, Histogram& from) { to.samples->add(*from.samples); }
void subtract(Histogram& from, Histogram& less) { from.samples->subtract(*less.samples); }
void reset(Histogram& histogram) { histogram.samples->reset(); }
double mean(Histogram& of) { return of.samples->mean(); }
double deviation(Histogram& of) { return of.samples->deviation(); }
Big percentile(Histogram& of, double percent) { return {of.samples->percentile(percent)}; }
Big count_at(Histogram& of, Big value) { return {of.samples->count_at(value.value)}; }
auto buckets(Histogram& of) { return of.samples->buckets(); }

void follow_trend(Histogram& of, double half_life, double threshold) {
  of.samples->follow_trend(half_life, threshold);
}

struct TrendRecord : Samples::Trend {
  static constexpr auto fields() {
    return std::tuple{js::Field{"mean", &Trend::mean}, js::Field{"variance", &Trend::variance},
                      js::Field{"errorRate", &Trend::error_rate}};
  }
};

TrendRecord trend(Histogram& of) { return {of.samples->trend()}; }

double complementary_error(double x) { return std::erfc(x); }

double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

// The count, the values too large to record, the least and the greatest.
std::vector<Big> summary(Histogram& of) {
  const auto [count, exceeds, min, max] = of.samples->summary();
  return {{count}, {exceeds}, {min}, {max}};
}

std::vector<std::pair<double, Big>> percentiles(Histogram& of) {
  std::vector<std::pair<double, Big>> found;
  for (const auto& [percent, value] : of.samples->percentiles())
    found.emplace_back(percent, Big{value});
  return found;
}

// Samples the loop without entering JavaScript or keeping the loop alive.
class DelayMonitor final : public js::Native {
 public:
  static constexpr js::NativeType type{"DelayMonitor"};

  // With no interval, it records how long each iteration was awake.
  DelayMonitor(js::Runtime& runtime, std::shared_ptr<Samples> samples, Duration interval)
      : Native(runtime, type),
        samples_(std::move(samples)),
        interval_(interval),
        timer_(runtime.loop(), bind<&DelayMonitor::on_timer>(this)),
        check_(runtime.loop(), bind<&DelayMonitor::on_iteration>(this)) {
    timer_.unref();
    check_.unref();
  }

  // False if there was nothing to change.
  bool set_enabled(bool enabled) {
    if (enabled == (timer_.active() || check_.active())) return false;
    last_.reset();
    if (!enabled) {
      timer_.stop();
      check_.stop();
    } else if (interval_ > Duration::zero()) {
      timer_.start(interval_);
    } else {
      check_.start();
    }
    return true;
  }

 private:
  void sample(Instant reading) {
    if (last_) samples_->record(std::max<std::int64_t>((reading - *last_).count(), 1));
    last_ = reading;
  }

  void on_timer() {
    sample(runtime().loop().now());
    timer_.start(interval_);
  }

  void on_iteration() { sample(runtime().loop().now() - runtime().loop().idle_time()); }

  std::shared_ptr<Samples> samples_;
  Duration interval_;
  std::optional<Instant> last_;
  Timer timer_;
  Check check_;
};

std::unique_ptr<DelayMonitor> make_delay_monitor(js::Runtime& runtime, Histogram& into,
                                                 std::int32_t interval_ms) {
  return std::make_unique<DelayMonitor>(runtime, into.samples,
                                        std::chrono::milliseconds(interval_ms));
}

// No JavaScript may run during a collection, so each is noted, and reported in the check phase.
class CollectionLog final : public js::State {
 public:
  // Start, duration, kind and flags, for one collection after another.
  using Report = js::Function<std::vector<double>>;

  explicit CollectionLog(js::Runtime& runtime)
      : runtime_(runtime), check_(runtime.loop(), bind<&CollectionLog::report>(this)) {
    check_.unref();
  }

  void start(js::Value resource, Report on_report) {
    stop();
    resource_.Reset(runtime_.isolate(), resource);
    on_report_ = std::move(on_report);
    runtime_.isolate()->AddGCPrologueCallback(began, this);
    runtime_.isolate()->AddGCEpilogueCallback(ended, this);
  }

  void stop() {
    if (resource_.IsEmpty()) return;
    runtime_.isolate()->RemoveGCPrologueCallback(began, this);
    runtime_.isolate()->RemoveGCEpilogueCallback(ended, this);
    resource_.Reset();
    check_.stop();
    noted_.clear();
  }

  void before_exit() override { stop(); }

 private:
  static void began(v8::Isolate*, v8::GCType, v8::GCCallbackFlags, void* self) {
    auto& log = *static_cast<CollectionLog*>(self);
    log.began_ = log.runtime_.loop().now();
  }

  static void ended(v8::Isolate*, v8::GCType kind, v8::GCCallbackFlags flags, void* self) {
    auto& log = *static_cast<CollectionLog*>(self);
    log.noted_.insert(log.noted_.end(), {milliseconds(log.began_ - log.runtime_.time_origin()),
                                         milliseconds(log.runtime_.loop().now() - log.began_),
                                         static_cast<double>(kind), static_cast<double>(flags)});
    log.check_.start();
  }

  void report() {
    check_.stop();
    const v8::HandleScope scope(runtime_.isolate());
    on_report_.dispatch(runtime_, resource_.Get(runtime_.isolate()), std::exchange(noted_, {}));
  }

  js::Runtime& runtime_;
  Check check_;
  v8::Global<v8::Value> resource_;
  Report on_report_;
  Instant began_;
  std::vector<double> noted_;
};

double idle_time(js::Runtime& runtime) { return milliseconds(runtime.loop().idle_time()); }

std::uint64_t iterations(js::Runtime& runtime) { return runtime.loop().iteration(); }

// In milliseconds since 1970.
double time_origin(js::Runtime& runtime) {
  // Read once, so that threads which share an origin agree on it exactly.
  static const Duration offset =
      runtime.loop().wall_clock().time_since_epoch() - runtime.loop().now().time_since_epoch();
  const auto origin = runtime.time_origin().time_since_epoch() + offset;
  return milliseconds(std::chrono::floor<std::chrono::microseconds>(origin));
}

}  // namespace

void define_perf(js::Module& module) {
  module.function<&make_histogram>("makeHistogram");
  module.function<&record>("record");
  module.function<&record_big>("recordBigInt");
  module.function<&record_delta>("recordDelta");
  module.function<&add>("add");
  module.function<&reset>("reset");
  module.function<&summary>("summary");
  module.function<&mean>("mean");
  module.function<&deviation>("deviation");
  module.function<&percentile>("percentile");
  module.function<&percentiles>("percentiles");
  module.function<&count_at>("countAt");
  module.function<&buckets>("buckets");
  module.function<&subtract>("subtract");
  module.function<&follow_trend>("followTrend");
  module.function<&trend>("trend");
  module.function<&complementary_error>("erfc");
  module.function<&log_gamma>("logGamma");

  module.function<&make_delay_monitor>("makeDelayMonitor");
  module.function<&DelayMonitor::set_enabled>("setMonitoring");
  module.function<&CollectionLog::start>("watchCollections");
  module.function<&CollectionLog::stop>("unwatchCollections");
  module.function<&idle_time>("idleTime");
  module.function<&iterations>("iterations");
  module.function<&time_origin>("timeOrigin");
}

}  // namespace gyre
