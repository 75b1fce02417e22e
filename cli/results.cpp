#include <algorithm>
#include <array>

#include "base/csv.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "commands.hpp"
#include "platform/encoding.hpp"
#include "platform/file.hpp"
#include "platform/input.hpp"
#include "platform/path.hpp"
#include "ranking.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

using Cells = std::vector<std::vector<std::string>>;

constexpr std::array results_options{sort_option};

std::string newest_sweep() {
  std::vector<std::pair<Time, std::string>> found;
  for (const std::string& folder : platform::entries_of(".")) {
    const std::optional<platform::FileInfo> journal = platform::file_info(folder + "/journal");
    if (journal && platform::exists(folder + "/results.csv")) found.emplace_back(journal->modified, folder);
  }
  if (found.empty()) throw InputError("no sweep here has results yet", "Name its folder");
  const std::string newest = std::ranges::max(found).second;
  if (found.size() > 1) say("the newest sweep here is " + text::printable(newest));
  return newest;
}

/// Up to the column of states, which follows the parameters and results.
Cells read_table(const std::string& path, const Options& options) {
  const std::string content =
      platform::decode_text(platform::read_input(path, 1_GiB, "a sweep's results", options));
  Cells table;
  std::size_t width = 0;
  for (std::string_view rest = content; !rest.empty();) {
    std::vector<std::string>& row = table.emplace_back();
    for (csv::Cell& cell : csv::take_row(rest, ',')) row.push_back(std::move(cell.text));
    if (table.size() == 1)
      width = static_cast<std::size_t>(std::ranges::find(row, "state") - row.begin()) + 1;
    if (table.size() == 1 && width > row.size()) break;
    row.resize(width);
  }
  if (table.size() < 2)
    throw InputError(text::printable(path) + " is not as the sweep wrote it",
                     "Run the sweep again to rewrite it");
  return table;
}

int run_results(const Invocation& invocation) {
  if (invocation.operands.size() > 1) throw InputError("results takes one folder");
  const std::string folder = invocation.operands.empty() ? newest_sweep() : invocation.operands.front();
  const Cells table = read_table(folder + "/results.csv", invocation.options());
  const auto modified = [&](const char* name) {
    return platform::file_info(folder + name).value_or(platform::FileInfo()).modified;
  };
  if (modified("/journal") > modified("/results.csv"))
    warn({"jobs have ended or started since this table was written. If the sweep has stopped, run it again"});
  const std::vector<std::string>& header = table.front();
  const std::string sort = invocation.value("sort").value_or(header.front());
  const auto column = static_cast<std::size_t>(std::ranges::find(header, sort_name(sort)) - header.begin());
  if (column == header.size())
    throw InputError("there is no result " + text::quote(sort_name(sort)),
                     "Choose from " + text::printable(text::join(header, ", ")));

  Cells rows;
  const auto add = [&](const std::vector<std::string>& cells) {
    std::vector<std::string>& row = rows.emplace_back();
    for (std::size_t at = 0; at < cells.size(); ++at)
      row.push_back(header[at] == "command" ? text::printable(cells[at]) : short_cell(cells[at]));
  };
  add(header);
  for (const std::size_t job :
       ranking(sort, table.size() - 1, [&](std::size_t at) { return table[at + 1][column]; }))
    add(table[job + 1]);
  print(grid(rows, std::string::npos));
  return exit_yes;
}

}  // namespace

constexpr Command results_command{.name = "results",
                                  .synopsis = "[FOLDER] [--sort NAME]",
                                  .summary = "show the parameters and results of a sweep, also while it runs",
                                  .description =
                                      "Shows a sweep's parameters and results. FOLDER defaults to the newest "
                                      "sweep here. Programs should read its results.csv.",
                                  .options = results_options,
                                  .takes = Takes::operands,
                                  .run = run_results};

}  // namespace gpudibs::cli
