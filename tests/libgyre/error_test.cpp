// Errors carry the names, numbers and wording that Node programs see.
#include "gyre/error.hpp"

#include <gtest/gtest.h>

#include <cerrno>
#include <cstring>

namespace gyre {
namespace {

TEST(Error, DescribesASystemError) {
  const Error error = Error::from_errno(ENOENT, "open");
  EXPECT_EQ(error, Errc::enoent);
  EXPECT_STREQ(error.name(), "ENOENT");
  EXPECT_STREQ(error.message(), "no such file or directory");
  EXPECT_STREQ(error.syscall, "open");
  EXPECT_EQ(error.number(), -2);
}

TEST(Error, KeepsTheNumberOfOneWithNoName) {
  const Error error = Error::from_errno(EDQUOT);
  EXPECT_STREQ(error.name(), "UNKNOWN");
  EXPECT_EQ(error.number(), -EDQUOT);
}

TEST(Error, AgreesWithTheSystemOnEveryName) {
  for (const ErrorDescription& known : all_errors()) {
    const char* name = strerrorname_np(-static_cast<int>(known.code));
    if (name == nullptr) continue;
    EXPECT_STREQ(known.code == Errc::enotsup ? "EOPNOTSUPP" : known.name, name);
  }
}

}  // namespace
}  // namespace gyre
