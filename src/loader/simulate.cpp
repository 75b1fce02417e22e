#include "loader/simulate.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "cuda/libraries.hpp"
#include "loader/first_use.hpp"
#include "loader/roots.hpp"
#include "platform/path.hpp"

namespace gpudibs::loader {
namespace {

bool only_lack_libraries(const Failures& failures) {
  return std::ranges::all_of(failures,
                             [](const Failure& one) { return one.kind == Failure::Kind::missing_library; });
}

class Simulator {
 public:
  Simulator(const Subject& subject, ElfCache& files, const SearchPaths& paths)
      : subject_(subject),
        environment_(subject.environment),
        files_(files),
        process_(files, paths, subject.assume_driver) {}

  Simulation run() {
    Simulation result;
    const std::vector<Variants> roots = roots_of(subject_, files_);
    if (is_program()) {
      result.failures = process_.start(subject_.libraries.front());
    } else {
      process_.start(environment_.python().interpreter.value_or(""));
      result.failures = import_host_first(roots);
      result.in_host = !result.failures.empty() && subject_.package.module != Host::name;
      if (result.failures.empty()) {
        result.failures = open_all(roots);
        result.in_back_end = !result.failures.empty() && lacks_only_a_back_end(roots, result.failures);
      }
    }
    // Also collect missing libraries that are opened only on first use, so that one remedy covers them all.
    if (only_lack_libraries(result.failures)) open_later_ones(result.failures);
    if (result.failures.empty() && !in_expendable_.empty())
      result = {.failures = in_expendable_, .in_back_end = true};
    for (const Library& library : process_.libraries()) result.loaded.push_back(library.place);
    result.needed_the_driver = process_.needed_the_driver();
    return result;
  }

 private:
  bool is_program() {
    return subject_.all_required && !packages::is_shared_library(subject_.libraries.front()) &&
           !files_.header(subject_.libraries.front()).interpreter.empty();
  }

  /// `failures`, without those that a real import has shown not to happen.
  Failures unless_disproved(Failures failures) {
    const std::set<std::string>& seen = subject_.seen_loaded;
    std::erase_if(failures, [&](const Failure& one) {
      const std::vector<std::string>& linked = files_.header(one.requester.path).dynamic.needed;
      const bool is_missing = one.kind == Failure::Kind::missing_library;
      const bool is_at_load = !is_missing || std::ranges::count(linked, one.name) > 0;
      const auto is_wanted = [&](const std::string& path) {
        return platform::base_name(path).starts_with(one.name);
      };
      return (is_at_load && seen.contains(platform::resolved_path(one.requester.path))) ||
             (is_missing && std::ranges::any_of(seen, is_wanted));
    });
    return failures;
  }

  /// Simulates importing torch if the package needs it, since torch is not on an extension's search path.
  Failures import_host_first(const std::vector<Variants>& roots) {
    const std::optional<Host> host = find_host(environment_);
    const auto links_it = [&](const Variants& root) { return links_host(root.paths.front(), files_); };
    const auto pin = find_pin(subject_.package.distributions, Host::name);
    const bool wanted = subject_.package.module == Host::name || (pin && !pin->requirement.is_optional()) ||
                        std::ranges::any_of(roots, links_it);
    Failures last;
    const auto try_open = [&](const std::string& path, bool global) {
      last = unless_disproved(process_.open(path, global ? Scope::global : Scope::local));
      return last.empty();
    };
    const auto has_loaded = [&](std::string_view part) {
      return std::ranges::any_of(process_.libraries(),
                                 [&](const Library& one) { return text::contains(one.place.path, part); });
    };
    return host && wanted && !import_host(*host, environment_, {try_open, has_loaded}) ? last : Failures();
  }

  /// A copy of a library in the package or the environment, if the package's code seems able to preload it.
  std::optional<std::string> preloadable(const std::string& name) {
    std::vector<std::string> copies;
    std::ranges::copy_if(subject_.libraries, std::back_inserter(copies), [&](const std::string& path) {
      return platform::base_name(path) == name || files_.header(path).dynamic.soname == name;
    });
    for (const packages::Listing& listing : environment_.libraries_named(name))
      copies.push_back(listing.file->path);
    const auto copy = std::ranges::find_if(copies, platform::exists);
    if (copy == copies.end() || is_host_library(name)) return std::nullopt;
    // An extension of a framework imports the framework first.
    if (const Distribution* owner = environment_.owner_of(*copy);
        owner != nullptr && is_framework(*owner) && !is_vendored(*copy))
      return *copy;
    if (!can_preload_) {
      can_preload_ = subject_.known().is_framework() ||
                     source_mentions(subject_, {"CDLL", "LoadLibrary", "load_library", "dlopen", "pathfinder",
                                                std::string("import ") + Host::name});
    }
    return *can_preload_ ? std::optional(*copy) : std::nullopt;
  }

  /// A library that exports a missing symbol and may have been opened with RTLD_GLOBAL. It belongs to the
  /// package being checked, or to an installed Python package that this one requires.
  std::optional<std::string> global_provider_of(const Failure& failure) {
    if (failure.kind != Failure::Kind::missing_symbol || is_python_symbol(failure.name)) return std::nullopt;
    std::vector<std::string> candidates;
    if (source_mentions(subject_, {"RTLD_GLOBAL"})) candidates = subject_.libraries;
    const auto is_hosts = [](const Place& place) { return is_host_library(platform::base_name(place.path)); };
    if (std::ranges::none_of(failure.providers, is_hosts)) {
      for (const Distribution* required : with_requirements(environment_, subject_.package.distributions)) {
        if (std::ranges::count(subject_.package.distributions, required) > 0) continue;
        for (const packages::RecordedFile& file : required->binaries) {
          if (packages::is_shared_library(file.path) && platform::base_name(file.path).starts_with("lib") &&
              !is_vendored(file.path))
            candidates.push_back(file.path);
        }
      }
    }
    const auto found = std::ranges::find_if(candidates, [&](const std::string& path) {
      const Symbols* symbols = files_.symbols(path);
      return symbols != nullptr && symbols->exports.has(failure.name);
    });
    return found == candidates.end() ? std::nullopt : std::optional(*found);
  }

  Failures open(const std::string& name, Scope scope, std::optional<std::size_t> caller = {}) {
    const LinkMap::Fallback fallback = [this](const std::string& library) { return preloadable(library); };
    Failures failures = process_.open(name, scope, fallback, caller);
    std::vector<std::string> tried;
    while (!failures.empty()) {
      const std::optional<std::string> provider = global_provider_of(failures.front());
      if (!provider || std::ranges::count(tried, *provider) > 0) break;
      tried.push_back(*provider);
      process_.open(*provider, Scope::global, fallback);
      failures = process_.open(name, scope, fallback, caller);
    }
    return unless_disproved(std::move(failures));
  }

  Failures open_any(const Variants& root) {
    Failures telling;
    for (const std::string& path : root.paths) {
      Failures failures = open(platform::absolute_path(path), root.global ? Scope::global : Scope::local);
      if (failures.empty()) return {};
      if (telling.empty() && (root.required || is_fault_of_package(path, failures.front(), files_)))
        telling = std::move(failures);
    }
    return telling;
  }

  Failures open_all(const std::vector<Variants>& roots) {
    for (const Variants& root : roots) {
      const std::size_t before = process_.libraries().size();
      Failures failures = open_any(root);
      if (!failures.empty() && !root.expendable) return failures;
      if (in_expendable_.empty()) in_expendable_ = std::move(failures);
      if (root.required) continue;
      for (std::size_t at = before; at < process_.libraries().size(); ++at) optional_.push_back(at);
    }
    return {};
  }

  bool lacks_only_a_back_end(const std::vector<Variants>& roots, const Failures& failures) {
    const auto is_for_gpus = [](const Failure& one) {
      return find_cuda_library(one.name) != nullptr || is_host_library(one.name);
    };
    return roots.front().paths.size() > 1 && only_lack_libraries(failures) &&
           std::ranges::none_of(failures, is_for_gpus) &&
           std::ranges::any_of(roots, [&](const Variants& root) {
             return root.paths.size() == 1 &&
                    open(platform::absolute_path(root.paths.front()), Scope::local).empty();
           });
  }

  Failures open_later(const std::string& name, std::size_t caller) {
    const auto attempt = [&](const std::string& one) {
      return open(preloads_wheels(subject_.package) ? preloadable(one).value_or(one) : one, Scope::local,
                  caller);
    };
    Failures failures = attempt(name);
    if (failures.empty()) return {};
    for (const std::string& other : substitutes_for(name, subject_.package)) {
      if (attempt(other).empty()) return {};
    }
    return failures;
  }

  void open_later_ones(Failures& failures) {
    for (std::size_t at = 0; at < process_.libraries().size(); ++at) {
      if (std::ranges::count(optional_, at) > 0) continue;
      const Place opener = process_.libraries()[at].place;
      for (const std::string& name : opened_on_first_use(opener.path, subject_)) {
        for (Failure& failure : open_later(name, at)) {
          if (std::ranges::count(failures, failure.name, &Failure::name) == 0)
            failures.push_back(std::move(failure));
        }
      }
    }
  }

  const Subject& subject_;
  const packages::PythonEnvironment& environment_;
  ElfCache& files_;
  LinkMap process_;
  std::optional<bool> can_preload_;
  Failures in_expendable_;
  std::vector<std::size_t> optional_;  // indices of the libraries that only optional back ends loaded
};

}  // namespace

Simulation simulate(const Subject& subject, ElfCache& files, const SearchPaths& paths) {
  return Simulator(subject, files, paths).run();
}

}  // namespace gpudibs::loader
