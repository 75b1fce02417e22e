#include "loader/imports.hpp"

#include <algorithm>
#include <vector>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "platform/file.hpp"
#include "platform/path.hpp"

namespace gpudibs::loader {
namespace {

/// The length of the Python string literal at the start of `source`, including its quotes.
std::size_t length_of_string(std::string_view source) {
  const std::string triple(3, source.front());
  const std::string quote = source.starts_with(triple) ? triple : triple.substr(0, 1);
  std::size_t at = quote.size();
  while (at < source.size() && !source.substr(at).starts_with(quote)) at += source[at] == '\\' ? 2U : 1U;
  return at + quote.size();
}

/// Python source with its comments and strings removed, and with lines inside brackets joined.
std::string plain_code(std::string_view source) {
  std::string code;
  int depth = 0;
  while (!source.empty()) {
    const char first = source.front();
    std::size_t length = 1;
    if (first == '#') {
      length = source.find('\n');
    } else if (first == '"' || first == '\'') {
      length = length_of_string(source);
    } else {
      if (text::contains("([{", {&first, 1})) ++depth;
      if (text::contains(")]}", {&first, 1})) --depth;
      code += first == '\n' && depth > 0 ? ' ' : first;
    }
    source.remove_prefix(std::min(length, source.size()));
  }
  return code;
}

/// The paths of the package's own modules that an import statement names, with their parent packages. `here`
/// is the folder of the file that has the statement.
std::vector<std::string> modules_in(std::string_view statement, const std::string& here,
                                    const std::string& package) {
  const std::vector<std::string_view> words = text::words(statement, " \t,()");
  if (words.size() < 2 || (words[0] != "from" && words[0] != "import")) return {};
  const std::size_t dots = std::min(words[1].find_first_not_of('.'), words[1].size());
  if (dots == 0 && words[1].substr(0, words[1].find('.')) != platform::base_name(package)) return {};
  std::string path = dots == 0 ? platform::parent_of(package) : here;
  for (std::size_t up = 1; up < dots; ++up) path = platform::parent_of(path);
  std::vector<std::string> modules;
  for (const std::string_view part : text::words(words[1], "."))
    modules.push_back(path += '/' + std::string(part));
  for (std::size_t at = 3; words[0] == "from" && at < words.size(); ++at) {
    if (words[at] != "as" && words[at - 1] != "as") modules.push_back(text::format("{}/{}", path, words[at]));
  }
  return modules;
}

}  // namespace

Imports imports_in(std::string_view source, const std::string& here, const std::string& package) {
  Imports imports;
  const std::string code = plain_code(source);
  bool in_try = false;
  for (const std::string_view line : text::words(code, "\r\n")) {
    if (text::trim(line).empty()) continue;
    const bool is_indented = line.front() == ' ' || line.front() == '\t';
    for (const std::string& module : modules_in(line, here, package)) {
      if (in_try) imports.guarded.insert(module);
      if (!is_indented && module.starts_with(package)) imports.always.insert(module);
    }
    in_try = text::trim(line) == "try:";
  }
  return imports;
}

Imports imports_of(const std::string& folder) {
  Imports imports{{folder}};
  for (std::vector<std::string> unread{folder}; !unread.empty();) {
    const std::string file = unread.back() + (platform::is_directory(unread.back()) ? "/__init__.py" : ".py");
    unread.pop_back();
    Imports more = imports_in(platform::read_file(file).value_or(""), platform::parent_of(file), folder);
    imports.guarded.merge(more.guarded);
    for (const std::string& module : more.always) {
      if (imports.always.insert(module).second) unread.push_back(module);
    }
  }
  return imports;
}

}  // namespace gpudibs::loader
