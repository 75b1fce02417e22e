#include "packages/distribution.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/errors.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "json/reader.hpp"
#include "platform/file.hpp"
#include "platform/path.hpp"

namespace gpudibs::packages {
namespace {

constexpr std::size_t largest_record = 64_MiB;

/// Cuts `text` at its last `separator`, and returns what followed the separator.
std::string_view take_last(std::string_view& text, char separator) {
  const std::size_t at = text.rfind(separator);
  const std::string_view last = at == std::string_view::npos ? "" : text.substr(at + 1);
  text = text.substr(0, at);
  return last;
}

/// Parses a requirement of the form `name[extras] (specifier); marker`.
Requirement parse_requirement(std::string_view line) {
  std::string wanted = text::printable(text::take_until(line, ';'));
  std::erase_if(wanted, [](char c) { return c == ' ' || c == '(' || c == ')'; });
  const std::size_t relation =
      text::contains(wanted, "@") ? std::string::npos : wanted.find_first_of("=!<>~");
  return {normalise(wanted.substr(0, wanted.find_first_of("[=!<>~@"))),
          wanted.substr(std::min(relation, wanted.size())), text::contains(line, "extra")};
}

Distribution read_distribution(const std::string& info, const std::string& folder,
                               std::vector<std::string>& warnings) {
  const auto read = [&](const char* name) {
    return platform::read_file(info + '/' + name, largest_record).value_or("");
  };
  std::string_view stem = platform::base_name(info);
  take_last(stem, '.');
  std::string origin = read("direct_url.json");
  std::erase(origin, ' ');
  Distribution distribution{.name = normalise(text::take_until(stem, '-')),
                            .version = text::printable(stem),
                            .installer = std::string(text::trim(read("INSTALLER"))),
                            .editable = text::contains(origin, "\"editable\":true"),
                            .requirements = parse_requirements(read("METADATA")),
                            .folder = folder};
  const std::string record = read("RECORD");
  const auto is_damaged = [](std::string_view line) {
    return text::contains(line, {"\0", 1}) || std::ranges::count(line, ',') < 2;
  };
  if (std::ranges::any_of(text::words(record, "\r\n"), is_damaged))
    warnings.push_back(text::printable(info) + "/RECORD is damaged, so some of its files are not known");
  add_record(distribution, record, folder);
  return distribution;
}

}  // namespace

std::string normalise(std::string_view name) {
  std::string plain = text::lower(text::printable(name));
  std::ranges::replace_if(plain, [](char c) { return c == '_' || c == '.'; }, '-');
  return plain;
}

bool is_gpu_build(const Distribution& distribution) {
  return text::contains_any(distribution.name, {"-gpu", "-cuda", "-cu1"});
}

bool is_shared_library(std::string_view path) {
  return path.substr(0, path.find_last_not_of("0123456789.") + 1).ends_with(".so");
}

bool is_surely_not_binary(std::string_view name) {
  constexpr std::array<std::string_view, 12> endings{".py",  ".pyc", ".pyi", ".h",    ".hpp", ".cuh",
                                                     ".cpp", ".cu",  ".txt", ".json", ".md",  ".debug"};
  return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

std::vector<Requirement> parse_requirements(std::string_view metadata) {
  std::vector<Requirement> requirements;
  while (!metadata.empty()) {
    std::string_view line = text::take_until(metadata, '\n');
    if (line.empty() || line == "\r") break;  // a blank line ends the headers
    if (text::take_until(line, ':') == "Requires-Dist")
      requirements.push_back(parse_requirement(text::trim(line)));
  }
  return requirements;
}

void add_record(Distribution& distribution, std::string_view record, const std::string& folder) {
  std::vector<std::string>& modules = distribution.modules;
  for (std::string_view path : text::words(record, "\r\n")) {
    const std::string_view size = take_last(path, ',');
    const std::string_view hash = take_last(path, ',');
    if (path.size() > 1 && path.starts_with('"')) path = path.substr(1, path.size() - 2);
    if (path.starts_with("../") && text::contains(path, "/bin/"))
      continue;  // scripts are not the package's code
    const std::string_view top = path.substr(0, path.find_first_of("/."));
    const std::string_view rest = path.substr(top.size());
    // A top-level folder with a shared library is a module too, since a namespace package has no __init__.py.
    const bool is_module = rest == "/__init__.py" ||
                           (is_shared_library(path) && (rest.starts_with('/') || !text::contains(rest, "/")));
    if (is_module && !top.empty() && (modules.empty() || modules.back() != top))
      modules.push_back(text::printable(top));
    if (is_surely_not_binary(path) || text::contains(path, ".dist-info/")) continue;
    std::string whole = folder + '/' + std::string(path);
    if (path.starts_with('.') || path.starts_with('/'))
      whole = (std::filesystem::path(folder) / path).lexically_normal().string();
    distribution.binaries.push_back(
        {std::move(whole), std::string(hash), text::to_integer<std::uint64_t>(size)});
  }
}

void add_conda_record(Distribution& distribution, std::string_view record, const std::string& prefix) {
  const auto add_file = [&](const json::Scalar& value) {
    if (value.is_string() && is_shared_library(value.get_ref<const std::string&>()))
      distribution.binaries.push_back({prefix + '/' + value.get<std::string>()});
    return value.is_string();
  };
  json::read(record, json::object({{"files", json::list([&] { return json::Schema{"a path", add_file}; })}}),
             "conda");
}

std::vector<Distribution> read_distributions(const std::string& folder, std::vector<std::string>& warnings) {
  std::vector<Distribution> found;
  const std::string real = platform::resolved_path(folder);
  for (const std::string& info : platform::entries_of(real)) {
    if (info.ends_with(".dist-info")) found.push_back(read_distribution(info, real, warnings));
  }
  return found;
}

std::vector<Distribution> read_conda_packages(const std::string& prefix, std::vector<std::string>& warnings) {
  std::vector<Distribution> found;
  const std::string real = platform::resolved_path(prefix);
  for (const std::string& path : platform::entries_of(real + "/conda-meta")) {
    if (!path.ends_with(".json")) continue;
    const std::string record = platform::read_file(path, largest_record).value_or("");
    if (!text::contains(record, ".so")) continue;
    std::string_view name = platform::base_name(path);  // NAME-VERSION-BUILD.json
    take_last(name, '-');
    const std::string version = text::printable(take_last(name, '-'));
    Distribution& package = found.emplace_back(Distribution{normalise(name), version, "conda"});
    try {
      add_conda_record(package, record, real);
    } catch (const InputError& error) {
      warnings.push_back(text::format("{} is damaged: {}", text::printable(path), error.cause()));
    }
  }
  return found;
}

}  // namespace gpudibs::packages
