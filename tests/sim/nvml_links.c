// The simulated NVML: how GPUs are connected.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvml_sim.h"

enum { switch_bus_index = 0xFFF, no_link = -1 };

void describe_bus(unsigned index, nvmlPciInfo_t* pci) {
  *pci = (nvmlPciInfo_t){.domain = (index + 1) >> 8U, .bus = (index + 1) & 0xFFU};
  (void)snprintf(pci->busId, sizeof pci->busId, NVML_DEVICE_PCI_BUS_ID_FMT, pci->domain, pci->bus, 0);
}

/// The index of what is at the far end of a link.
static long peer_on(const Record* device, unsigned link) {
  if (link < number_of(device, "nvswitch", 0)) return switch_bus_index;
  const char* peer = text_of(device, "nvlinks");
  for (; peer != NULL && link > 0; --link) {
    peer = strchr(peer, ',');
    if (peer != NULL) ++peer;
  }
  return peer == NULL ? no_link : strtol(peer, NULL, 10);
}

NVML(nvmlDeviceGetNvLinkState, nvmlDevice_t handle, unsigned link, nvmlEnableState_t* state) {
  ENTER_DEVICE();
  if (peer_on(device, 0) == no_link) return NVML_ERROR_NOT_SUPPORTED;
  *state = peer_on(device, link) == no_link ? NVML_FEATURE_DISABLED : NVML_FEATURE_ENABLED;
  return link < 18 ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

NVML(nvmlDeviceGetNvLinkRemotePciInfo_v2, nvmlDevice_t handle, unsigned link, nvmlPciInfo_t* pci) {
  ENTER_DEVICE();
  if (peer_on(device, link) == no_link) return NVML_ERROR_NOT_SUPPORTED;
  describe_bus((unsigned)peer_on(device, link), pci);
  return NVML_SUCCESS;
}

NVML(nvmlDeviceGetNvLinkRemoteDeviceType, nvmlDevice_t handle, unsigned link,
     nvmlIntNvLinkDeviceType_t* type) {
  ENTER_DEVICE();
  *type = peer_on(device, link) == switch_bus_index ? NVML_NVLINK_DEVICE_TYPE_SWITCH
                                                    : NVML_NVLINK_DEVICE_TYPE_GPU;
  return peer_on(device, link) == no_link ? NVML_ERROR_NOT_SUPPORTED : NVML_SUCCESS;
}

NVML(nvmlDeviceGetTopologyCommonAncestor, nvmlDevice_t handle, nvmlDevice_t other_handle,
     nvmlGpuTopologyLevel_t* level) {
  ENTER_DEVICE();
  const Record* other = record_of(now, other_handle);
  if (other == NULL) return NVML_ERROR_INVALID_ARGUMENT;
  const int other_failure = enter(&(Scenario){.driver = other}, NULL, SIMULATED_NAME);
  *level = NVML_TOPOLOGY_SYSTEM;
  if (number_of(device, "numa", 0) == number_of(other, "numa", 0)) *level = NVML_TOPOLOGY_NODE;
  if (number_of(device, "pcie_switch", -1) == number_of(other, "pcie_switch", -2))
    *level = NVML_TOPOLOGY_SINGLE;
  return (nvmlReturn_t)other_failure;
}
