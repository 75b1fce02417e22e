#include "binary/containers.hpp"

#include <gmock/gmock.h>

#include <map>

#include "base/format.hpp"
#include "binary/inflate.hpp"
#include "binary/samples.hpp"

namespace gpudibs::binary::samples {
namespace {

using Members = std::map<std::string, std::string>;

VisitMember collect_into(Members& members) {
  return [&](const std::string& name, Reader content) {
    members[name] = content.bytes(0, content.size(), "all");
  };
}

std::string archive_member(const std::string& name, const std::string& content) {
  return text::format("{:<48}{:<10}`\n{}{}", name, content.size(), content,
                      content.size() % 2 == 0 ? "" : "\n");
}

Members members_of_archive(const std::string& bytes) {
  Source source(bytes);
  Members members;
  for_each_in_archive(Reader(source), collect_into(members));
  return members;
}

constexpr std::uint32_t crc_of_digits = 0xCBF43926;  // of "123456789"

/// A deflate block that holds its bytes as they are.
std::string deflate_block(const std::string& plain, bool last = true) {
  return number(1, last ? 1 : 0) + number(2, plain.size()) + number(2, ~plain.size()) + plain;
}

/// A zip whose one member has nine bytes. `method` is 0 for stored, and 8 for deflated.
std::string zip_file(std::uint64_t method, const std::string& packed, bool zip64 = false) {
  const std::string name = "ops.so";
  const std::string local = "PK\3\4" + std::string(22, '\0') + number(4, name.size()) + name + packed;
  const std::string extra =
      zip64 ? number(2, 1) + number(2, 16) + number(8, 9) + number(8, packed.size()) : "";
  const std::string sizes = zip64 ? std::string(8, '\xFF') : number(4, packed.size()) + number(4, 9);
  const std::string directory = "PK\1\2" + std::string(6, '\0') + number(2, method) + number(4, 0) +
                                number(4, crc_of_digits) + sizes + number(2, name.size()) +
                                number(2, extra.size()) + std::string(14, '\0') + name + extra;
  return local + directory + "PK\5\6" + number(8, 0) + number(4, directory.size()) + number(4, local.size()) +
         number(2, 0);
}

Members members_of_zip(const std::string& bytes) {
  Source source(bytes);
  Members members;
  for_each_in_zip(
      Reader(source), [](std::string_view /*name*/) { return true; }, collect_into(members),
      [](double /*share*/) {});
  return members;
}

TEST(Archive, HasShortGnuAndBsdNames) {
  const std::string bytes =
      "!<arch>\n" + archive_member("/", "symbols") + archive_member("//", "a_name_that_is_very_long.o/\n") +
      archive_member("short.o/", "odd") + archive_member("/0", "gnu") + archive_member("#1/7", "apple.obsd");
  EXPECT_EQ(members_of_archive(bytes),
            (Members{{"short.o", "odd"}, {"a_name_that_is_very_long.o", "gnu"}, {"apple.o", "bsd"}}));
}

TEST(Archive, ItsMembersCountAsOneBinary) {
  const auto object = [](int architecture) {
    return archive_member("ops.o/", elf_file({{".nv_fatbin", fatbin(cubin_entry(architecture))}}));
  };
  EXPECT_EQ(first_binary("!<arch>\n" + object(80) + object(90)).units.size(), 2U);
}

TEST(Archive, DamageIsNamedWithItsMember) {
  EXPECT_THAT(why_refused("!<thin>\n"), testing::HasSubstr("thin archive"));
  EXPECT_THAT(why_refused("!<arch>\n" + std::string(60, ' ')), testing::HasSubstr("bad header"));
  EXPECT_THAT(why_refused("!<arch>\n" + archive_member("ops.o/", "\177ELF\2\1")),
              testing::StartsWith("ops.o: it is cut off"));
}

TEST(Zip, ReadsStoredDeflatedAndZip64Members) {
  const Members expected{{"ops.so", "123456789"}};
  EXPECT_EQ(members_of_zip(zip_file(0, "123456789")), expected);
  EXPECT_EQ(members_of_zip(zip_file(8, deflate_block("123456789"))), expected);
  EXPECT_EQ(members_of_zip(zip_file(8, deflate_block("123456789"), true)), expected);
}

TEST(Zip, DamageIsNamed) {
  const auto why = [](const std::string& bytes) { return refusal_of([&] { return members_of_zip(bytes); }); };
  EXPECT_EQ(why(zip_file(8, deflate_block("123456780"))), "ops.so: it is corrupt: its checksum is wrong");
  EXPECT_EQ(why(zip_file(8, deflate_block("1234"))), "ops.so: it is corrupt: it does not inflate");
  EXPECT_THAT(why(zip_file(14, "lzma")), testing::HasSubstr("packed in a way that wheels are not"));
  const std::string sound = zip_file(0, "123456789");
  for (std::size_t size = 0; size < sound.size(); ++size)
    EXPECT_THAT(why(sound.substr(0, size)), testing::HasSubstr("cut off")) << size;
}

TEST(Zip, ADeflatedMemberCanBeReadBackwards) {
  constexpr std::size_t block_size = 50'000;
  constexpr std::size_t blocks = 64;
  std::string packed;
  for (std::size_t block = 0; block <= blocks; ++block)  // the last is not read, so no checksum is needed
    packed += deflate_block(std::string(block_size, static_cast<char>(block)), block == blocks);
  Source deflated(packed);
  Source source = inflated(Reader(deflated), (blocks + 1) * block_size, 0, [](Offset /*done*/) {});
  for (std::size_t block = blocks; block > 0; --block)
    EXPECT_EQ(field(Reader(source).bytes((block * block_size) - 1, 2, "a seam"), 0, 2), (block * 257) - 1);
}

}  // namespace
}  // namespace gpudibs::binary::samples
