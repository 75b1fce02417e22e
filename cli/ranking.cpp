#include "ranking.hpp"

#include <algorithm>
#include <tuple>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace gpudibs::cli {

std::string sort_name(const std::string& sort) {
  return sort.substr(sort.starts_with('-') ? 1 : 0);
}

std::vector<std::size_t> ranking(const std::string& sort, std::size_t count,
                                 const std::function<std::string(std::size_t)>& cell) {
  const double sign = sort.starts_with('-') ? -1 : 1;
  std::vector<std::tuple<bool, bool, double, std::string, std::size_t>> keys;
  keys.reserve(count);
  for (std::size_t position = 0; position < count; ++position) {
    const std::string content = cell(position);
    const std::optional<double> number = text::to_number(content);
    keys.emplace_back(content.empty(), !number, sign * number.value_or(0), number ? "" : content, position);
  }
  std::ranges::sort(keys);
  std::vector<std::size_t> order;
  order.reserve(count);
  for (const auto& key : keys) order.push_back(std::get<std::size_t>(key));
  return order;
}

std::string short_cell(const std::string& cell) {
  constexpr std::size_t longest_number = 9;
  const std::optional<double> number =
      cell.size() > longest_number && text::contains(cell, ".") ? text::to_number(cell) : std::nullopt;
  if (number) return text::format("{:.6g}", *number);
  return cell.empty() ? "-" : text::shorten(text::printable(cell), 24);
}

}  // namespace gpudibs::cli
