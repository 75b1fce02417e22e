#include "packages/distribution.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <tuple>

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

/// One line of a RECORD, whose path is relative to `site-packages`.
struct Row {
  std::string_view path, size, hash;

  explicit Row(std::string_view line) : path(line), size(take_last(path, ',')), hash(take_last(path, ',')) {
    if (path.size() > 1 && path.starts_with('"')) path = path.substr(1, path.size() - 2);
  }

  [[nodiscard]] RecordedFile in(const std::string& folder) const {
    std::string whole = folder + '/' + std::string(path);
    if (path.starts_with('.') || path.starts_with('/'))
      whole = (std::filesystem::path(folder) / path).lexically_normal().string();
    return {std::move(whole), std::string(hash), text::to_integer<std::uint64_t>(size)};
  }
};

/// Notes the module and the package that an installed file belongs to.
void add_names(Distribution& distribution, std::string_view path) {
  const std::string_view top = path.substr(0, path.find_first_of("/."));
  const std::string_view rest = path.substr(top.size());
  const bool is_library = is_shared_library(path) && (rest.starts_with('/') || !text::contains(rest, "/"));
  if (top.empty() || top.starts_with("__") || (!is_library && !path.ends_with(".py"))) return;
  if (distribution.project && (top.ends_with("_finder") || text::contains(top, "editable")))
    return;  // an import hook
  if (!distribution.tops.contains(top)) distribution.tops.emplace(top);
  // A top-level folder with a shared library is a module too, since a namespace package has no __init__.py.
  if ((is_library || rest == "/__init__.py" || rest == ".py") &&
      std::ranges::count(distribution.modules, top) == 0)
    distribution.modules.emplace_back(top);
  std::string& first = distribution.first_package;
  if (!path.ends_with("/__init__.py") ||
      (!first.empty() && std::ranges::count(path, '/') > std::ranges::count(first, '.')))
    return;
  first = platform::parent_of(path);
  std::ranges::replace(first, '/', '.');
}

/// The folder that an editable install leads to, given the text of its direct_url.json.
std::optional<std::string> project_in(const std::string& origin) {
  const nlohmann::json document = nlohmann::json::parse(origin, nullptr, false);
  const nlohmann::json::json_pointer editable("/dir_info/editable");
  if (!document.contains(editable) || document[editable] != true) return std::nullopt;
  const std::string url = document.contains("url") && document["url"].is_string() ? document["url"] : "";
  std::string_view rest = text::line_after(url, "file://");
  std::string folder(text::take_until(rest, '%'));
  while (rest.size() >= 2) {
    folder += static_cast<char>(text::to_integer(rest.substr(0, 2), 16).value_or('?'));
    rest.remove_prefix(2);
    folder += text::take_until(rest, '%');
  }
  return folder;
}

Distribution read_distribution(const std::string& info, const std::string& folder, const MarkerValues& values,
                               std::vector<std::string>& warnings) {
  std::string_view stem =
      platform::base_name(info);  // NAME-VERSION.dist-info, or NAME[-VERSION[-PYTHON]].egg-info
  take_last(stem, '.');
  Distribution distribution{.name = normalise(text::take_until(stem, '-')),
                            .version = text::printable(text::take_until(stem, '-')),
                            .folder = folder,
                            .info = info};
  const auto read = [&](const char* file) { return read_metadata(distribution, file); };
  if (distribution.version.empty())
    distribution.version = text::printable(text::trim(text::line_after(read("PKG-INFO"), "\nVersion:")));
  distribution.installer = text::trim(read("INSTALLER"));
  distribution.project = project_in(read("direct_url.json"));
  distribution.requirements = parse_requirements(read("METADATA"), values);
  const std::string record = read("RECORD");
  const auto is_damaged = [](std::string_view line) {
    return text::contains(line, {"\0", 1}) || std::ranges::count(line, ',') < 2;
  };
  if (std::ranges::any_of(text::words(record, "\r\n"), is_damaged))
    warnings.push_back(text::printable(info) + "/RECORD is damaged, so some of its files are not known");
  add_record(distribution, record, folder);
  if (!distribution.modules.empty() || (!record.empty() && !distribution.project)) return distribution;
  const std::string listed = read("top_level.txt");
  for (const std::string_view top : text::words(listed)) add_names(distribution, text::format("{}.py", top));
  return distribution;
}

/// The `.dist-info` or `.egg-info` that a JSON file of `conda-meta` lists, relative to the environment.
std::string info_in_conda_record(std::string_view record) {
  for (const std::string_view ending : {".dist-info", ".egg-info"}) {
    for (std::size_t at = 0; (at = record.find(ending, at)) != std::string_view::npos; ++at) {
      const std::size_t start = record.rfind('"', at) + 1;
      const std::string_view path = record.substr(start, at + ending.size() - start);
      if (platform::parent_of(path).ends_with("/site-packages")) return std::string(path);
    }
  }
  return "";
}

}  // namespace

std::string import_name_of(const Distribution& distribution) {
  const auto merit = [&](const std::string& module) {
    const std::string name = normalise(module);
    return std::tuple(name == distribution.name, distribution.name.starts_with(name),
                      !module.starts_with('_') && !module.starts_with("test") && module != "examples");
  };
  const auto best = std::ranges::max_element(distribution.modules, {}, merit);
  const bool is_namespace =
      best == distribution.modules.end() || distribution.first_package.starts_with(*best + '.');
  return is_namespace ? distribution.first_package : *best;
}

std::string read_metadata(const Distribution& distribution, const char* file) {
  return platform::read_file(distribution.info + '/' + file, largest_record).value_or("");
}

std::vector<RecordedFile> code_files_of(const Distribution& distribution) {
  const std::string record = read_metadata(distribution, "RECORD");
  std::vector<RecordedFile> files;
  for (const std::string_view line : text::words(record, "\r\n")) {
    const Row row(line);
    if (row.path.ends_with(".py") || is_shared_library(row.path))
      files.push_back(row.in(distribution.folder));
  }
  return files;
}

std::vector<std::string> paths_in_import_hook(const Distribution& distribution) {
  std::vector<std::string> paths;
  if (!distribution.project || distribution.project->empty()) return paths;
  for (const RecordedFile& hook : code_files_of(distribution)) {
    const std::string source = hook.path.ends_with(".py") ? platform::read_file(hook.path).value_or("") : "";
    for (const std::string_view quoted : text::words(source, "'\"")) {
      if (!quoted.starts_with(*distribution.project + '/')) continue;
      const std::string path(quoted);
      paths.push_back(platform::exists(path) ? path : path + ".py");
    }
  }
  return paths;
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

void add_record(Distribution& distribution, std::string_view record, const std::string& folder) {
  for (const std::string_view line : text::words(record, "\r\n")) {
    const Row row(line);
    if (row.path.starts_with("../") && text::contains(row.path, "/bin/"))
      continue;  // scripts are not the package's code
    add_names(distribution, row.path);
    if (!is_surely_not_binary(row.path) && !text::contains(row.path, ".dist-info/"))
      distribution.binaries.push_back(row.in(folder));
  }
}

void add_conda_record(Distribution& distribution, std::string_view record, const std::string& prefix) {
  const auto add_file = [&](const json::Scalar& value) {
    if (value.is_string() && is_shared_library(value.get_ref<const std::string&>()))
      distribution.binaries.push_back({prefix + '/' + value.get<std::string>()});
    return value.is_string();
  };
  struct Entry {
    json::Scalar path, type, size;
  };
  std::vector<Entry> entries;
  const auto into = [](json::Scalar& place) {
    return json::ignorable({"a value", [&place](const json::Scalar& value) {
                              place = value;
                              return true;
                            }});
  };
  const auto add_entry = [&] {
    Entry& entry = entries.emplace_back();
    return json::object(
        {{"_path", into(entry.path)}, {"path_type", into(entry.type)}, {"size_in_bytes", into(entry.size)}});
  };
  json::read(record,
             json::object({{"files", json::list([&] { return json::Schema{"a path", add_file}; })},
                           {"paths_data", json::object({{"paths", json::list(add_entry)}})}}),
             "conda");
  std::map<std::string, std::uint64_t> sizes;
  for (const auto& [path, type, size] : entries) {
    if (path.is_string() && type == "hardlink" && size.is_number_unsigned())
      sizes[prefix + '/' + path.get<std::string>()] = size;
  }
  for (RecordedFile& file : distribution.binaries) {
    if (sizes.contains(file.path)) file.size = sizes[file.path];
  }
}

std::vector<Distribution> read_distributions(const std::string& folder, const MarkerValues& values,
                                             std::vector<std::string>& warnings) {
  std::vector<Distribution> found;
  const std::string real = platform::resolved_path(folder);
  for (const std::string& info : platform::entries_of(real)) {
    if (info.ends_with(".dist-info") || info.ends_with(".egg-info"))
      found.push_back(read_distribution(info, real, values, warnings));
  }
  std::erase_if(found, [](const Distribution& one) { return !is_valid_name(one.name); });
  return found;
}

std::vector<Distribution> read_conda_packages(const std::string& prefix, std::vector<std::string>& warnings) {
  std::vector<Distribution> found;
  const std::string real = platform::resolved_path(prefix);
  for (const std::string& path : platform::entries_of(real + "/conda-meta")) {
    if (!path.ends_with(".json")) continue;
    const std::string record = platform::read_file(path, largest_record).value_or("");
    const std::string info = info_in_conda_record(record);
    const bool has_libraries = text::contains(record, ".so");
    if (!has_libraries && info.empty()) continue;
    std::string_view name = platform::base_name(path);  // NAME-VERSION-BUILD.json
    take_last(name, '-');
    const std::string version = text::printable(take_last(name, '-'));
    if (!is_valid_name(normalise(name))) continue;
    Distribution& package = found.emplace_back(Distribution{normalise(name), version, "conda"});
    if (!info.empty()) package.info = text::format("{}/{}", real, info);
    try {
      if (has_libraries) add_conda_record(package, record, real);
    } catch (const InputError& error) {
      warnings.push_back(text::format("{} is damaged: {}", text::printable(path), error.cause()));
    }
  }
  return found;
}

}  // namespace gpudibs::packages
