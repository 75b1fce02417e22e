#include "status_table.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::size_t bar_width = 10;
constexpr std::size_t memory_width = 11;
constexpr std::size_t readings_width = 17;

std::string short_name(const Device& device) {
  std::string name = device.name.value_or("unknown");
  if (const std::size_t profile = name.find("MIG "); device.slice)
    return profile == std::string::npos ? "MIG slice" : name.substr(profile);
  for (const std::string_view brand : {"NVIDIA ", "GeForce ", "AMD ", "Instinct "}) {
    if (name.starts_with(brand) && name.substr(brand.size()) != "...") name.erase(0, brand.size());
  }
  return name;
}

std::string reading(std::optional<double> value, std::string_view unit, std::size_t width) {
  return right(value ? text::format("{:.0f}{}", *value, unit) : "-", width);
}

std::string memory_cells(const Memory& memory) {
  const Bytes usable = memory.usable().value_or(0);
  if (usable == 0 || !memory.used) return left("unknown", bar_width + 1 + memory_width);
  const double fraction = static_cast<double>(*memory.used) / static_cast<double>(usable);
  Style style = fraction < 0.5 ? Style::green : Style::yellow;
  if (fraction >= 0.85) style = Style::red;
  const auto gibibytes = [](Bytes bytes) { return static_cast<double>(bytes) / 1_GiB; };
  return bar(fraction, bar_width, style) + ' ' +
         right(text::format("{:.1f}/{:.1f}", gibibytes(*memory.used), gibibytes(usable)), memory_width);
}

/// The users or programs on a device, largest first. All graphics processes become one `(graphics)`.
std::string users(const Device& device) {
  std::vector<Process> processes = device.processes;
  std::ranges::stable_sort(processes, std::greater(), &Process::memory);
  std::vector<std::string> names;
  for (const Process& process : processes) {
    std::string name = process.name.value_or(process.pid ? text::format("pid {}", *process.pid) : "?");
    name = process.user.value_or(name.substr(name.find_last_of("/\\") + 1));
    if (process.kind == ProcessKind::graphics || (process.kind == ProcessKind::mixed && !process.memory))
      name = "(graphics)";
    if (std::ranges::count(names, name) == 0) names.push_back(name);
    if (names.size() == 8) break;
  }
  if (names.empty() && !device.mig && !device.memory.unified && device.memory.used > 1_GiB)
    return "(not listed)";
  return text::join(names, ", ");
}

/// A device's USERS cell in the table of hosts: why it is out of use, or else who has claimed or uses it.
std::string holders(const Device& device, const Status& status) {
  if (device.reserved) return "reserved: " + *device.reserved;
  if (!device.problems.empty()) return "faulty: " + device.problems.front();
  std::vector<std::string> names;
  for (const ClaimStatus& claim : status.claims) {
    const bool is_here = std::ranges::any_of(claim.gpus, [&](const HeldGpu& gpu) {
      return gpu.index == device.index && gpu.slice == device.slice;
    });
    if (is_here && std::ranges::count(names, claim.owner.user) == 0) names.push_back(claim.owner.user);
  }
  return names.empty() ? users(device) : text::join(names, ", ") + " (claimed)";
}

bool same_device(const Device& first, const Device& second) {
  return first.index == second.index && first.slice == second.slice;
}

class Table {
 public:
  Table(const Status& status, std::size_t width) : status_(status), width_(std::max<std::size_t>(width, 80)) {
    for (const Device& gpu : status.machine.devices) {
      rows_.push_back(&gpu);
      for (const Device& slice : gpu.slices) rows_.push_back(&slice);
    }
    for (const Device* device : rows_) {
      label_width_ = std::max(label_width_, label(device->index, device->slice).size());
      name_width_ = std::max(name_width_, text::width(short_name(*device)));
    }
    name_width_ = std::min(name_width_, 18 + ((width_ - 80) / 2));
  }

  [[nodiscard]] std::string draw() const {
    std::string lines = heading();
    for (const Device* device : rows_) lines += '\n' + row(*device) + notes(*device);
    return lines;
  }

 private:
  [[nodiscard]] std::size_t indent() const { return 2 + label_width_ + 2; }

  [[nodiscard]] std::string heading() const {
    return paint(
        text::format("  {}  {}  {} {} UTIL  POWER  TEMP  USERS", right("GPU", label_width_),
                     left("NAME", name_width_), left("MEMORY", bar_width), right("USED GiB", memory_width)),
        Style::bold);
  }

  [[nodiscard]] std::string row(const Device& device) const {
    const bool picked = status_.next_pick && same_device(status_.next_pick.picked.front().device, device);
    const std::size_t taken =
        indent() + name_width_ + 2 + bar_width + 1 + memory_width + 1 + readings_width + 2;
    const Style style = device.visibility.visible ? Style::plain : Style::dim;
    const std::string who = device.visibility.visible ? users(device) : "(hidden)";
    const std::string line =
        text::format("{} {}  {}  {} {}{}{}", picked ? paint(">", Style::green) : " ",
                     paint(right(label(device.index, device.slice), label_width_), style),
                     paint(left(short_name(device), name_width_), style), memory_cells(device.memory),
                     reading(device.utilization, "%", 4), reading(device.power, " W", 7),
                     reading(device.temperature, "°C", 6));
    return who.empty() ? line
                       : line + "  " + paint(text::shorten(who, width_ - std::min(taken, width_)), style);
  }

  [[nodiscard]] std::string note(std::string_view words, Style style) const {
    return '\n' + std::string(indent(), ' ') + paint(wrap(words, indent(), width_), style);
  }

  [[nodiscard]] std::string notes(const Device& device) const {
    std::string lines;
    if (device.memory.unified)
      lines += note(device.vendor == Vendor::apple ? "unified memory: the total is Metal's working set"
                                                   : "unified memory: it is shared with the host",
                    Style::dim);
    if (device.memory.cache >= 1_GiB)
      lines +=
          note(format_size(device.memory.cache.value_or(0)) + " of file cache counts as free", Style::dim);
    for (const Problem& warning : device.warnings) {
      if (!device.slice) lines += note("warning: " + to_string(warning), Style::yellow);
    }
    for (const PassedOver& one : status_.next_pick.passed_over) {
      const bool serious = one.reason == Reason::faulty || one.reason == Reason::unavailable;
      if (serious && same_device(one.device, device)) {
        lines += note(text::format("{}: {}", to_string(one.reason), one.detail),
                      one.reason == Reason::faulty ? Style::red : Style::yellow);
      }
    }
    return lines;
  }

  const Status& status_;
  std::size_t width_;
  std::vector<const Device*> rows_;
  std::size_t label_width_ = 3;
  std::size_t name_width_ = 4;
};

std::string title_line(const Machine& machine) {
  std::vector<std::string> parts{text::count_of(machine.devices.size(), "GPU")};
  if (machine.driver.version) parts.push_back("driver " + *machine.driver.version);
  if (machine.driver.cuda) parts.push_back("CUDA " + *machine.driver.cuda);
  if (machine.mask) parts.push_back(*machine.mask);
  if (machine.origin == Origin::live) return text::join(parts, ", ");
  return (machine.origin == Origin::demo ? "Example machine: " : "Saved machine: ") + text::join(parts, ", ");
}

std::string verdict(const Status& status) {
  if (!status.next_pick) return "No GPU can be picked; `gpudibs pick` says why.";
  const Picked& best = status.next_pick.picked.front();
  const std::string gpu = label(best.device.index, best.device.slice);
  if (!status.queue.empty())
    return text::format(
        "Jobs are waiting, and a new one would join them. A pick does not wait, and would fall on GPU {}: "
        "{}.",
        gpu, best.detail);
  if (best.device.utilization.value_or(0) >= 50)
    return text::format("A pick would have to share GPU {}, which is busy: {}.", gpu, best.detail);
  return text::format("A pick would take GPU {}: {}.", gpu, best.detail);
}

}  // namespace

std::string status_table(const Status& status, std::size_t width) {
  const Machine& machine = status.machine;
  if (machine.devices.empty()) {
    return wrap(text::format("No GPU found: {}. `gpudibs --demo` shows an example machine.",
                             machine.absent.value_or("")),
                0, width);
  }
  return text::format("{}\n\n{}\n\n{}", text::shorten(title_line(machine), width),
                      Table(status, width).draw() + claims_table(status, width),
                      wrap(verdict(status), 0, width));
}

std::string hosts_table(const std::vector<HostStatus>& hosts, std::size_t width) {
  constexpr std::size_t name_width = 16;
  std::size_t host_width = 4;
  for (const HostStatus& host : hosts)
    host_width = std::clamp<std::size_t>(text::width(host.name), host_width, 16);
  const std::size_t taken =
      2 + host_width + 2 + 4 + 2 + name_width + 2 + bar_width + 1 + memory_width + 1 + 4 + 2;
  const std::size_t rest = std::max<std::size_t>(width, 80) - taken;
  std::string lines = paint(
      text::format("  {}   GPU  {}  {} {} UTIL  USERS", left("HOST", host_width), left("NAME", name_width),
                   left("MEMORY", bar_width), right("USED GiB", memory_width)),
      Style::bold);
  for (const HostStatus& host : hosts) {
    const std::string start = "\n  " + left(host.name, host_width) + "  ";
    const auto add_note = [&](const std::string& words, Style style) {
      lines += start + paint(text::shorten(words, rest + taken - host_width - 4), style);
    };
    if (!host.status) {
      add_note(host.error, Style::red);
      continue;
    }
    const Status& status = *host.status;
    if (status.machine.devices.empty()) add_note("no GPU", Style::dim);
    for (const Device& gpu : status.machine.devices) {
      for (const Device& device : gpu.slices.empty() ? std::vector{gpu} : gpu.slices) {
        lines += start + text::format("{}  {}  {} {}", right(label(device.index, device.slice), 4),
                                      left(short_name(device), name_width), memory_cells(device.memory),
                                      reading(device.utilization, "%", 4));
        if (const std::string who = holders(device, status); !who.empty())
          lines += "  " + text::shorten(who, rest);
      }
    }
    if (!status.queue.empty()) add_note(text::format("{} waiting", status.queue.size()), Style::yellow);
  }
  return lines;
}

}  // namespace gpudibs::cli
