#include "loader/link_map.hpp"

#include <algorithm>
#include <array>

#include "cuda/libraries.hpp"
#include "platform/path.hpp"

namespace gpudibs::loader {
namespace {

/// Whether a symbol belongs to NVIDIA's driver, as `cuInit` does. `cudaMalloc` belongs to the run time.
bool is_driver_symbol(std::string_view name) {
  constexpr std::array<std::string_view, 4> prefixes{"cu", "cuvid", "nvml", "NvEncode"};
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) {
    return name.size() > prefix.size() && name.starts_with(prefix) && name[prefix.size()] >= 'A' &&
           name[prefix.size()] <= 'Z';
  });
}

}  // namespace

bool is_driver_library(std::string_view name) {
  constexpr std::array<std::string_view, 4> names{"libcuda.so.1", "libnvidia-ml.so.1", "libnvcuvid.so.1",
                                                  "libnvidia-encode.so.1"};
  return std::ranges::count(names, name) > 0;
}

Failures LinkMap::start(const std::string& program) {
  // The kernel resolves links to a program, so the program's $ORIGIN is its real folder.
  const std::string real = platform::resolved_path(program);
  const ElfFile& header = files_.header(real);
  if (header.state != ElfFile::State::sound) return {};
  has_program_ = true;
  Indices roots{add({real}, real, {})};
  Failures ignored;  // glibc only warns of a missing preload
  for (const std::string& entry : paths_.preloads) {
    const std::optional<std::size_t> index = map(entry, 0, {}, ignored);
    if (!index) continue;
    libraries_[*index].place.found_by = FoundBy::preload_variable;
    roots.push_back(*index);
  }
  if (!header.interpreter.empty()) map(header.interpreter, 0, {}, ignored);
  Failures failures;
  map_dependencies(0, {}, failures);
  global_ = with_dependencies(roots);
  return failures.empty() ? link(0, global_) : failures;
}

Failures LinkMap::open(const std::string& name, Scope scope, const Fallback& fallback,
                       std::optional<std::size_t> caller) {
  const std::size_t first = libraries_.size();
  Failures failures;
  const std::optional<std::size_t> root = map(name, caller, fallback, failures);
  map_dependencies(first, fallback, failures);
  if (root && failures.empty()) {
    Indices visible = global_;
    visible.push_back(*root);
    visible = with_dependencies(visible);
    failures = link(first, visible);
    if (failures.empty() && scope == Scope::global) global_ = visible;
  }
  if (!failures.empty()) libraries_.resize(first);
  return failures;
}

std::optional<std::size_t> LinkMap::named(const std::string& name) const {
  for (std::size_t index = 0; index < libraries_.size(); ++index) {
    if (std::ranges::count(libraries_[index].names, name) > 0) return index;
  }
  return std::nullopt;
}

std::vector<Place> LinkMap::search(const std::string& name, std::optional<std::size_t> requester) const {
  const auto dynamic_of = [&](std::size_t index) -> const binary::Dynamic& {
    return files_.header(libraries_[index].place.path).dynamic;
  };
  const auto expand = [&](const std::optional<std::string>& list, std::size_t index) {
    return expand_path_list(list.value_or(""), platform::parent_of(libraries_[index].place.path));
  };
  if (requester && dynamic_of(*requester).runpath)
    return places_to_look(name, paths_, {}, expand(dynamic_of(*requester).runpath, *requester));

  Indices chain;
  for (std::optional<std::size_t> at = requester; at; at = libraries_[*at].loaded_by) chain.push_back(*at);
  if (has_program_) chain.push_back(0);
  std::vector<std::string> rpath;
  for (const std::size_t index : chain) {
    if (!dynamic_of(index).runpath)
      std::ranges::move(expand(dynamic_of(index).rpath, index), std::back_inserter(rpath));
  }
  return places_to_look(name, paths_, rpath, {});
}

std::size_t LinkMap::add(Place place, const std::string& name, std::optional<std::size_t> requester) {
  const ElfFile& header = files_.header(place.path);
  for (std::size_t index = 0; index < libraries_.size(); ++index) {
    if (files_.header(libraries_[index].place.path).identity != header.identity) continue;
    libraries_[index].names.push_back(name);
    return index;
  }
  if (machine_ == 0) machine_ = header.machine;
  libraries_.push_back({std::move(place), {name, header.dynamic.soname}, requester});
  return libraries_.size() - 1;
}

std::optional<std::size_t> LinkMap::map(const std::string& name, std::optional<std::size_t> requester,
                                        const Fallback& fallback, Failures& failures) {
  if (assume_driver_ && is_driver_library(name)) {
    needed_the_driver_ = true;
    return std::nullopt;
  }
  if (const std::optional<std::size_t> index = named(name)) return index;
  const Place asker = requester ? libraries_[*requester].place : Place();
  std::vector<Place> places = search(name, requester);
  const auto is_there = [&](const Place& place) {
    const ElfFile& header = files_.header(place.path);
    return header.state == ElfFile::State::invalid ||
           (header.state != ElfFile::State::missing && (machine_ == 0 || header.machine == machine_));
  };
  if (fallback && std::ranges::none_of(places, is_there))
    places = {{fallback(name).value_or(""), FoundBy::assumption}};
  const auto found = std::ranges::find_if(places, is_there);
  if (found == places.end()) {
    if (std::ranges::count(failures, name, &Failure::name) == 0)
      failures.push_back({Failure::Kind::missing_library, asker, name});
    return std::nullopt;
  }
  if (files_.header(found->path).state != ElfFile::State::invalid) return add(*found, name, requester);
  failures.push_back({Failure::Kind::invalid_library, asker, name, {*found}});
  return std::nullopt;
}

void LinkMap::map_dependencies(std::size_t first, const Fallback& fallback, Failures& failures) {
  for (std::size_t at = first; at < libraries_.size(); ++at) {
    for (const std::string& name : files_.header(libraries_[at].place.path).dynamic.needed) {
      if (const std::optional<std::size_t> index = map(name, at, fallback, failures))
        libraries_[at].dependencies.push_back(*index);
    }
  }
}

LinkMap::Indices LinkMap::with_dependencies(Indices roots) const {
  for (std::size_t at = 0; at < roots.size(); ++at) {
    for (const std::size_t dependency : libraries_[roots[at]].dependencies) {
      if (std::ranges::count(roots, dependency) == 0) roots.push_back(dependency);
    }
  }
  return roots;
}

Failures LinkMap::link(std::size_t first, const Indices& scope) const {
  for (std::size_t at = first; at < libraries_.size(); ++at) {
    if (std::optional<Failure> failure = check_versions(libraries_[at])) return {std::move(*failure)};
  }
  // Go backwards, since glibc relocates a library's dependencies before the library itself.
  for (std::size_t at = libraries_.size(); at-- > first;) {
    if (std::optional<Failure> failure = check_symbols(libraries_[at], scope)) return {std::move(*failure)};
  }
  return {};
}

std::optional<Failure> LinkMap::check_versions(const Library& library) const {
  const Symbols* own = files_.symbols(library.place.path);
  if (own == nullptr) return std::nullopt;
  for (const binary::SymbolVersion& needed : own->versions) {
    const std::optional<std::size_t> provider =
        needed.library.empty() || needed.weak ? std::nullopt : named(needed.library);
    const Symbols* theirs = provider ? files_.symbols(libraries_[*provider].place.path) : nullptr;
    if (!provider || theirs == nullptr) continue;
    const auto is_defined = [](const binary::SymbolVersion& one) { return one.library.empty(); };
    const auto is_it = [&](const binary::SymbolVersion& one) {
      return is_defined(one) && one.name == needed.name;
    };
    if (std::ranges::any_of(theirs->versions, is_defined) && std::ranges::none_of(theirs->versions, is_it))
      return Failure{
          Failure::Kind::missing_version, library.place, needed.name, {libraries_[*provider].place}};
  }
  return std::nullopt;
}

std::optional<Failure> LinkMap::check_symbols(const Library& library, const Indices& scope) const {
  const Symbols* own = files_.symbols(library.place.path);
  std::vector<const Symbols*> tables;
  for (const std::size_t index : scope) tables.push_back(files_.symbols(libraries_[index].place.path));
  // A file that we can't read may have any symbol.
  if (own == nullptr || std::ranges::count(tables, nullptr) > 0) return std::nullopt;

  // NVIDIA's own libraries work with older drivers of their major version, whatever they import.
  const bool trusts_driver =
      assume_driver_ || find_cuda_library(platform::base_name(library.place.path)) != nullptr;
  const auto missing = std::ranges::find_if(own->imports, [&](const Import& import) {
    if ((trusts_driver && is_driver_symbol(import.name)) || (!has_program_ && is_python_symbol(import.name)))
      return false;
    const auto has_it = [&](const Symbols* table) { return table->exports.has(import.name, import.version); };
    return std::ranges::none_of(tables, has_it) && files_.is_used(library.place.path, import);
  });
  if (missing == own->imports.end()) return std::nullopt;
  std::optional<std::size_t> named_provider =
      missing->library.empty() ? std::nullopt : named(missing->library);
  if (!named_provider && is_driver_symbol(missing->name))
    named_provider = named(missing->name.starts_with("nvml") ? "libnvidia-ml.so.1" : "libcuda.so.1");
  Failure failure{Failure::Kind::missing_symbol, library.place, missing->name};
  for (const std::size_t index : named_provider ? Indices{*named_provider} : library.dependencies)
    failure.providers.push_back(libraries_[index].place);
  return failure;
}

}  // namespace gpudibs::loader
