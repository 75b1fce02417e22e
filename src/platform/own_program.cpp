#include "platform/own_program.hpp"

#include <vector>

#include "base/csv.hpp"
#include "platform/child.hpp"
#include "platform/path.hpp"
#include "platform/system.hpp"

namespace gpudibs::platform {
namespace {

/// The paths at which pip may have installed the program `name`, going by the RECORD file of the gpudibs
/// wheel. Empty unless `binary` is the extension module in gpudibs's Python package.
std::vector<std::string> places_in_record(const std::string& binary, const std::string& name) {
  if (base_name(parent_of(binary)) != "gpudibs") return {};
  const std::string site = parent_of(parent_of(binary)) + '/';
  for (const std::string& info : entries_of(site, "gpudibs-")) {
    if (!info.ends_with(".dist-info") || !has_trusted_owner(info, binary)) continue;
    const std::string record = read_file(info + "/RECORD").value_or("");
    for (std::string_view rows = record; !rows.empty();) {
      const std::string path = csv::take_row(rows, ',').front().text;
      // Skip the shell completion script, whose file has the same name as the program.
      if (base_name(path) != name || base_name(parent_of(path)) == "completions") continue;
      if (is_absolute(path)) return {path};
      // `pip install --target` moves the scripts' folder into the target after it writes RECORD, so the path
      // is tried first without its leading `../`.
      return {site + path.substr(path.find_first_not_of("./")), site + path};
    }
  }
  return {};
}

}  // namespace

std::optional<std::string> find_gpudibs_program() {
  const std::string name = std::string("gpudibs") + conventions.program_suffix;
  if (const std::optional<std::string> binary = own_binary()) {
    std::vector<std::string> places = places_in_record(*binary, name);
    places.insert(places.begin(), parent_of(*binary) + '/' + name);
    for (const std::string& place : places) {
      if (!check_executable(place) && has_trusted_owner(place, *binary)) return place;
    }
  }
  return find_program("gpudibs");
}

}  // namespace gpudibs::platform
