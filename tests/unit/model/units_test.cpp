#include "gpudibs/units.hpp"

#include <gmock/gmock.h>

#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"

namespace gpudibs {
namespace {

TEST(Size, UnitsAreBinaryInAnySpelling) {
  for (const char* text : {"1.5G", "1.5 GiB", "1.5gb", "1536M", "1536 mb", " 1.5Gi "})
    EXPECT_EQ(parse_size(text), Size(1536_MiB)) << text;
}

TEST(Size, AShareNeedsAKnownWhole) {
  EXPECT_EQ(parse_size("50%").of(8_GiB), 4_GiB);
  EXPECT_EQ(parse_size("50%").of(std::nullopt), std::nullopt);
}

TEST(Size, RefusesWhatIsNotOne) {
  for (const char* text :
       {"", "20", "G", "-1G", "1,5G", "101%", "1e3G", "nanG", "5 bananas", "99999999999T"}) {
    EXPECT_THROW(parse_size(text), InputError) << text;
  }
}

TEST(Duration, ReadsAndWrites) {
  EXPECT_EQ(parse_duration("90"), Seconds(90));
  EXPECT_EQ(parse_duration("1.5h"), Seconds(5400));
  EXPECT_THROW(parse_duration("soon"), InputError);
  EXPECT_EQ(format_duration(Seconds(200)), "3m 20s");
  EXPECT_EQ(format_duration(Seconds(7500)), "2h 05m");
}

TEST(Capability, ComparesByNumber) {
  EXPECT_EQ(parse_capability("sm_120"), (Capability{12, 0}));
  EXPECT_GT(parse_capability("12"), parse_capability("8.9"));
  EXPECT_THROW(parse_capability("86"), InputError);
}

TEST(Text, OthersTextStaysText) {
  EXPECT_EQ(text::printable("a\x1B[2J\xF8é\xC2\x9B"), "a\uFFFD[2J\uFFFDé\uFFFD");
  EXPECT_EQ(text::width(text::shorten("模型模型模型", 7)), 7);
}

}  // namespace
}  // namespace gpudibs
