#include "engine/scavenge_help.hpp"

#include <algorithm>

namespace gyre::js {
namespace {

constexpr std::chrono::milliseconds worth_help(1);

thread_local bool in_brief_scavenge = false;

}  // namespace

ScavengeHelp::ScavengeHelp(Runtime& runtime) : isolate_(runtime.isolate()) {
  isolate_->AddGCPrologueCallback(began, this, v8::kGCTypeScavenge);
  isolate_->AddGCEpilogueCallback(ended, this, v8::kGCTypeScavenge);
}

ScavengeHelp::~ScavengeHelp() {
  isolate_->RemoveGCPrologueCallback(began, this);
  isolate_->RemoveGCEpilogueCallback(ended, this);
}

bool ScavengeHelp::is_withheld() { return in_brief_scavenge; }

// One is much like those before it.
void ScavengeHelp::began(v8::Isolate*, v8::GCType, v8::GCCallbackFlags, void* self) {
  auto& help = *static_cast<ScavengeHelp*>(self);
  help.began_ = std::chrono::steady_clock::now();
  in_brief_scavenge = help.longest_lately_ < worth_help;
}

void ScavengeHelp::ended(v8::Isolate*, v8::GCType, v8::GCCallbackFlags, void* self) {
  auto& help = *static_cast<ScavengeHelp*>(self);
  const auto took = std::chrono::steady_clock::now() - help.began_;
  help.longest_lately_ = std::max(took, help.longest_lately_ * 3 / 4);
  in_brief_scavenge = false;
}

}  // namespace gyre::js
