#include "gpudibs/usage.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "claims/usage/sum.hpp"
#include "platform/file.hpp"
#include "platform/path.hpp"
#include "platform/system.hpp"
#include "probe/site.hpp"

namespace gpudibs {
namespace {

/// Adds each entry of a usage log to `sum`. Returns the number of lines that could not be parsed.
std::size_t add_usage_file(const platform::File& file, claims::UsageSum& sum) {
  std::size_t skipped = 0;
  claims::UsageEntry entry;
  std::string buffer(1_MiB, '\0');
  for (std::uint64_t offset = 0;;) {
    std::string_view lines(buffer.data(), file.read_at(offset, buffer).count);
    const bool is_last = lines.size() < buffer.size();
    if (const std::size_t end = lines.rfind('\n'); !is_last && end != 0) lines = lines.substr(0, end);
    offset += lines.size();
    while (!lines.empty()) {
      const std::string_view line = text::take_until(lines, '\n');
      if (claims::parse_usage_line(line, entry)) {
        sum.add(entry);
      } else if (!text::trim(line).empty()) {
        ++skipped;
      }
    }
    if (is_last) return skipped;
  }
}

}  // namespace

Usage usage(std::optional<Time> since, const Options& options) {
  platform::require(platform::Ability::claims);
  const std::optional<std::string> folder = load_site(options).usage_log;
  if (!folder)
    throw InputError("this machine keeps no usage log",
                     "An administrator can set usage_log in /etc/gpudibs.json");
  std::error_code error;
  const std::vector<std::string> names = platform::list_directory(*folder, error);
  if (error)
    throw InputError(
        text::format("can't read the usage log {}: {}", text::printable(*folder), error.message()));

  Usage report{since};
  claims::UsageSum sum(since.value_or(Time()).time_since_epoch() / std::chrono::milliseconds(1));
  for (const std::string& name : names) {
    if (!name.ends_with(".usage")) continue;
    const auto file =
        platform::File::open(*folder + '/' + name, platform::File::Mode::read, platform::File::Links::refuse);
    if (file.info().type != std::filesystem::file_type::regular) {
      report.warnings.push_back(text::printable(name) + " can't be read, and is left out");
    } else if (const std::size_t skipped = add_usage_file(file, sum)) {
      report.warnings.push_back(text::format("{}: left out {}, torn or of a newer gpudibs",
                                             text::printable(name), text::count_of(skipped, "line")));
    }
  }
  report.users = sum.finish();
  return report;
}

}  // namespace gpudibs
