#include "base/version.hpp"

#include <algorithm>

#include "base/strings.hpp"

namespace gpudibs {
namespace {

/// Larger numbers in a version are read as this one, so that arithmetic on them can't overflow.
constexpr int largest_number = 100'000'000;

bool meets(std::vector<int> have, std::string_view clause) {
  const std::size_t start = std::min(clause.find_first_not_of("=!<>~"), clause.size());
  const std::string_view relation = clause.substr(0, start);
  std::vector<int> bound = version_numbers(text::trim(clause.substr(start)));
  if (have.empty() || bound.empty()) return true;
  const std::size_t given = bound.size();
  const std::size_t size = std::max(have.size(), given);
  have.resize(size);
  bound.resize(size);
  const auto agree = static_cast<std::size_t>(std::ranges::mismatch(have, bound).in1 - have.begin());
  const bool equal = agree >= (clause.ends_with('*') ? given : size);
  if (relation.starts_with("==")) return equal;
  if (relation == "!=") return !equal;
  if (relation == "~=") return have >= bound && agree + 1 >= given;
  if (relation == ">=") return have >= bound;
  if (relation == "<=") return have <= bound;
  if (relation == ">") return have > bound;
  return relation != "<" || have < bound;
}

bool meets_all(const std::vector<int>& have, std::string_view specifier) {
  return std::ranges::all_of(text::words(specifier, ","),
                             [&](std::string_view clause) { return meets(have, text::trim(clause)); });
}

/// Whether some version meets `specifier`, and meets `other` or not as `wanted` says. An answer can change
/// only at a bound, so it is enough to try the bounds, the versions just beyond them, and the two extremes.
bool has_version(std::string_view specifier, std::string_view other, bool wanted) {
  std::vector<std::vector<int>> samples{{0}, {largest_number + 1}};
  for (const std::string_view clauses : {specifier, other}) {
    for (const std::string_view word : text::words(clauses, ",=!<>~ ")) {
      std::vector<int> bound = version_numbers(word);
      if (bound.empty()) continue;
      samples.insert(samples.end(), 2, bound);
      ++samples.back().back();  // the first version after `1.2.*`
      bound.insert(bound.end(), {0, 0, 0, 1});
      samples.push_back(std::move(bound));
    }
  }
  return std::ranges::any_of(samples, [&](const std::vector<int>& one) {
    return meets_all(one, specifier) && meets_all(one, other) == wanted;
  });
}

}  // namespace

std::vector<int> version_numbers(std::string_view version) {
  std::vector<int> numbers;
  for (const std::string_view part :
       text::words(version.substr(0, version.find_first_not_of("0123456789.")), "."))
    numbers.push_back(std::min(text::to_integer(part).value_or(largest_number), largest_number));
  return numbers;
}

std::optional<int> major_version(std::string_view version) {
  const std::vector<int> numbers = version_numbers(version);
  return numbers.empty() ? std::nullopt : std::optional(numbers.front());
}

bool satisfies(std::string_view version, std::string_view specifier) {
  return meets_all(version_numbers(version), specifier);
}

bool overlap(std::string_view specifier, std::string_view other) {
  return has_version(specifier, other, true);
}

bool implies(std::string_view specifier, std::string_view other) {
  return !has_version(specifier, other, false);
}

}  // namespace gpudibs
