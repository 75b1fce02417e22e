#include "packages/version.hpp"

#include <gtest/gtest.h>

namespace gpudibs::packages {
namespace {

TEST(Version, ComparesByNumberAndPadsWithZeros) {
  EXPECT_TRUE(satisfies("2.10.0", ">2.9"));
  EXPECT_TRUE(satisfies("2.6", "==2.6.0"));
  EXPECT_FALSE(satisfies("2.6.1", "==2.6"));
  EXPECT_FALSE(satisfies("2.6.0", "!=2.6"));
}

TEST(Version, MustMeetEveryClause) {
  EXPECT_TRUE(satisfies("9.8.0.87", ">=9.8, <10"));
  EXPECT_FALSE(satisfies("10.0", ">=9.8,<10"));
  EXPECT_FALSE(satisfies("9.1", "<=10,>=9.8"));
}

TEST(Version, MatchesWildcardsAndCompatibleReleases) {
  EXPECT_TRUE(satisfies("25.4.1", "==25.4.*"));
  EXPECT_FALSE(satisfies("25.6.0", "==25.4.*"));
  EXPECT_TRUE(satisfies("12.9", "~=12.1"));
  EXPECT_FALSE(satisfies("13.0", "~=12.1"));
  EXPECT_FALSE(satisfies("12.2.0", "~=12.1.3"));
}

TEST(Version, IgnoresALocalPartAndWhatItCannotRead) {
  EXPECT_TRUE(satisfies("2.6.0+cu124", "==2.6.0"));
  EXPECT_TRUE(satisfies("nightly", ">=2"));
  EXPECT_TRUE(satisfies("2.6.0", ""));
}

}  // namespace
}  // namespace gpudibs::packages
