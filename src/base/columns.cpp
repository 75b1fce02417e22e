#include "base/columns.hpp"

#include <algorithm>

#include "base/unicode.hpp"

namespace gpudibs::text {

std::vector<std::string> align(const Rows& rows) {
  std::vector<std::size_t> widths(rows.empty() ? 0 : rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width(row[i]));
  }
  std::vector<std::string> lines;
  for (const auto& row : rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i)
      line.append("  ").append(row[i]).append(widths[i] - width(row[i]), ' ');
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

}  // namespace gpudibs::text
