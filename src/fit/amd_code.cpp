#include "fit/amd_code.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "loader/first_use.hpp"

namespace gpudibs {
namespace {

/// Whether code runs on a GPU, from the best case to the worst.
enum class Match : std::uint8_t { yes, compiled, maybe, no };

// The processors that LLVM 19 lists for each generic target. Later releases add more.
constexpr auto generic_targets = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"gfx9-generic", "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c"},
    {"gfx10-1-generic", "gfx1010 gfx1011 gfx1012 gfx1013"},
    {"gfx10-3-generic", "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036"},
    {"gfx11-generic", "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152"},
    {"gfx12-generic", "gfx1200 gfx1201"},
});

Match match_processor(std::string_view built, std::string_view gpu) {
  if (built == gpu) return Match::yes;
  if (built == "amdgcnspirv") return Match::compiled;
  if (!built.ends_with("-generic")) return Match::no;
  const auto lists_gpu = [&](const auto& row) {
    return std::ranges::count(text::words(row.second), gpu) > 0;
  };
  const auto* const listed = std::ranges::find_if(generic_targets, lists_gpu);
  if (listed != generic_targets.end()) return listed->first == built ? Match::yes : Match::no;
  // A processor's name ends with two digits, which follow its generation.
  const bool same_generation = gpu.substr(0, gpu.size() - 2) == built.substr(0, built.find('-'));
  const bool is_closed = built == "gfx9-generic" && gpu.starts_with("gfx9");  // the others have matrix units
  return same_generation && !is_closed ? Match::maybe : Match::no;
}

/// `gpu` is a processor and all its settings. Code that does not name a setting suits either value.
Match match_bundle(const binary::Bundle& bundle, const std::vector<std::string_view>& gpu) {
  Match best = bundle.doubt.empty() ? Match::no : Match::maybe;
  for (const std::string& target : bundle.targets) {
    const std::vector<std::string_view> built = text::split(target, ':');
    const auto gpu_has = [&](std::string_view setting) { return std::ranges::count(gpu, setting) > 0; };
    if (std::all_of(built.begin() + 1, built.end(), gpu_has))
      best = std::min(best, match_processor(built.front(), gpu.front()));
  }
  return best;
}

/// The answer that holds for every value of the settings that `gpu` leaves open, or else `maybe`.
Match match_any_settings(const binary::Bundle& bundle, std::string_view gpu) {
  const std::vector<std::string_view> given = text::split(gpu, ':');
  std::optional<Match> agreed;
  for (const std::string_view xnack : {"xnack+", "xnack-"}) {
    for (const std::string_view ecc : {"sramecc+", "sramecc-"}) {
      if (!std::all_of(given.begin() + 1, given.end(),
                       [&](std::string_view one) { return one == xnack || one == ecc; }))
        continue;
      const Match match = match_bundle(bundle, {given.front(), xnack, ecc});
      agreed = agreed.value_or(match) == match ? match : Match::maybe;
    }
  }
  return agreed.value_or(Match::maybe);
}

}  // namespace

std::vector<std::string> amd_targets_of(std::span<const binary::Binary> files) {
  std::set<std::string> targets;
  for (const binary::Binary& file : files) {
    for (const auto& [bundle, count] : file.bundles)
      targets.insert(bundle.targets.begin(), bundle.targets.end());
  }
  return {targets.begin(), targets.end()};
}

bool has_amd_code(const std::vector<binary::Binary>& files) {
  return std::ranges::any_of(files, [](const binary::Binary& file) { return !file.bundles.empty(); });
}

Judgement judge_amd_code(const std::vector<binary::Binary>& files, std::string_view gpu) {
  std::map<Match, std::size_t> counts;
  std::size_t all = 0;
  std::set<Match> of_own_code;
  std::string doubt =
      "whether its code suits depends on the GPU's xnack or sramecc setting, or on a newer generic target";
  for (const binary::Binary& file : files) {
    for (const auto& [bundle, count] : file.bundles) {
      const Match match = match_any_settings(bundle, gpu);
      counts[match] += count;
      all += count;
      if (!loader::is_vendored(file.name)) of_own_code.insert(match);
      if (!bundle.doubt.empty()) doubt = "some of its AMD code can't be read: " + bundle.doubt;
    }
  }
  if (counts[Match::no] == all || of_own_code == std::set{Match::no}) {
    return {
        Fit::wont_run,
        text::format("its kernels are for {}, and none suits {}", text::join(amd_targets_of(files), " "),
                     gpu),
        text::format("Install a build for {0}, or build it with PYTORCH_ROCM_ARCH={0} or --offload-arch={0}",
                     gpu)};
  }
  if (counts[Match::maybe] > 0) return {Fit::unknown, doubt};
  if (counts[Match::no] > 0)
    return {Fit::partial, text::format("{} of its {} code bundles suit it", all - counts[Match::no], all)};
  if (counts[Match::compiled] > 0)
    return {Fit::jit, "the driver must compile its SPIR-V, which slows the first start"};
  return {Fit::native, "all its code has an object for this GPU"};
}

}  // namespace gpudibs
