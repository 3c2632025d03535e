// The one kind of Lane: a name and an account with a crew.
#pragma once

#include "pool/crew.hpp"

namespace gyre {

class PoolLane final : public Lane {
 public:
  PoolLane(std::string name, LaneKind kind, Crew& crew)
      : name_(std::move(name)), kind_(kind), crew_(crew) {}

  static PoolLane& of(Job& job) { return static_cast<PoolLane&>(*job.ticket().lane); }

  [[nodiscard]] const std::string& name() const override { return name_; }
  void post(Job& job) override;
  [[nodiscard]] LaneStatistics statistics() const override;
  void resize(unsigned threads) override { crew_.resize(threads); }
  bool wait_until_quiet(Duration patience) override {
    return crew_.wait_until_quiet(account_, patience);
  }

  void enqueue(Job& job) { crew_.enqueue(job); }
  bool withdraw(Job& job) { return crew_.withdraw(job); }
  void close() { crew_.close(account_); }
  void count_inlined() {
    crew_.fix_setting();
    inlined_.fetch_add(1, std::memory_order_relaxed);
  }
  [[nodiscard]] LaneAccount& account() { return account_; }
  [[nodiscard]] LaneKind kind() const { return kind_; }
  [[nodiscard]] Crew& crew() const { return crew_; }

 private:
  const std::string name_;
  const LaneKind kind_;
  Crew& crew_;
  LaneAccount account_;
  std::atomic<std::uint64_t> inlined_ = 0;
};

}  // namespace gyre
