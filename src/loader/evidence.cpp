#include "loader/evidence.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/names.hpp"
#include "platform/demangle.hpp"
#include "platform/path.hpp"

namespace gpudibs::loader {
namespace {

std::size_t common_start(std::string_view a, std::string_view b) {
  return static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
}

/// Whether a library is part of the C or C++ run time. All their symbols have versions, so they are poor
/// suspects when an unversioned symbol is missing.
bool is_language_runtime(const Place& place) {
  constexpr std::array<std::string_view, 9> stems{
      "libc.", "libm.", "libdl.", "librt.", "libutil.", "libpthread.", "libgcc_s.", "libstdc++.", "ld-linux"};
  return std::ranges::any_of(
      stems, [&](std::string_view stem) { return platform::base_name(place.path).starts_with(stem); });
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

/// A symbol demangled, and spelt alike for both of libstdc++'s ABIs.
std::string signature_of(const std::string& symbol) {
  std::string signature = platform::demangle(symbol);
  replace_all(signature, "[abi:cxx11]", "");
  replace_all(signature, "__cxx11::", "");
  replace_all(signature, "std::basic_string<char, std::char_traits<char>, std::allocator<char> >",
              "std::string");
  replace_all(signature, " >", ">");
  return signature;
}

/// The end of a sentence that says what a library exports instead of a missing C++ function: the function in
/// the other C++11 ABI, or with other parameters. Empty if it has neither.
std::string_view near_miss(const std::string& symbol, const std::string& library) {
  const std::string wanted = signature_of(symbol);
  if (wanted == symbol) return "";
  const std::string name = wanted.substr(0, wanted.find('(') + 1);
  // Demangling is slow, so skip exports whose mangled names differ early. The same function in another ABI,
  // or with other parameters, is mangled alike up to its first std::string or its parameter list.
  const std::size_t shared =
      std::min({std::size_t{20}, symbol.size() / 4, symbol.find("Ss"), symbol.find("NSt7")});
  bool other_abi = false;
  bool other_parameters = false;
  ElfCache::for_each_export(library, [&](std::string_view other) {
    if (other_abi || common_start(symbol, other) < shared) return;
    const std::string signature = signature_of(std::string(other));
    other_abi = signature == wanted;
    other_parameters = other_parameters || (!name.empty() && signature.starts_with(name));
  });
  if (other_abi) return ", though it has that function in the other C++11 ABI";
  return other_parameters ? ", though it has that function with other parameters" : "";
}

std::string describe_copy(const Place& place, const packages::PythonEnvironment& environment) {
  constexpr Names<FoundBy, 7> ways{
      "way", {"", "LD_PRELOAD", "an RPATH", "LD_LIBRARY_PATH", "a RUNPATH", "the system's search", ""}};
  const std::string file = describe_file(place.path, environment);
  return ways.of(place.found_by).empty()
             ? file
             : text::format("{}, found through {},", file, ways.of(place.found_by));
}

std::string describe_missing(const Failures& failures) {
  std::vector<std::string> others;
  for (const Failure& failure : failures) {
    if (failure.kind == Failure::Kind::missing_library && &failure != &failures.front())
      others.push_back(text::printable(failure.name));
  }
  return text::format("{}, which is nowhere that the loader looks{}", text::printable(failures.front().name),
                      others.empty() ? "" : "; also missing: " + text::join(others, ", "));
}

}  // namespace

std::string describe_file(const std::string& path, const packages::PythonEnvironment& environment) {
  const packages::Distribution* owner = environment.owner_of(path);
  return environment.show(path) + (owner == nullptr ? "" : text::format(" ({})", owner->label()));
}

std::optional<Place> library_at_fault(const Failure& failure) {
  if (failure.kind == Failure::Kind::missing_symbol && is_python_symbol(failure.name)) return std::nullopt;
  std::optional<Place> best;
  std::size_t longest = 0;
  for (const Place& place : failure.providers) {
    if (failure.kind != Failure::Kind::missing_symbol) return place;
    std::size_t shared = 0;
    ElfCache::for_each_export(place.path, [&](std::string_view other) {
      shared = std::max(shared, common_start(failure.name, other));
    });
    if (is_language_runtime(place) && (failure.providers.size() > 1 || shared < 6)) continue;
    if (!best || shared > longest) best = place;
    longest = std::max(longest, shared);
  }
  return best;
}

std::string describe(const Failures& failures, const std::optional<Place>& at_fault,
                     const packages::PythonEnvironment& environment, ElfCache& files) {
  const Failure& failure = failures.front();
  const std::string name = text::printable(failure.name);
  const std::string copy = at_fault ? describe_copy(*at_fault, environment) : "";
  const std::string damage = at_fault ? files.header(at_fault->path).damage : "";
  if (failure.requester.path.empty()) {
    if (at_fault) return text::format("{} can't be loaded: {}", copy, damage);
    return text::format("it opens {}, which {}", environment.show(failure.name),
                        platform::exists(failure.name) ? "is for another processor" : "does not exist");
  }
  const std::string requester = describe_file(failure.requester.path, environment);
  switch (failure.kind) {
    case Failure::Kind::missing_library:
      return text::format("{} needs {}", requester, describe_missing(failures));
    case Failure::Kind::invalid_library:
      return text::format("{} needs {}, and {} can't be loaded: {}", requester, name, copy, damage);
    case Failure::Kind::missing_version:
      return text::format("{} needs version {}, and {} lacks it", requester, name, copy);
    case Failure::Kind::missing_symbol: break;
  }
  const std::string signature = text::printable(signature_of(failure.name));
  const std::string needs =
      text::format("{} needs the symbol {}{}", requester, name,
                   signature == name ? "" : ", which is " + text::shorten(signature, 120));
  if (at_fault)
    return text::format("{}, and {} lacks it{}", needs, copy, near_miss(failure.name, at_fault->path));
  return needs + (is_python_symbol(failure.name)
                      ? text::format(", and Python {} lacks it", environment.python().version)
                      : ", and no library that it loads has it");
}

}  // namespace gpudibs::loader
