#include "packages/environment.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "platform/file.hpp"
#include "platform/path.hpp"

namespace gpudibs::packages {

PythonEnvironment::PythonEnvironment(platform::Python python) : python_(std::move(python)) {
  for (const std::string& folder : python_.folders)
    std::ranges::move(read_distributions(folder, warnings_), std::back_inserter(distributions_));
  std::ranges::move(read_conda_packages(python_.prefix, warnings_), std::back_inserter(distributions_));
  for (const Distribution& distribution : distributions_) {
    for (const RecordedFile& file : distribution.binaries) {
      if (is_shared_library(file.path))
        libraries_.emplace(platform::base_name(file.path), Listing{&distribution, &file});
    }
  }
}

std::string PythonEnvironment::python_tag() const {
  std::string tag = python_.version;
  std::erase(tag, '.');
  return tag;
}

const Distribution* PythonEnvironment::find(std::string_view name) const {
  const auto found = std::ranges::find(distributions_, name, &Distribution::name);
  return found == distributions_.end() ? nullptr : &*found;
}

std::vector<Listing> PythonEnvironment::libraries_named(std::string_view name) const {
  std::vector<Listing> found;
  for (auto [at, end] = libraries_.equal_range(name); at != end; ++at) found.push_back(at->second);
  return found;
}

std::vector<Listing> PythonEnvironment::listings_of(const std::string& path) const {
  std::vector<Listing> found;
  for (const std::string& name : {platform::in_real_folder(path), platform::real_path(path).value_or("")}) {
    if (!found.empty()) break;
    found = libraries_named(platform::base_name(name));
    std::erase_if(found, [&](const Listing& one) { return one.file->path != name; });
  }
  const std::uint64_t size = platform::file_info(path).value_or(platform::FileInfo()).size;
  std::ranges::stable_sort(found, {}, [&](const Listing& one) { return one.file->size != size; });
  return found;
}

const Distribution* PythonEnvironment::owner_of(const std::string& path) const {
  const std::vector<Listing> found = listings_of(path);
  return found.empty() ? nullptr : found.front().distribution;
}

Distributions PythonEnvironment::with_requirements(Distributions roots, bool extras) const {
  std::erase(roots, nullptr);
  for (std::size_t at = 0; at < roots.size(); ++at) {
    for (const Requirement& requirement : roots[at]->requirements) {
      const Distribution* required = extras || !requirement.extra ? find(requirement.name) : nullptr;
      if (required != nullptr && std::ranges::count(roots, required) == 0) roots.push_back(required);
    }
  }
  return roots;
}

std::optional<std::string> PythonEnvironment::folder_of(std::string_view module) const {
  for (const std::string& folder : python_.folders) {
    const std::string path = text::format("{}/{}", folder, module);
    if (platform::exists(path + "/__init__.py")) return platform::in_real_folder(path);
  }
  return std::nullopt;
}

std::string PythonEnvironment::read(std::string_view module, const char* file) const {
  const std::optional<std::string> folder = folder_of(module);
  return folder ? platform::read_file(*folder + '/' + file).value_or("") : "";
}

std::string PythonEnvironment::show(const std::string& path) const {
  const std::string whole = platform::in_real_folder(path);
  for (const std::string& folder : python_.folders) {
    const std::string start = platform::resolved_path(folder) + '/';
    if (whole.starts_with(start)) return text::printable(whole.substr(start.size()));
  }
  return text::printable(whole);
}

std::string PythonEnvironment::pip(std::string_view action, const std::vector<std::string>& words) const {
  std::string command = "pip";
  if (find("pip") == nullptr && std::ranges::count(distributions_, "uv", &Distribution::installer) > 0) {
    command = python_.named ? "VIRTUAL_ENV=" + text::shell_quote(python_.prefix) + " uv pip" : "uv pip";
  } else if (python_.named && python_.interpreter) {
    command = text::shell_quote(*python_.interpreter) + " -m pip";
  }
  command += ' ' + std::string(action);
  for (const std::string& word : words) command += ' ' + text::shell_quote(word);
  return text::printable(command);
}

std::optional<Pin> find_pin(const Distributions& askers, std::string_view name) {
  std::optional<Pin> best;
  const auto weight = [](const Requirement& one) {
    return std::pair(one.is_exact(), !one.specifier.empty());
  };
  for (const Distribution* asker : askers) {
    for (const Requirement& requirement : asker->requirements) {
      if (requirement.name == name && (!best || weight(requirement) > weight(*best->requirement)))
        best = Pin{asker, &requirement};
    }
  }
  return best;
}

}  // namespace gpudibs::packages
