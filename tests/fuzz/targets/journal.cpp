#include "sweep/journal.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "target.hpp"

void gpudibs::fuzz(std::string_view input) {
  // No mutation would find the checksum, so it is also tried with the right one before it.
  const std::string signed_line = text::format("{:08x}{}", text::hash(input) >> 32U, input);
  for (const std::string_view line : {input, std::string_view(signed_line)}) {
    const std::optional<JournalEntry> entry = sweeps::parse_entry(line);
    if (!entry) continue;
    std::string written = sweeps::to_line(*entry);
    written.pop_back();
    require(sweeps::to_line(sweeps::parse_entry(written).value_or(JournalEntry())) == written + '\n');
  }
}
