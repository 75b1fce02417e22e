#include "json/driver_reading.hpp"

#include <type_traits>

#include "json/codec.hpp"
#include "model/fields/machine.hpp"

namespace gpudibs {

template <class Value, class... Choices>
concept OneOf = (std::is_same_v<Value, Choices> || ...);

// json::Codec finds these overloads by argument-dependent lookup, which an anonymous namespace would defeat.
// NOLINTBEGIN(misc-use-anonymous-namespace)

/// Calls `field` for each writable member that snapshots store, and for a few that they omit or store in
/// another form.
template <OneOf<Driver, Device, Memory, Process, Link, Problem> Value>
static void fields_of(Value& value, const auto& field) {
  list_fields(value, [&]<class Member>(const char* key, Member&& member, Trait /*trait*/ = {}) {
    if constexpr (Writable<Member>) field(key, std::forward<Member>(member));
  });
  if constexpr (std::is_same_v<Value, Driver>) field("library", value.library);
  if constexpr (std::is_same_v<Value, Device>) {
    field("slice", value.slice);
    field("slices", value.slices);
  }
}

static void fields_of(Slice& value, const auto& field) {
  auto& [number, gpu_instance, compute_instance] = value;
  field("number", number);
  field("gpu_instance", gpu_instance);
  field("compute_instance", compute_instance);
}

static void fields_of(Capability& value, const auto& field) {
  field("major", value.major);
  field("minor", value.minor);
}

static void fields_of(Needs& value, const auto& field) {
  // This binding fails to compile when Needs gains a member, as a reminder to send the new member to the
  // helper process that reads the driver.
  auto& [ordinals, utilization, power, temperature, capability, processes, links, details, vendor] = value;
  field("utilization", utilization);
  field("power", power);
  field("temperature", temperature);
  field("capability", capability);
  field("processes", processes);
  field("links", links);
  field("details", details);
}

static void fields_of(DriverQuestion& value, const auto& field) {
  field("needs", value.needs);
  field("index", value.index);
  field("persistence", value.persistence);
  field("timeout", value.timeout);
}

static void fields_of(DriverAnswer& value, const auto& field) {
  field("error", value.error);
  field("driver", value.driver);
  field("gpus", value.gpus);
  field("absent", value.absent);
  field("links_timed_out", value.links_timed_out);
  field("without_persistence", value.without_persistence);
}
// NOLINTEND(misc-use-anonymous-namespace)

namespace json {

std::string write_question(const DriverQuestion& question) {
  return dump(Codec<DriverQuestion>::encode(question), -1);
}

DriverQuestion read_question(const std::string& message) {
  return Codec<DriverQuestion>::decode(Json::parse(message));
}

std::string write_answer(const DriverAnswer& answer) {
  return dump(Codec<DriverAnswer>::encode(answer), -1);
}

DriverAnswer read_answer(const std::string& message) {
  return Codec<DriverAnswer>::decode(Json::parse(message));
}

}  // namespace json
}  // namespace gpudibs
