// Collects the TypeScript declarations that follow from the signatures of native functions.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gyre::js {

class Typings;

// Gives the TypeScript spelling of one C++ type, declaring on the way whatever that needs.
using Describe = std::string (*)(Typings&);

class Typings {
 public:
  // Declares `type name = definition` once, and returns the name.
  std::string alias(std::string_view name, std::string_view definition);
  // "(a0: A, a1: B)". A parameter that is null takes no JavaScript argument.
  std::string parameters(std::initializer_list<Describe> types, std::string_view extra = {});
  // Fills each "%" of the pattern with the next type.
  std::string compose(std::string_view pattern, std::initializer_list<Describe> types);

  [[nodiscard]] std::string declarations() const;

 private:
  std::vector<std::pair<std::string, std::string>> aliases_;
};

}  // namespace gyre::js
