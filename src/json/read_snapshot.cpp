#include "json/read_snapshot.hpp"

#include "base/format.hpp"
#include "json/scalars.hpp"
#include "model/fields/machine.hpp"
#include "model/saved_machine.hpp"

namespace gpudibs::json {
namespace {

constexpr std::string_view writer = "gpudibs snapshot";

/// Limits how many entries of one sort a document may have. Three bytes of JSON can become a hundred in
/// memory, so limiting the file's size is not enough.
struct Limit {
  std::string_view noun;
  std::size_t most;
  std::size_t count = 0;

  template <class Item>
  Item& add_to(std::vector<Item>& items) {
    if (++count > most) throw InputError(text::format("it has more than {} {}, the limit", most, noun));
    return items.emplace_back();
  }
};

/// Makes the schemas that read a snapshot into our structs, from the members that `list_fields` gives.
class SnapshotSchemas {
 public:
  template <Described Value>
  Schema of(Value& value) {
    Schema schema = object({});
    list_fields(value, [&]<class Member>(const char* key, Member&& member, Trait trait = {}) {
      if constexpr (Writable<Member>) {
        schema.members.push_back({key, of(std::forward<Member>(member))});
        Schema& added = schema.members.back().schema;
        added.required = trait == Trait::required;
        added.ignorable = trait == Trait::status_only;
      }
    });
    return schema;
  }

  /// People leave the quotes off `"cuda": 13.0`.
  static Schema of(Driver& driver) {
    return object({{"version", word(driver.version)}, {"cuda", word(driver.cuda)}});
  }

  /// An unknown kind of claim, as from a later gpudibs, is read as `job`, just as in a claim's file.
  static Schema of(ClaimKind& kind) {
    return parsed(kind, [](std::string_view name) {
      return names_of<ClaimKind>.find(text::lower(name)).value_or(ClaimKind::job);
    });
  }

  template <class Item>
  Schema of(std::vector<Item>& items) {
    return list([&] { return add_to(items); });
  }

  /// Keeps an empty list, which means "none", distinct from null, which means "unknown".
  Schema of(std::optional<std::vector<int>>& numbers) {
    Schema schema = list([&] { return add_to(numbers ? *numbers : numbers.emplace()); });
    schema.on_open = [&] { numbers.emplace(); };
    return schema;
  }

  static Schema of(auto& member) { return scalar_of(member); }

 private:
  Schema add_to(auto& items) { return of(others_.add_to(items)); }
  Schema add_to(std::vector<Link>& links) { return required(of(links_.add_to(links))); }
  Schema add_to(std::vector<Problem>& warnings) { return required(of(others_.add_to(warnings))); }

  /// Adds a problem or warning. An entry that is not a string counts as an unknown fault.
  Schema add_to(std::vector<std::string>& problems) {
    return ignorable(of(others_.add_to(problems) = "unknown fault"));
  }

  /// A GPU's index defaults to its position.
  Schema add_to(std::vector<Device>& gpus) {
    Device& gpu = devices_.add_to(gpus);
    gpu.index = static_cast<int>(gpus.size()) - 1;
    Schema schema = required(of(gpu));
    schema.members.push_back({"slices", list([&] { return add_slice(gpu); })});
    return schema;
  }

  /// A slice's number defaults to its position.
  Schema add_slice(Device& gpu) {
    Device& device = devices_.add_to(gpu.slices);
    Slice& slice = device.slice.emplace(Slice{.number = static_cast<int>(gpu.slices.size()) - 1});
    Schema schema = required(of(device));
    schema.members.insert(schema.members.end(), {{"slice", of(slice.number)},
                                                 {"gpu_instance", of(slice.gpu_instance)},
                                                 {"compute_instance", of(slice.compute_instance)}});
    return schema;
  }

  Limit devices_{"devices", max_devices};
  Limit links_{"links", max_devices * max_devices};
  Limit others_{"processes, problems, claims and waiters", 100'000};
};

/// Refuses JSON that is not a snapshot of a version that we read. This is a pass of its own, since `format`
/// and `version` may come last, and another format's values should not be reported as wrong.
void check_format(std::string_view text) {
  std::string format;
  std::optional<Scalar> version;
  const auto as_it_is = [](const Scalar& value) { return std::optional(value); };
  read(text, object({{"format", word(format)}, {"version", scalar(version, "a number from 1", as_it_is)}}),
       writer);
  if (text::lower(format) != snapshot_format) {
    if (text::contains(text, R"("query_time")"))
      throw InputError("this is gpustat's JSON, which is not read", "Save the output of `gpudibs snapshot`");
    throw InputError(text::format(R"(this JSON has no "format": "{}")", snapshot_format),
                     "Save the output of `gpudibs snapshot`");
  }
  const int number = to_int(version.value_or(nullptr)).value_or(0);
  if (number < 1)
    throw InputError("version must be a number from 1, not " + text::quote(version.value_or(nullptr).dump()));
  if (number > snapshot_version) {
    throw InputError(text::format("this snapshot has version {}, and this gpudibs reads up to {}", number,
                                  snapshot_version),
                     "Upgrade gpudibs");
  }
}

}  // namespace

ProbeResult read_snapshot(std::string_view text) {
  if (const std::size_t end = text.rfind('}'); end != std::string_view::npos) text = text.substr(0, end + 1);
  check_format(text);

  Status status{.time = Time::min()};
  SnapshotSchemas schemas;
  read(text, schemas.of(status), writer);

  ProbeResult result{.machine = std::move(status.machine)};
  status.machine = {.warnings = std::exchange(result.machine.warnings, {})};
  if (status.time != Time::min()) result.saved_at = status.time;
  result.saved = std::move(status);
  finish_saved_machine(result.machine);
  if (result.machine.indices_guessed)
    result.warn(Warning::Area::source, {"this snapshot's indices were guessed, so only the UUID is certain"});
  return result;
}

}  // namespace gpudibs::json
