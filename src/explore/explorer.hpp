// Runs one program under schedule after schedule, and reports what came of them.
#pragma once

#include "explore/trial.hpp"
#include "sim/search.hpp"

namespace gyre::explorer {

// What is left unset is worked out from the first run.
struct Settings {
  std::uint32_t runs = 200;
  std::uint32_t seed = 1;
  bool lists_outputs = false;
  std::optional<Duration> max_delay;
  std::optional<std::uint64_t> max_steps;
  std::optional<Duration> timeout;
};

class Explorer {
 public:
  // `words` follow the token in the command that replays a run.
  Explorer(Program program, Settings settings, std::string words, std::uint32_t part);

  // Gives the status to exit with.
  int run();

 private:
  struct Output {
    Trial simplest;
    unsigned runs = 0;
  };

  Trial attempt(const Schedule& schedule, Duty duty);
  void learn_from_usual(const Trial& usual);
  void count_output(const Trial& trial);
  void show_progress(unsigned runs) const;

  void report_outputs() const;
  void report_failure(Trial failure, unsigned run);
  std::string story_of(const Trial& failure);
  std::string story_of_usual(const Trial& told);
  [[nodiscard]] std::string replay_command(const Trial& trial) const;

  Program program_;
  Settings settings_;
  std::string words_;
  std::uint32_t part_;
  sim::Search search_;
  Limits limits_;
  Duration usual_time_{};
  bool warned_of_outside_ = false;
  std::vector<Output> outputs_;
};

}  // namespace gyre::explorer
