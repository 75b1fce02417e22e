#include "binary/reader.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <limits>

#include "binary/samples.hpp"

namespace gpudibs::binary::samples {
namespace {

TEST(BinaryReader, APartEndsWhereItWasToldToThoughTheSourceGoesOn) {
  Source source("0123456789");
  const Reader part = Reader(source).part(2, 5, "a part");
  EXPECT_EQ(part.bytes(1, 4, "digits"), "3456");
  EXPECT_EQ(part.read_up_to(3, 100), "56");
  EXPECT_EQ(part.read_up_to(5, 1), "");
  EXPECT_EQ(refusal_of([&] { return part.bytes(1, 5, "the index"); }),
            "it is cut off or corrupt: the index reaches past the end");
}

TEST(BinaryReader, ARangeWhoseEndOverflowsIsOutside) {
  constexpr Offset most = std::numeric_limits<Offset>::max();
  Source source("0123456789");
  const Reader reader(source);
  EXPECT_TRUE(reader.holds(10, 0));
  EXPECT_FALSE(reader.holds(2, most));
  EXPECT_FALSE(reader.holds(most, 2));
}

TEST(BinaryReader, AHugeTableIsRefusedBeforeItIsRead) {
  Source source(1_GiB, [](Offset /*offset*/, char* /*into*/, std::size_t /*count*/) { FAIL(); });
  EXPECT_THAT(refusal_of([&] { return Reader(source).bytes(0, 33_MiB, "a table"); }),
              testing::HasSubstr("the limit"));
}

TEST(BinaryReader, ReadingForwardFetchesEachByteOnce) {
  Offset fetched = 0;
  Source source(100'000, [&](Offset offset, char* into, std::size_t count) {
    EXPECT_EQ(offset, fetched);
    std::generate_n(into, count, [&] { return static_cast<char>(fetched++); });
  });
  for (Offset at = 0; at + 1000 <= source.size(); at += 900)
    EXPECT_EQ(field(Reader(source).bytes(at, 1000, "a block"), 999, 1), (at + 999) % 256);
  EXPECT_EQ(fetched, source.size());
}

TEST(BinaryReader, FindsBytesThatStraddleTwoWindows) {
  for (std::size_t at = 16_KiB - 8; at <= 16_KiB; ++at) {
    const std::string bytes = std::string(at, '.') + "needle";
    Source source(bytes);
    EXPECT_EQ(Reader(source).find("needle", 0), at);
    EXPECT_EQ(Reader(source).find("needle", at + 1), std::nullopt);
  }
}

}  // namespace
}  // namespace gpudibs::binary::samples
