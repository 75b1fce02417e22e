#include "packages/damage.hpp"

#include <algorithm>
#include <tuple>

#include "base/format.hpp"
#include "base/version.hpp"
#include "platform/file.hpp"

namespace gpudibs::packages {
namespace {

/// Whether a listing is from the RECORD of one of conda's packages. conda alters files after that is written.
bool is_stale(const Listing& listing) {
  return listing.distribution->installer == "conda" && !listing.distribution->folder.empty();
}

bool differ(const Listing& one, const Listing& other) {
  const RecordedFile& a = *one.file;
  const RecordedFile& b = *other.file;
  if (!a.hash.empty() && !b.hash.empty()) return a.hash != b.hash;
  return !is_stale(one) && !is_stale(other) && a.size && b.size && a.size != b.size;
}

}  // namespace

std::optional<Overwriting> overwriting_of(const PythonEnvironment& environment, const std::string& path) {
  const std::vector<Listing> listings = environment.listings_of(path);
  const auto lost =
      std::ranges::find_if(listings, [&](const Listing& one) { return differ(one, listings.front()); });
  if (lost == listings.end()) return std::nullopt;
  return Overwriting{path, listings.front().distribution, lost->distribution};
}

std::optional<Overwriting> overwriting_in(const PythonEnvironment& environment, const Distribution& package) {
  const std::string main = import_name_of(package);
  std::map<std::string_view, const RecordedFile*> own;
  for (const RecordedFile& file : environment.files_of(package)) own[file.path] = &file;
  for (const Distribution& other : environment.distributions()) {
    if (&other == &package || other.folder != package.folder || import_name_of(other) != main) continue;
    for (const RecordedFile& file : environment.files_of(other)) {
      // The packages of a namespace all write its __init__.py, which holds nothing of theirs.
      const bool is_trivial = file.path.ends_with("/__init__.py") && file.size < 1_KiB;
      if (!is_trivial && own.contains(file.path) && differ({&package, own[file.path]}, {&other, &file}))
        return overwriting_of(environment, file.path);
    }
  }
  return std::nullopt;
}

Fault fault_of(const PythonEnvironment& environment, const Overwriting& overwriting,
               const Distributions& users) {
  const auto is_required = [](const std::vector<Pin>& pins, const Distribution* package) {
    return std::ranges::any_of(pins, [&](const Pin& pin) { return pin.requirement.name == package->name; });
  };
  const std::vector<Pin> wanted = pins_from(environment, users);
  const auto merit = [&](const Distribution* one) {
    return std::tuple(is_required(wanted, one), is_gpu_build(*one), version_numbers(one->version));
  };
  const auto& [path, winner, loser] = overwriting;
  const auto [keep, drop] =
      merit(winner) >= merit(loser) ? std::pair(winner, loser) : std::pair(loser, winner);
  Fix fix{.restore = {keep}};
  if (drop->name == keep->name || !is_required(pins_from(environment, importable(environment)), drop))
    fix.remove = {drop};
  const auto name = [](const Distribution* one) {
    return (one->installer == "conda" ? "conda's " : "") + one->label();
  };
  return {text::format("{} overwrote {} of {}", name(winner), environment.show(path), name(loser)), {fix}};
}

Fault deleted(const PythonEnvironment& environment, const Listing& listing) {
  return {text::format("{} installed {}, and it has been deleted since, as happens when a twin with the same "
                       "files is uninstalled",
                       listing.distribution->label(), environment.show(listing.file->path)),
          {{.restore = {listing.distribution}}}};
}

std::optional<Fault> changed(const PythonEnvironment& environment, const std::string& path) {
  std::vector<Listing> listings = environment.listings_of(path);
  std::erase_if(listings, [](const Listing& one) { return is_stale(one) || !one.file->size; });
  const std::optional<platform::FileInfo> info = platform::file_info(path);
  if (listings.empty() || !info || listings.front().file->size == info->size) return std::nullopt;
  const Distribution* owner = listings.front().distribution;
  return Fault{text::format("{} is not the file that {} installed", environment.show(path), owner->label()),
               {{.restore = {owner}}}};
}

}  // namespace gpudibs::packages
