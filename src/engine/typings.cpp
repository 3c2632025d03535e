#include "engine/typings.hpp"

#include <algorithm>

namespace gyre::js {

std::string Typings::alias(std::string_view name, std::string_view definition) {
  const bool known =
      std::ranges::any_of(aliases_, [&](const auto& alias) { return alias.first == name; });
  if (!known) aliases_.emplace_back(name, definition);
  return std::string(name);
}

std::string Typings::parameters(std::initializer_list<Describe> types, std::string_view extra) {
  std::string list;
  int count = 0;
  auto add = [&](std::string_view type) {
    if (count > 0) list += ", ";
    list.append("a").append(std::to_string(count++)).append(": ").append(type);
  };
  for (Describe type : types) {
    if (type != nullptr) add(type(*this));
  }
  if (!extra.empty()) add(extra);
  return "(" + list + ")";
}

std::string Typings::compose(std::string_view pattern, std::initializer_list<Describe> types) {
  std::string text;
  const Describe* next = types.begin();
  for (char letter : pattern) {
    if (letter == '%') {
      text += (*next++)(*this);
    } else {
      text += letter;
    }
  }
  return text;
}

std::string Typings::declarations() const {
  std::string text;
  for (const auto& [name, definition] : aliases_) {
    text.append("  export type ").append(name).append(" = ").append(definition).append(";\n");
  }
  return text;
}

}  // namespace gyre::js
