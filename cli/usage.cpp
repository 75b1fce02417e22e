#include "gpudibs/usage.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "commands.hpp"
#include "gpudibs/json.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::array usage_options{
    Option{"since", "T", "only the last 7d or 12h, or from a day such as 2026-01-31 (UTC)"}, json_option};

Time parse_since(std::string_view word) {
  using namespace std::chrono;
  const std::vector<std::string_view> parts = text::split(word, '-');
  if (parts.size() != 3) {
    const Time now = system_clock::now();
    return now -
           duration_cast<Time::duration>(std::min<Seconds>(parse_duration(word), now.time_since_epoch()));
  }
  const auto number = [&](std::size_t at) { return text::to_integer<std::uint8_t>(parts[at]).value_or(0); };
  const int in_year = text::to_integer(parts[0]).value_or(0);
  const year_month_day date{year(in_year), month(number(1)), day(number(2))};
  if (in_year < 1970 || in_year > 2200 || !date.ok())
    throw InputError(text::quote(word) + " is not a day", "Write 2026-01-31");
  return sys_days(date);
}

std::string usage_table(const Usage& report) {
  const auto hours = [](Seconds time) { return text::format("{:.2f}", time / std::chrono::hours(1)); };
  const auto wait = [](Seconds time) {
    return format_duration(std::chrono::round<std::chrono::seconds>(time));
  };
  text::Rows rows{{"USER", "GPU HOURS", "IDLE", "CLAIMS", "MEAN WAIT", "LONGEST"}};
  for (const UserUsage& user : report.users) {
    rows.push_back({text::shorten(user.user, 14), hours(user.gpu_time), hours(user.idle_gpu_time),
                    std::to_string(user.claims), wait(user.waited / user.claims), wait(user.longest_wait)});
  }
  std::string table = grid(rows, std::string::npos);
  if (!is_terminal(Stream::out)) return table;

  const std::vector<std::string_view> lines = text::split(table, '\n');
  std::size_t width = 0;
  for (std::size_t row = 1; row < lines.size(); ++row) width = std::max(width, text::width(lines[row]) + 2);
  std::string with_bars(lines.front());
  const Seconds most = std::max(report.users.front().gpu_time, Seconds(0.001));
  for (std::size_t row = 1; row < lines.size(); ++row)
    with_bars +=
        '\n' + left(lines[row], width + 4) + bar(report.users[row - 1].gpu_time / most, 12, Style::green);
  return with_bars;
}

int run_usage(const Invocation& invocation) {
  const Usage report = usage(invocation.parsed("since", parse_since), invocation.options());
  warn(report.warnings);
  if (invocation.has("json")) {
    print(to_json(report));
  } else {
    print(report.users.empty() ? "No claim is recorded for that time." : usage_table(report));
  }
  return exit_yes;
}

}  // namespace

constexpr Subcommand usage_command{.name = "usage",
                                   .synopsis = "[--since T] [--json]",
                                   .summary = "sum each user's GPU time and waits, from the site's log",
                                   .options = usage_options,
                                   .run = run_usage};

}  // namespace gpudibs::cli
