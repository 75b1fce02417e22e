#include "model/names.hpp"

namespace gpudibs {

std::string_view to_string(Vendor vendor) {
  return names_of<Vendor>.of(vendor);
}

std::string_view to_string(ComputeMode mode) {
  return names_of<ComputeMode>.of(mode);
}

std::string_view to_string(ProcessKind kind) {
  return names_of<ProcessKind>.of(kind);
}

std::string_view to_string(PciePath path) {
  return names_of<PciePath>.of(path);
}

std::string_view to_string(Origin origin) {
  return names_of<Origin>.of(origin);
}

std::string_view to_string(ClaimKind kind) {
  return names_of<ClaimKind>.of(kind);
}

std::string_view to_string(Reason reason) {
  return names_of<Reason>.of(reason);
}

std::string_view to_string(JobState state) {
  return names_of<JobState>.of(state);
}

std::string_view to_string(CauseKind kind) {
  return names_of<CauseKind>.of(kind);
}

std::string_view to_string(CodeState code) {
  return names_of<CodeState>.of(code);
}

std::string_view to_string(Fit fit) {
  return names_of<Fit>.of(fit);
}

std::string_view to_string(LoadVerdict verdict) {
  return names_of<LoadVerdict>.of(verdict);
}

std::string_view to_string(ImageKind kind) {
  return names_of<ImageKind>.of(kind);
}

std::string_view to_string(Placing placing) {
  return names_of<Placing>.of(placing);
}

std::string_view to_string(FeatureState state) {
  return names_of<FeatureState>.of(state);
}

std::string_view to_string(Severity severity) {
  return names_of<Severity>.of(severity);
}

}  // namespace gpudibs
