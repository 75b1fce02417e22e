#include "base/version.hpp"

#include <gmock/gmock.h>

namespace gpudibs {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Version, IsTheDottedNumbersAtTheStart) {
  EXPECT_THAT(version_numbers("2.6.0rc1+cu124"), ElementsAre(2, 6, 0));
  EXPECT_THAT(version_numbers("535.054.03"), ElementsAre(535, 54, 3));
  EXPECT_THAT(version_numbers("12.4, V12.4.131"), ElementsAre(12, 4));
  EXPECT_THAT(version_numbers("v1.2"), IsEmpty());
  EXPECT_EQ(major_version("13.0"), 13);
  EXPECT_EQ(major_version("N/A"), std::nullopt);
}

TEST(Version, WithAHugeNumberIsNewerThanAnyOther) {
  EXPECT_TRUE(satisfies("1.20250101120000", ">1.9"));
}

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

TEST(Specifiers, OverlapIfAnyVersionMeetsBoth) {
  EXPECT_TRUE(overlap("<2", ">1.26.4"));
  EXPECT_TRUE(overlap(">=2", "<=2.0"));
  EXPECT_TRUE(overlap("!=1.2.*", ">=1.2,<1.4"));
  EXPECT_FALSE(overlap("<2", ">=2"));
  EXPECT_FALSE(overlap("==8.*", "==9.1.0.70"));
  EXPECT_FALSE(overlap("~=1.4", ">=2"));
}

TEST(Specifiers, OneImpliesAnotherThatIsLooser) {
  EXPECT_TRUE(implies("<2", "<3"));
  EXPECT_TRUE(implies("==1.5", ""));
  EXPECT_FALSE(implies(">=1", "<3"));
  EXPECT_FALSE(implies(">=1", "!=1.7"));
}

}  // namespace
}  // namespace gpudibs
