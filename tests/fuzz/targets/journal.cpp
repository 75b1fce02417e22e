#include "launch/journal.hpp"

#include "target.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

void gpudibs::fuzz(std::string_view input) {
  // No mutation would find the checksum, so it is also tried with the right one before it.
  const std::string signed_line = text::format("{:08x}{}", text::hash(input) >> 32U, input);
  for (const std::string_view line : {input, std::string_view(signed_line)}) {
    const std::optional<launch::Entry> entry = launch::parse_entry(line);
    if (!entry) continue;
    std::string written = launch::to_line(*entry);
    written.pop_back();
    require(launch::parse_entry(written) == entry);
  }
}
