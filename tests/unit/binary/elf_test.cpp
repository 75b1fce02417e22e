#include "binary/elf.hpp"

#include <gmock/gmock.h>

#include "binary/dynamic.hpp"
#include "binary/samples.hpp"

namespace gpudibs::binary::samples {
namespace {

std::string symbol_entry(std::uint64_t name, std::uint64_t binding, std::uint64_t section) {
  return number(4, name) + number(2, binding << 4U) + number(2, section) + std::string(16, '\0');
}

/// A library with a soname, a dependency, a run path, three symbols and a kernel.
std::string shared_library() {
  using std::string_literals::operator""s;
  const std::string tags = number(8, 14) + number(8, 1) + number(8, 1) + number(8, 11) + number(8, 29) +
                           number(8, 21) + std::string(16, '\0');
  const std::string symbols =
      symbol_entry(0, 0, 0) + symbol_entry(29, 0, 1) + symbol_entry(29, 1, 1) + symbol_entry(33, 2, 0);
  return elf_file({{".dynstr", "\0libops.so\0libc.so.6\0$ORIGIN\0add\0cudaFree\0"s, 3},
                   {".dynamic", tags, 6, 1},
                   {".dynsym", symbols, 11, 1},
                   {".nv_fatbin", fatbin(cubin_entry(80))}});
}

TEST(ElfFile, TellsTheLoaderItsNameDependenciesAndRunPath) {
  const std::string bytes = shared_library();
  Source source(bytes);
  const Dynamic dynamic = read_dynamic(read_elf(Reader(source)));
  EXPECT_EQ(dynamic.soname, "libops.so");
  EXPECT_THAT(dynamic.needed, testing::ElementsAre("libc.so.6"));
  EXPECT_EQ(dynamic.runpath, "$ORIGIN");
  EXPECT_EQ(dynamic.rpath, std::nullopt);
}

TEST(ElfFile, ListsItsExportsAndImportsButNotItsLocalSymbols) {
  const std::string bytes = shared_library();
  Source source(bytes);
  std::vector<std::string> found;
  for_each_symbol(read_elf(Reader(source)), [&](const Symbol& symbol) {
    found.push_back(std::string(symbol.name) + (symbol.defined ? " defined" : "") +
                    (symbol.weak ? " weak" : ""));
  });
  EXPECT_THAT(found, testing::ElementsAre("add defined", "cudaFree weak"));
}

TEST(ElfFile, HasOnlyTheMarkersThatItNames) {
  EXPECT_THAT(first_binary(shared_library(), {{"cudaFree", "hipFree"}}).markers,
              testing::ElementsAre("cudaFree"));
}

TEST(ElfFile, WithoutASectionTableItsKernelsAreFoundBySearching) {
  std::string bytes = shared_library();
  put(bytes, 40, 8, 0);
  const Units units = first_binary(bytes).units;
  ASSERT_EQ(units.size(), 1U);
  EXPECT_EQ(units.begin()->first.placing, Placing::elsewhere);
}

TEST(ElfFile, ACutAnywhereIsRefused) {
  const std::string bytes = shared_library();
  for (std::size_t size = 4; size < bytes.size(); ++size)
    EXPECT_THAT(why_refused(bytes.substr(0, size)), testing::HasSubstr("cut off")) << size;
}

TEST(ElfFile, DamageToAnyByteGivesAnAnswerOrAnInputError) {
  const std::string sound = shared_library();
  for (std::size_t at = 0; at < sound.size(); ++at) {
    std::string bytes = sound;
    bytes[at] = '\xFF';
    EXPECT_NO_THROW(why_refused(bytes)) << at;
  }
}

TEST(ElfFile, TextIsNoBinary) {
  EXPECT_FALSE(inspect("INPUT(libc.so.6)"));
  EXPECT_FALSE(inspect(""));
}

}  // namespace
}  // namespace gpudibs::binary::samples
