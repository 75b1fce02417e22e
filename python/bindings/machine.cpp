#include "bindings.hpp"

namespace gpudibs::python {
namespace {

template <class Value>
std::optional<std::string> name_of(const std::optional<Value>& value) {
  return value ? std::optional(std::string(to_string(*value))) : std::nullopt;
}

}  // namespace

void bind_machine(nb::module_& module) {
  nb::class_<Memory>(module, "Memory", "A device's memory in bytes; None is unknown.")
      .def_ro("total", &Memory::total)
      .def_ro("free", &Memory::free)
      .def_ro("used", &Memory::used)
      .def_ro("reserved", &Memory::reserved)
      .def_ro("unified", &Memory::unified)
      .def("__repr__", [](nb::handle self) {
        return nb::str("Memory(total={0.total}, free={0.free}, used={0.used}, reserved={0.reserved})")
            .format(self);
      });

  nb::class_<Process>(module, "Process", "A process on a device.")
      .def_ro("pid", &Process::pid)
      .def_prop_ro("type", [](const Process& self) { return to_string(self.kind); })
      .def_ro("memory", &Process::memory)
      .def_ro("name", &Process::name)
      .def_ro("user", &Process::user)
      .def("__repr__", [](nb::handle self) {
        return nb::str("Process(pid={0.pid}, name={0.name!r}, memory={0.memory})").format(self);
      });

  nb::class_<Device> device(module, "Device", "A GPU or a MIG slice. A reading of None is unknown.");
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): Python keeps it alive
  bind_identity<Device>(device, [](const Device& self) -> const Device& { return self; });
  device.def_prop_ro("vendor", [](const Device& self) { return to_string(self.vendor); })
      .def_ro("pci_bus_id", &Device::pci_bus_id)
      .def_prop_ro("compute_capability", [](const Device& self) { return name_of(self.compute_capability); })
      .def_ro("memory", &Device::memory)
      .def_ro("utilization", &Device::utilization)
      .def_ro("power", &Device::power)
      .def_ro("power_limit", &Device::power_limit)
      .def_ro("temperature", &Device::temperature)
      .def_prop_ro("compute_mode", [](const Device& self) { return name_of(self.compute_mode); })
      .def_ro("problems", &Device::problems)
      .def_ro("processes", &Device::processes)
      .def("__repr__", [](nb::handle self) {
        return nb::str("Device(index={0.index}, device={0.device!r}, name={0.name!r})").format(self);
      });

  module.def(
      "devices", [] { return blocking(devices); },
      "The devices inside the mask, by ordinal. A GPU in MIG mode is listed as its slices.");
  module.def(
      "snapshot", [] { return to_json(blocking(probe)); },
      "The machine as JSON, as `gpudibs snapshot` prints it.");
  module.def(
      "is_mps_available", [] { return blocking(is_mps_available); },
      "Whether this machine's device is Apple's.");
}

}  // namespace gpudibs::python
