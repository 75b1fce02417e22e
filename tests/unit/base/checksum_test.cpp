#include "base/checksum.hpp"

#include <gtest/gtest.h>

namespace gpudibs::text {
namespace {

// The hash of "foobar" is one of FNV-1a's published test vectors.
TEST(Checksum, IsTheLeadingDigitsOfFnv1a) {
  EXPECT_EQ(add_checksum({16, "\n"}, "foobar"), "85944171f73967e8\nfoobar");
  EXPECT_EQ(add_checksum({8, ""}, "foobar"), "85944171foobar");
}

TEST(Checksum, OnlyWholeTextPasses) {
  constexpr Framing framing{8, " "};
  const std::string framed = add_checksum(framing, "foobar");
  EXPECT_EQ(strip_checksum(framing, framed), "foobar");
  for (std::size_t at = 0; at < framed.size(); ++at) {
    EXPECT_FALSE(strip_checksum(framing, framed.substr(0, at)));
    EXPECT_FALSE(strip_checksum(framing, std::string(framed).replace(at, 1, "x")));
  }
}

}  // namespace
}  // namespace gpudibs::text
