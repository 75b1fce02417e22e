// The C interface. It converts arguments and results, and turns each exception into a status.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <new>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "gpudibs.h"
#include "gpudibs/gpudibs.hpp"

// NOLINTBEGIN(readability-identifier-naming): they have C's names
struct gpudibs_error {
  gpudibs::Problem problem;
};
struct gpudibs_request {
  gpudibs::Request request;
};
struct gpudibs_claim {
  gpudibs::Claim claim;
};
// NOLINTEND(readability-identifier-naming)

namespace {

using namespace gpudibs;

gpudibs_status fail(gpudibs_status status, const char* cause, const char* remedy,
                    gpudibs_error** error) noexcept {
  try {
    if (error != nullptr) *error = new gpudibs_error{{cause, remedy}};
  } catch (const std::bad_alloc&) {
    return GPUDIBS_ERROR_SYSTEM;
  }
  return status;
}

template <class Work>
gpudibs_status attempt(gpudibs_error** error, const Work& work) {
  constexpr std::array statuses{GPUDIBS_ERROR_SYSTEM, GPUDIBS_ERROR_INPUT, GPUDIBS_ERROR_DRIVER,
                                GPUDIBS_ERROR_NO_DEVICE, GPUDIBS_ERROR_TIMEOUT};
  if (error != nullptr) *error = nullptr;
  try {
    work();
    return GPUDIBS_OK;
  } catch (const Error& thrown) {
    return fail(statuses.at(static_cast<std::size_t>(thrown.kind())), thrown.cause().c_str(),
                thrown.remedy().c_str(), error);
  } catch (const std::exception& thrown) {
    return fail(GPUDIBS_ERROR_SYSTEM, thrown.what(), "", error);
  }
}

template <class Value>
Value* given(Value* pointer, const char* name) {
  if (pointer == nullptr) throw InputError(text::format("`{}` is a null pointer", name));
  return pointer;
}

/// An argument through which a result is returned. It is cleared first, so that a failure leaves nothing to
/// free.
template <class Value>
Value*& cleared(Value** result, const char* name) {
  return *given(result, name) = nullptr;
}

char* copy_of(const std::string& text) {
  auto* copy = static_cast<char*>(std::calloc(text.size() + 1, 1));
  if (copy == nullptr) throw std::bad_alloc();
  text.copy(copy, text.size());
  return copy;
}

/// Writes as much of `value` as the caller's struct, which may be of another release, has room for.
template <class Struct>
void give(Struct* into, const char* name, Struct value) {
  value.size = given(into, name)->size;
  if (value.size <= sizeof value.size)
    throw InputError(text::format("the size of `{}` is {}", name, value.size),
                     "Set it to the struct's sizeof");
  std::memcpy(into, &value, std::min(value.size, sizeof value));
}

gpudibs_device device_named(const std::string& name) {
  gpudibs_device device{};
  device.ordinal = parse_device_policy(name).idx.value_or(-1);
  name.copy(static_cast<char*>(device.name), sizeof device.name - 1);
  return device;
}

std::vector<Feature> features_of(const char* file) {
  return file == nullptr ? feature_list() : feature_list_of(file);
}

Request request_in(const gpudibs_request* request) {
  return request == nullptr ? Request() : request->request;
}

}  // namespace

const char* gpudibs_error_cause(const gpudibs_error* error) {
  return error == nullptr ? "" : error->problem.cause.c_str();
}

const char* gpudibs_error_remedy(const gpudibs_error* error) {
  return error == nullptr ? "" : error->problem.remedy.c_str();
}

// NOLINTNEXTLINE(misc-const-correctness): it ends the object, as free() does
void gpudibs_error_free(gpudibs_error* error) {
  delete error;
}

void gpudibs_free(char* text) {
  std::free(text);
}

const char* gpudibs_version() {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is a literal
  return std::string_view(version).data();
}

gpudibs_status gpudibs_request_new(gpudibs_request** request, gpudibs_error** error) {
  return attempt(error, [&] {
    gpudibs_request*& result = cleared(request, "request");
    result = new gpudibs_request;
  });
}

// NOLINTNEXTLINE(misc-const-correctness): it ends the object, as free() does
void gpudibs_request_free(gpudibs_request* request) {
  delete request;
}

gpudibs_status gpudibs_request_set(gpudibs_request* request, const char* option, const char* value,
                                   gpudibs_error** error) {
  return attempt(error, [&] {
    set_option(given(request, "request")->request, given(option, "option"), given(value, "value"));
  });
}

gpudibs_status gpudibs_pick(const gpudibs_request* request, gpudibs_device* best, char** json,
                            gpudibs_error** error) {
  return attempt(error, [&] {
    if (json != nullptr) *json = nullptr;
    const Decision decision = pick(request_in(request));
    if (!decision) throw NoDeviceError(explain(decision));
    if (best != nullptr) {
      const std::optional<std::string> name = device_string(decision.picked.front().device);
      if (!name)
        throw NoDeviceError("CUDA does not show the best GPU to this process",
                            "Run the program under `gpudibs run`");
      give(best, "best", device_named(*name));
    }
    if (json != nullptr) *json = copy_of(to_json(decision));
  });
}

gpudibs_status gpudibs_claim_new(const gpudibs_request* request, double timeout, gpudibs_claim** claim,
                                 gpudibs_error** error) {
  return attempt(error, [&] {
    gpudibs_claim*& result = cleared(claim, "claim");
    result = new gpudibs_claim{
        gpudibs::claim(request_in(request), timeout < 0 ? std::nullopt : std::optional(Seconds(timeout)))};
  });
}

// NOLINTNEXTLINE(misc-const-correctness): it ends the object, as free() does
void gpudibs_claim_release(gpudibs_claim* claim) {
  delete claim;
}

size_t gpudibs_claim_count(const gpudibs_claim* claim) {
  return claim == nullptr ? 0 : claim->claim.decision().picked.size();
}

gpudibs_status gpudibs_claim_device(const gpudibs_claim* claim, size_t position, gpudibs_device* device,
                                    gpudibs_error** error) {
  return attempt(error, [&] {
    const std::vector<std::string> names = given(claim, "claim")->claim.devices();
    if (position >= names.size())
      throw InputError(text::format("the claim has {}, and so none at position {}",
                                    text::count_of(names.size(), "GPU"), position));
    give(device, "device", device_named(names[position]));
  });
}

gpudibs_status gpudibs_claim_json(const gpudibs_claim* claim, char** json, gpudibs_error** error) {
  return attempt(error, [&] {
    char*& result = cleared(json, "json");
    result = copy_of(to_json(given(claim, "claim")->claim.decision()));
  });
}

gpudibs_status gpudibs_set_device_policy(const char* policy, gpudibs_error** error) {
  return attempt(error, [&] { set_device_policy(parse_device_policy(given(policy, "policy"))); });
}

gpudibs_status gpudibs_get_device_policy(char** policy, gpudibs_error** error) {
  return attempt(error, [&] {
    char*& result = cleared(policy, "policy");
    result = copy_of(to_string(get_device_policy()));
  });
}

gpudibs_status gpudibs_resolve_device(gpudibs_device* device, char** warnings, gpudibs_error** error) {
  return attempt(error, [&] {
    if (warnings != nullptr) *warnings = nullptr;
    const Placement placement = resolve_device();
    give(device, "device", device_named(placement.devices.front()));
    if (warnings != nullptr) *warnings = copy_of(text::join(placement.warnings, "\n"));
  });
}

gpudibs_status gpudibs_memory_pressure(const char* device, gpudibs_pressure* pressure,
                                       gpudibs_error** error) {
  return attempt(error, [&] {
    const auto [ordinal, memory, about] = memory_pressure(std::string_view(given(device, "device")));
    gpudibs_pressure read{0,
                          memory.free_bytes,
                          memory.total_bytes,
                          ordinal,
                          about.major.value_or(-1),
                          about.minor.value_or(-1),
                          about.multiprocessors.value_or(-1),
                          {}};
    about.name.copy(static_cast<char*>(read.name), sizeof read.name - 1);
    give(pressure, "pressure", read);
  });
}

gpudibs_status gpudibs_feature(const char* file, const char* name, gpudibs_feature_state* state,
                               gpudibs_error** error) {
  return attempt(error, [&] {
    const std::vector<Feature> features = features_of(file);
    constexpr std::array states{GPUDIBS_FEATURE_ON, GPUDIBS_FEATURE_OFF, GPUDIBS_FEATURE_UNKNOWN};
    *given(state, "state") =
        states.at(static_cast<std::size_t>(find_feature(features, given(name, "name")).state()));
  });
}

gpudibs_status gpudibs_features(const char* file, char** json, gpudibs_error** error) {
  return attempt(error, [&] {
    char*& result = cleared(json, "json");
    result = copy_of(to_json(features_of(file)));
  });
}
