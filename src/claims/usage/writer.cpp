#include "claims/usage/writer.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "claims/store/this_process.hpp"
#include "platform/environment.hpp"
#include "platform/process.hpp"
#include "platform/uptime.hpp"

namespace gpudibs::claims {
namespace {

std::int64_t in_milliseconds(Seconds time) {
  return std::chrono::round<std::chrono::milliseconds>(time).count();
}

/// Each user has a log file for each host and month, so nobody needs to write to another user's file.
std::string usage_file_name(Time start) {
  const std::chrono::year_month_day day(std::chrono::floor<std::chrono::days>(start));
  return text::format("{}-{:02}-{}-{}.usage", static_cast<int>(day.year()),
                      static_cast<unsigned>(day.month()), platform::host_name(), platform::effective_uid());
}

}  // namespace

UsageWriter::UsageWriter(const Record& claim) : since_(platform::uptime()) {
  using platform::File;
  const Time start = platform::to_time_of_day(since_);
  entry_ = {.start = in_milliseconds(start.time_since_epoch()),
            .waited = in_milliseconds(claim.waited),
            .hold = claim.kind == ClaimKind::hold,
            .user = user_name_of(claim.user)};
  for (const Share& share : claim.gpus)
    entry_.gpus.push_back({static_cast<std::uint32_t>(text::hash(share.gpu)), share.thousandths});

  const File folder = File::open(claim.usage_log, File::Mode::directory);
  const File appending = folder.open_entry(usage_file_name(start), File::Mode::append);
  const platform::FileInfo info = appending.info();
  const std::string line = to_usage_line(entry_);
  if (info.type != std::filesystem::file_type::regular || !info.owned || appending.write(line)) return;
  static_cast<void>(appending.set_permissions(std::filesystem::perms{0644}));
  offset_ = appending.position() - line.size();
  file_ = folder.open_entry(usage_file_name(start), File::Mode::read_write);
}

void UsageWriter::update(bool idle) {
  const std::int64_t length = in_milliseconds(platform::uptime() - since_);
  if (idle) entry_.idle += length - entry_.length;
  entry_.length = length;
  const std::string line = to_usage_line(entry_);
  // If the log was emptied or edited, our offset may now be in another claim's line, so check it first.
  std::string there(line.size(), '\0');
  there.resize(file_.read_at(offset_, there).count);
  UsageEntry found;
  if (there.starts_with('\n') && parse_usage_line(std::string_view(there).substr(1), found) &&
      found.start == entry_.start)
    file_.try_write_at(offset_, line);
}

}  // namespace gpudibs::claims
