#include "doctor/package_findings.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "check/predictor.hpp"
#include "packages/remedy.hpp"

namespace gpudibs {

void PackageFindings::add(Finding finding, const packages::Fault& fault, const std::string& label) {
  std::vector<Troubled>& list = finding.severity == Severity::error ? errors_ : warnings_;
  const auto known =
      std::ranges::find_if(list, [&](const Troubled& one) { return is_same_fault(one.fault, fault); });
  if (known == list.end()) {
    list.push_back({std::move(finding), fault, {label}});
  } else if (std::ranges::count(known->labels, label) == 0) {
    known->labels.push_back(label);
  }
}

void PackageFindings::append_to(Findings& findings, const packages::PythonEnvironment& environment) {
  findings.insert(findings.end(), plain_.begin(), plain_.end());
  for (Troubled& warning : warnings_) {
    if (std::ranges::any_of(errors_,
                            [&](const Troubled& one) { return is_same_fault(one.fault, warning.fault); }))
      continue;
    warning.finding.remedy = remedy_for(environment, warning.fault);
    findings.push_back(std::move(warning.finding));
  }
  const std::vector<std::string> remedies = remedies_for(environment, transformed(errors_, &Troubled::fault));
  const auto first_error = std::ssize(findings);
  for (std::size_t at = 0; at < errors_.size(); ++at) {
    Finding& finding = findings.emplace_back(std::move(errors_[at].finding));
    const std::vector<std::string>& labels = errors_[at].labels;
    if (labels.size() > 1)
      finding.evidence += ". That also stops " + text::join({labels.begin() + 1, labels.end()}, ", ");
    finding.remedy = remedies[at];
    if (finding.remedy.empty()) finding.evidence += ". No remedy is known to work";
  }
  std::ranges::stable_sort(findings.begin() + first_error, findings.end(), {}, &Finding::remedy);
}

}  // namespace gpudibs
