// Reads what `gpudibs snapshot` writes, and what people write by hand. docs/formats.md describes it.

#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "model/machine.hpp"
#include "probe/saved/formats.hpp"

namespace gpudibs::saved {
namespace {

using Json = nlohmann::json;

/// A JSON value with its path, for messages. A key that is missing is null.
class Node {
 public:
  Node(const Json& value, std::string path) : value_(&value), path_(std::move(path)) {}

  Node operator[](const std::string& key) const {
    static const Json null;
    if (!value_->is_null() && !value_->is_object()) throw wrong("an object");
    const auto found = value_->find(key);
    return {found == value_->end() ? null : *found, path_.empty() ? key : path_ + '.' + key};
  }

  explicit operator bool() const { return !value_->is_null(); }

  template <class Visit>
  void for_each(Visit visit) const {
    if (!value_->is_null() && !value_->is_array()) throw wrong("a list");
    for (std::size_t i = 0; i < value_->size(); ++i)
      visit(Node((*value_)[i], text::format("{}[{}]", path_, i)));
  }

  [[nodiscard]] std::optional<std::string> string() const {
    if (!*this) return std::nullopt;
    if (!value_->is_string()) throw wrong("a string");
    return text::printable(value_->get_ref<const std::string&>());
  }

  /// People leave the quotes off `"cuda": 13.0`.
  [[nodiscard]] std::optional<std::string> version() const {
    return value_->is_number() ? value_->dump() : string();
  }

  [[nodiscard]] std::optional<double> number() const {
    if (!*this) return std::nullopt;
    if (!value_->is_number()) throw wrong("a number");
    return value_->get<double>();
  }

  [[nodiscard]] std::optional<Bytes> bytes() const { return whole<Bytes>(0x1p60, "a whole number of bytes"); }
  [[nodiscard]] std::optional<int> integer() const { return whole<int>(0x1p31, "a whole number from 0"); }

  [[nodiscard]] std::optional<bool> boolean() const {
    if (!*this) return std::nullopt;
    if (!value_->is_boolean()) throw wrong("true or false");
    return value_->get<bool>();
  }

  /// Applies a parser that throws InputError, and adds the path to its message.
  template <class Parse>
  [[nodiscard]] auto parsed(Parse parse) const -> std::optional<decltype(parse(""))> {
    const std::optional<std::string> content = version();
    if (!content) return std::nullopt;
    try {
      return parse(*content);
    } catch (const InputError& error) {
      throw InputError(path_ + ": " + error.what());
    }
  }

  template <class Enum, std::size_t Size>
  [[nodiscard]] std::optional<Enum> one_of(const Names<Enum, Size>& names) const {
    return parsed([&](std::string_view name) { return names.parse(name); });
  }

  [[nodiscard]] InputError wrong(std::string_view expected) const {
    const std::string found = value_->is_structured() ? value_->type_name() : text::quote(value_->dump());
    return InputError{text::format("{} must be {}, not {}", path_, expected, found)};
  }

 private:
  template <class Integer>
  [[nodiscard]] std::optional<Integer> whole(double limit, std::string_view expected) const {
    if (!*this) return std::nullopt;
    const double value = value_->is_number() ? value_->get<double>() : -1;
    if (value < 0 || value >= limit || value != std::floor(value)) throw wrong(expected);
    return value_->get<Integer>();
  }

  const Json* value_;
  std::string path_;
};

Device read_device(const Node& node, int position) {
  if (!node) throw node.wrong("an object");
  const Node memory = node["memory"];
  Device device{
      .index = node["index"].integer().value_or(position),
      .uuid = node["uuid"].string(),
      .vendor = node["vendor"].one_of(vendor_names).value_or(Vendor::nvidia),
      .name = node["name"].string(),
      .pci_bus_id = node["pci_bus_id"].string(),
      .compute_capability = node["compute_capability"].parsed(parse_capability),
      .hardware = {.multiprocessors = node["multiprocessors"].integer(),
                   .clock = node["clock"].integer(),
                   .memory_clock = node["memory_clock"].integer(),
                   .bus_width = node["bus_width"].integer(),
                   .gfx = node["gfx"].string(),
                   .integrated = node["integrated"].boolean().value_or(false)},
      .memory = {.total = memory["total"].bytes(),
                 .free = memory["free"].bytes(),
                 .used = memory["used"].bytes(),
                 .reserved = memory["reserved"].bytes(),
                 .unified = memory["unified"].boolean().value_or(false)},
      .utilization = node["utilization"].number(),
      .power = node["power"].number(),
      .power_limit = node["power_limit"].number(),
      .temperature = node["temperature"].number(),
      .compute_mode = node["compute_mode"].one_of(compute_mode_names),
      .display = node["display"].boolean(),
      .accessible = node["accessible"].boolean().value_or(true),
      .mig = node["mig"].boolean().value_or(false),
  };
  node["problems"].for_each(
      [&](const Node& problem) { device.problems.push_back(problem.string().value_or("unknown fault")); });
  node["processes"].for_each([&](const Node& process) {
    device.processes.push_back(
        {.pid = process["pid"].integer(),
         .kind = process["type"].one_of(process_kind_names).value_or(ProcessKind::compute),
         .memory = process["memory"].bytes(),
         .name = process["name"].string(),
         .user = process["user"].string()});
  });
  node["links"].for_each([&](const Node& link) {
    const std::optional<int> peer = link["peer"].integer();
    if (!peer) throw link["peer"].wrong("an index");
    device.links.push_back({*peer, link["nvlinks"].integer().value_or(0),
                            link["nvswitch"].boolean().value_or(false),
                            link["pcie"].one_of(pcie_path_names)});
  });
  return device;
}

/// Checked on the text, so that a file past a limit is refused before it takes many times its size as a tree.
void check_limits(std::string_view text) {
  int depth = 0;
  std::size_t devices = 0;
  bool in_devices = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      if (depth == 1) in_devices = text.substr(at).starts_with("\"devices\"");
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1U : 0U;
    } else if (c == '{' || c == '[') {
      check_depth(++depth);
      if (in_devices && depth == 3) check_device_count(++devices);
    } else if ((c == '}' || c == ']') && --depth == 0) {
      return;
    }
  }
  throw cut_off("before the JSON ends", "gpudibs snapshot");
}

Json parse(std::string_view text) {
  check_limits(text);
  text = text.substr(0, text.rfind('}') + 1);  // a prompt may follow
  try {
    return Json::parse(text, nullptr, true, true);
  } catch (const Json::exception& error) {
    const std::string_view message =
        error.what();  // "[json.exception.parse_error.101] parse error at line..."
    throw InputError("the JSON is damaged: " +
                     text::shorten(text::printable(message.substr(message.find(' ') + 1)), 300));
  }
}

}  // namespace

Machine read_snapshot(std::string_view text) {
  const Json json = parse(text);
  const Node root(json, "");
  if (root["format"].version() != snapshot_format) {
    throw InputError(text::format(R"(this JSON has no "format": "{}". Save the output of `gpudibs snapshot`)",
                                  snapshot_format));
  }
  const std::optional<int> version = root["version"].integer();
  if (!version || *version < 1) throw root["version"].wrong("a number from 1");
  if (*version > snapshot_version) {
    throw InputError(
        text::format("this snapshot has version {}, and this gpudibs reads up to {}. Upgrade gpudibs",
                     *version, snapshot_version));
  }
  if (!root["devices"]) throw root["devices"].wrong("a list");

  Machine machine{
      .driver = {.version = root["driver"]["version"].version(), .cuda = root["driver"]["cuda"].version()}};
  root["devices"].for_each([&](const Node& node) {
    Device gpu = read_device(node, static_cast<int>(machine.devices.size()));
    node["slices"].for_each([&](const Node& part) {
      check_device_count(gpu.slices.size() + 1);
      Device slice = read_device(part, gpu.index);
      slice.slice = Slice{part["slice"].integer().value_or(static_cast<int>(gpu.slices.size())),
                          part["gpu_instance"].integer(), part["compute_instance"].integer()};
      gpu.slices.push_back(std::move(slice));
    });
    machine.devices.push_back(std::move(gpu));
  });
  return machine;
}

}  // namespace gpudibs::saved
