#include "probe/site.hpp"

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "json/read_site.hpp"
#include "model/request.hpp"
#include "platform/encoding.hpp"
#include "platform/environment.hpp"
#include "platform/file.hpp"
#include "platform/path.hpp"
#include "probe/probe.hpp"

namespace gpudibs {

Site load_site(const Options& options) {
  constexpr std::size_t largest_site_file = 1_MiB;
  const std::optional<std::string> chosen = platform::get_nonempty_env("GPUDIBS_SITE");
  if (!chosen && saved_source(options)) return {};
  const std::string path =
      chosen ? platform::absolute_path(*chosen) : platform::system_path("etc/gpudibs.json");
  const auto file = platform::File::open(path, platform::File::Mode::read);
  if (!chosen && file.error() == std::errc::no_such_file_or_directory) return {};
  return with_context(text::printable(path), [&] {
    if (!file) throw InputError("the site file can't be read: " + file.error().message());
    std::optional<std::string> content = file.read_all(largest_site_file);
    if (!content || content->size() > largest_site_file)
      throw InputError("a site file must be a file of at most 1 MiB");
    Site site = json::read_site(platform::decode_text(std::move(*content)));
    site.path = path;
    return site;
  });
}

void apply_site(ProbeResult& result, const Site& site) {
  for (const auto& [entry, reason] : site.reserved) {
    bool found = result.machine.devices.empty();
    for (Device& gpu : result.machine.devices) {
      const bool whole = names_device(entry, gpu);
      if (whole) gpu.reserved = reason;
      found = found || whole;
      for (Device& slice : gpu.slices) {
        if (!whole && !names_device(entry, slice)) continue;
        slice.reserved = reason;
        found = true;
      }
    }
    if (!found)
      result.warn(Warning::Area::site, {text::format("{}: reserved: {} names no GPU that is seen here",
                                                     text::printable(site.path), text::quote(entry))});
  }
}

}  // namespace gpudibs
