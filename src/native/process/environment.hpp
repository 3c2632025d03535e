// The variables behind process.env.
#pragma once

#include <map>

#include "engine/convert.hpp"

namespace gyre {

// The process's own variables, unless a worker has asked for a set of its own.
class Environment final : public js::State {
 public:
  // Null stands for the process's variables.
  using OwnSet = std::shared_ptr<std::map<std::string, std::string>>;

  explicit Environment(js::Runtime& runtime) : runtime_(runtime) {}

  [[nodiscard]] std::optional<std::string> get(const std::string& name) const;
  void set(const std::string& name, const std::string& value);
  void remove(const std::string& name);
  // Each as "NAME=value".
  [[nodiscard]] std::vector<std::string> assignments() const;
  // From here on, this runtime's variables are these, which only threads that share them see.
  void isolate(const std::vector<std::pair<std::string, std::string>>& variables);
  [[nodiscard]] OwnSet own_set() const { return own_; }
  void share(OwnSet variables) { own_ = std::move(variables); }

  // An object whose properties are the variables.
  js::Typed<"Record<string, string | undefined>"> make_object();

 private:
  void changed(std::string_view name);

  js::Runtime& runtime_;
  OwnSet own_;
};

}  // namespace gyre
