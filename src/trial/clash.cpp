#include "trial/clash.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "packages/package.hpp"
#include "platform/path.hpp"

namespace gpudibs::trial {
namespace {

using packages::Distribution;
using packages::Distributions;
using packages::PythonEnvironment;
using packages::Requirement;

const Distribution* owner_of_file(const PythonEnvironment& environment, const std::string& file) {
  return platform::is_absolute(file) ? environment.owner_of(file) : nullptr;
}

/// A package that the asker requires, and that the failure's message names.
const Distribution* named_in_message(const PythonEnvironment& environment, const Failure& failure,
                                     const Distribution& asker) {
  const std::string message = failure.all_text();
  for (const std::string_view word : text::words(message, " ,.:;'\"`()<>=!~")) {
    const Distribution* named = environment.find_any_build(packages::normalise(word));
    const auto is_on_it = [&](const Requirement& one) {
      return environment.find_any_build(one.name) == named;
    };
    if (named != nullptr && named != &asker && std::ranges::any_of(asker.requirements, is_on_it))
      return named;
  }
  return nullptr;
}

}  // namespace

const Distribution* owner_of_module(const PythonEnvironment& environment, std::string module) {
  for (; !module.empty(); module.erase(text::contains(module, ".") ? module.rfind('.') : 0)) {
    for (const std::string& path : module_paths(environment, module)) {
      if (const Distribution* owner =
              environment.owner_of(platform::is_directory(path) ? path + "/__init__.py" : path))
        return owner;
    }
  }
  return nullptr;
}

Distributions packages_in(const PythonEnvironment& environment, const Failure& failure) {
  Distributions found;
  for (const Frame& frame : failure.frames) {
    const Distribution* owner = owner_of_file(environment, frame.file);
    if (owner != nullptr && std::ranges::count(found, owner) == 0) found.push_back(owner);
  }
  return found;
}

std::string describe_failure(const PythonEnvironment& environment, const Failure& failure,
                             const Clash& clash) {
  std::string words = failure.message;
  // Python appends the module's path to "cannot import name", and the package's name says as much.
  if (const std::size_t at = words.rfind(" (/"); at != std::string::npos && words.ends_with(')'))
    words.erase(at);
  while (words.ends_with('.')) words.pop_back();
  if (clash.place) {
    words += text::format(", at {}:{}{}", environment.show(clash.place->file), clash.place->line,
                          clash.asker == nullptr ? "" : " (" + environment.describe(*clash.asker) + ')');
  }
  return failure.wrapper.empty() ? words : text::format("{}, which reports \"{}\"", words, failure.wrapper);
}

Clash find_clash(const PythonEnvironment& environment, const Failure& failure) {
  std::vector<std::pair<const Frame*, const Distribution*>> owned;
  Clash clash;
  for (const Frame& frame : failure.frames) {
    if (!platform::is_absolute(frame.file)) continue;
    const bool is_standard =
        !environment.folder_that_holds(frame.file) && environment.owner_of(frame.file) == nullptr;
    clash.is_with_python =
        clash.is_with_python || (is_standard && owned.empty() && !text::contains(frame.file, "/importlib/"));
    if (!is_standard) owned.emplace_back(&frame, environment.owner_of(frame.file));
  }
  // The innermost package failed by itself if it was being imported. If it was called, its caller is the
  // asker.
  auto asker = owned.begin();
  const auto outer =
      std::ranges::find_if(owned, [&](const auto& one) { return one.second != owned.front().second; });
  const bool was_called = outer != owned.end() && std::none_of(owned.begin(), outer, [](const auto& one) {
                            return one.first->function == "<module>";
                          });
  const Distribution* lacking = failure.missing_module.empty()
                                    ? owner_of_file(environment, failure.lacking_file)
                                    : owner_of_module(environment, failure.missing_module);
  if (was_called && failure.missing_module.empty() && (lacking == nullptr || lacking == asker->second)) {
    lacking = asker->second;
    asker = outer;
  }
  if (asker == owned.end()) return {.provider = lacking};
  clash.asker = asker->second;
  clash.place = *asker->first;
  Distributions suspects{lacking};
  if (clash.asker != nullptr && !failure.is_systems)
    suspects.push_back(named_in_message(environment, failure, *clash.asker));
  for (const std::string& file : failure.used_files) {
    if (failure.missing_module.empty() && !failure.is_systems)
      suspects.push_back(owner_of_file(environment, file));
  }
  const auto provider = std::ranges::find_if(
      suspects, [&](const Distribution* one) { return one != nullptr && one != clash.asker; });
  if (provider != suspects.end()) clash.provider = *provider;
  return clash;
}

}  // namespace gpudibs::trial
