// Errors carry the names, numbers and wording that Node programs see.
#include "gyre/error.hpp"

#include <gtest/gtest.h>

#include <cerrno>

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

}  // namespace
}  // namespace gyre
