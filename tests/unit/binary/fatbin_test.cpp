#include "binary/fatbin.hpp"

#include <gmock/gmock.h>

#include "binary/samples.hpp"

namespace gpudibs::binary::samples {
namespace {

Unit only_unit(const std::string& bytes) {
  const Units units = first_binary(bytes).units;
  EXPECT_EQ(units.size(), 1U);
  return units.empty() ? Unit() : units.begin()->first;
}

std::string stub_entry(int architecture) {
  return entry(2, architecture, elf_file({}, machine_cuda));
}

TEST(FatBinary, GivesEachImagesKindAndTarget) {
  std::string ptx = entry(1, 100, "text", 0x200000);
  put(ptx, 24, 4, 0x0008'0007);
  const Unit unit = only_unit(fatbin(cubin_entry(90, 0x100000) + entry(77, 80, "of an unknown kind") + ptx));
  EXPECT_THAT(unit.images,
              testing::ElementsAre(Image{ImageKind::cubin, {{9, 0}, Architecture::Scope::exact}},
                                   Image{ImageKind::ptx, {{10, 0}, Architecture::Scope::family}, 87}));
  EXPECT_EQ(unit.toolkit, 12);
}

TEST(FatBinary, EqualUnitsAreCountedAcrossPadding) {
  const std::string unit = fatbin(cubin_entry(80));
  EXPECT_THAT(first_binary(unit + std::string(5, '\0') + unit).units,
              testing::ElementsAre(testing::Pair(testing::_, 2)));
}

TEST(FatBinary, IsEmptyOnlyIfNoImageCanHaveAKernel) {
  EXPECT_TRUE(only_unit(fatbin(stub_entry(80) + entry(1, 80, "text"))).empty);
  EXPECT_FALSE(only_unit(fatbin(stub_entry(80) + entry(1, 90, "text"))).empty);
  EXPECT_FALSE(only_unit(fatbin(stub_entry(80) + cubin_entry(90))).empty);
  EXPECT_FALSE(only_unit(fatbin(entry(2, 80, "not a cubin that we can read"))).empty);
}

TEST(FatBinary, ItsSectionGivesItsPlacing) {
  const std::string unit = fatbin(cubin_entry(80));
  EXPECT_EQ(only_unit(elf_file({{".nv_fatbin", unit}})).placing, Placing::fatbin);
  EXPECT_EQ(only_unit(elf_file({{"__nv_relfatbin", unit}})).placing, Placing::prelink);
  EXPECT_EQ(only_unit(elf_file({{".rodata", "data" + unit}})).placing, Placing::elsewhere);
}

TEST(FatBinary, ASignatureAmongOtherDataDoesNotHideTheRealOneAfterIt) {
  const std::string real = fatbin(cubin_entry(80));
  EXPECT_EQ(only_unit(elf_file({{".rodata", real.substr(0, 8) + "only data" + real}})).images.size(), 1U);
}

TEST(FatBinary, DamageIsNamed) {
  const std::string sound = fatbin(cubin_entry(80));
  EXPECT_THAT(why_refused(sound + "trailing text that is long"), testing::HasSubstr("no signature"));
  EXPECT_THAT(why_refused(sound.substr(0, sound.size() - 1)), testing::HasSubstr("cut off"));
  EXPECT_THAT(why_refused(fatbin(std::string(64, '\0'))), testing::HasSubstr("bad header"));
}

}  // namespace
}  // namespace gpudibs::binary::samples
