#include "json/read_result.hpp"

#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"

namespace gpudibs::json {
namespace {

using Tree = nlohmann::ordered_json;

constexpr int deepest_result = 16;

std::string with_special_numbers_quoted(std::string_view rest) {
  std::string content;
  bool in_string = false;
  while (!rest.empty()) {
    std::size_t length = in_string && rest.front() == '\\' ? 2 : 1;
    if (rest.front() == '"') in_string = !in_string;
    std::string piece(rest.substr(0, length));
    for (const std::string_view special : {"NaN", "Infinity", "-Infinity"}) {
      if (in_string || !rest.starts_with(special)) continue;
      piece = text::format("\"{}\"", special);
      length = special.size();
    }
    content += piece;
    rest.remove_prefix(std::min(length, rest.size()));
  }
  return content;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
void flatten(const Tree& object, const std::string& prefix, std::vector<ResultValue>& values) {
  for (const auto& [key, value] : object.items()) {
    const std::string name = prefix + text::printable(key);
    if (value.is_object()) {
      flatten(value, name + '.', values);
    } else {
      values.push_back(
          {name, value.is_string() ? value.get<std::string>() : value.dump(), !value.is_string()});
    }
  }
}

}  // namespace

std::vector<ResultValue> read_result(std::string_view content) {
  const auto limit_depth = [](int depth, Tree::parse_event_t /*event*/, Tree& /*value*/) {
    if (depth > deepest_result) throw InputError("it is nested too deeply");
    return true;
  };
  const Tree tree = Tree::parse(with_special_numbers_quoted(content), limit_depth, false, true);
  if (!tree.is_object()) throw InputError("it is not one JSON object");
  std::vector<ResultValue> values;
  flatten(tree, "", values);
  return values;
}

}  // namespace gpudibs::json
