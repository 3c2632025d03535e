// GYRE_CHECK for the fuzzers, which do not link libgyre.
#include "gyre/check.hpp"

#include <cstdio>
#include <cstdlib>

void gyre::check_failed(const char* condition, const char* file, int line) noexcept {
  std::fprintf(stderr, "%s:%d: %s does not hold\n", file, line, condition);
  std::abort();
}
