#include "probe/site.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "doctor/checks.hpp"
#include "platform/file.hpp"

namespace gpudibs {
namespace {

std::string rules_in_words(const Site& site) {
  std::vector<std::string> rules;
  rules.reserve(site.reserved.size());
  for (const auto& [entry, reason] : site.reserved)
    rules.push_back(text::format("GPU {} is reserved ({})", entry, reason));
  if (site.max_gpus_per_user)
    rules.push_back(text::format("max_gpus_per_user is {}", *site.max_gpus_per_user));
  if (site.max_hold) rules.push_back("max_hold is " + format_duration(*site.max_hold));
  if (site.release_if_idle) rules.push_back("release_if_idle is " + format_duration(*site.release_if_idle));
  if (site.usage_log) rules.push_back("usage_log is " + text::printable(*site.usage_log));
  return rules.empty() ? "no rules" : text::join(rules, "; ");
}

}  // namespace

void check_site(Findings& findings, const CheckInput& input) {
  Site site;
  try {
    site = load_site(input.options);
  } catch (const InputError& error) {
    findings.push_back(finding_for("site", Severity::error, problem_of(error), "Have its owner mend it"));
  }
  if (site.path.empty()) return;
  findings.push_back({"site", Severity::ok, text::printable(site.path) + ": " + rules_in_words(site), ""});
  ProbeResult applied{input.machine()};
  apply_site(applied, site);
  for (const Warning& warning : applied.warnings)
    findings.push_back(
        finding_for("site", Severity::warning, warning.problem, "Name one that `gpudibs status` lists"));
  if (!site.usage_log) return;
  const platform::FileInfo folder = platform::file_info(*site.usage_log).value_or(platform::FileInfo());
  using std::filesystem::perms;
  if (folder.type != std::filesystem::file_type::directory ||
      (folder.permissions & (perms::group_write | perms::others_write)) == perms::none) {
    findings.push_back({"site", Severity::warning,
                        "usage_log is not a folder that all users can write, so claims go unrecorded",
                        "sudo install -d -m 1777 " + text::printable(text::shell_quote(*site.usage_log))});
  }
}

}  // namespace gpudibs
