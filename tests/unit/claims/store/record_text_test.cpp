#include "claims/store/record_text.hpp"

#include <gtest/gtest.h>

#include "base/strings.hpp"
#include "platform/file.hpp"

namespace gpudibs::claims {
namespace {

TEST(RecordText, TheStoredFormOfVersionOneIsFixed) {
  const std::string stored = platform::read_file(TEST_DATA "/claim-v1").value_or("");
  const Record record = parse_record(stored).value_or(Record());
  EXPECT_EQ(record.gpus.at(0).memory, 20_GiB);
  EXPECT_EQ(record.command, "python train.py");
  // Later releases add lines, which changes the checksum.
  for (const std::string_view line : text::words(std::string_view(stored).substr(stored.find('\n')), "\n"))
    EXPECT_TRUE(text::contains(to_text(record), '\n' + std::string(line) + '\n')) << line;
  for (std::size_t size = 0; size <= stored.find("\n\n"); ++size)
    EXPECT_FALSE(parse_record(stored.substr(0, size)));
  EXPECT_FALSE(parse_record(stored.substr(0, stored.size() - 1)).value_or(record).process);
}

TEST(RecordText, AnUnknownVersionHoldsItsGpusWholeAndKeepsItsParent) {
  std::string stored = to_text({.gpus = {{"GPU-a", 1_GiB}}, .parent = "outer"});
  stored.replace(stored.find(" 1 "), 3, " 2 ");
  const Record record = parse_record(stored).value_or(Record());
  EXPECT_FALSE(record.gpus.at(0).memory);
  EXPECT_EQ(record.parent, "outer");
}

TEST(RecordText, ACommandsOptionsAreNotShownToOthers) {
  EXPECT_EQ(command_label({"/usr/bin/python", "src/train.py", "--token", "x"}), "python train.py");
  EXPECT_EQ(command_label({"env", "TOKEN=x", "python"}), "env");
  EXPECT_EQ(command_label({"./serve", "hf_aBcD.eFgH"}), "serve");
}

}  // namespace
}  // namespace gpudibs::claims
