// The simulated NVML: the signs of a GPU that is not sound.

#include "nvml_sim.h"

static const char* field_key(unsigned field) {
  switch (field) {
    case NVML_FI_DEV_GET_GPU_RECOVERY_ACTION: return "recovery";
    case NVML_FI_DEV_REMAPPED_FAILURE: return "remap_failure";
    case NVML_FI_DEV_REMAPPED_PENDING: return "remap_pending";
    case NVML_FI_DEV_RETIRED_PENDING: return "retirement_pending";
    case NVML_FI_DEV_ECC_DBE_VOL_TOTAL: return "ecc_errors";
    case NVML_FI_DEV_NVSWITCH_CONNECTED_LINK_COUNT: return "nvswitch";
    default: return "unknown";
  }
}

NVML(nvmlDeviceGetFieldValues, nvmlDevice_t handle, int count, nvmlFieldValue_t* values) {
  ENTER_DEVICE();
  for (nvmlFieldValue_t* field = values; field < values + count; ++field) {
    const char* key = field_key(field->fieldId);
    field->nvmlReturn = text_of(device, key) == NULL ? NVML_ERROR_NOT_SUPPORTED : NVML_SUCCESS;
    field->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
    field->value.uiVal = (unsigned)number_of(device, key, -1);  // what is not supported is not zero
  }
  return NVML_SUCCESS;
}

NVML_NUMBER(nvmlDeviceGetCurrentClocksEventReasons, unsigned long long, "clock_reasons")
NVML_NUMBER(nvmlDeviceGetCurrentClocksThrottleReasons, unsigned long long, "clock_reasons")

#define NVML_FABRIC(name, type)                                         \
  NVML(name, nvmlDevice_t handle, __typeof__(type)* info) {             \
    ENTER_DEVICE();                                                     \
    info->state = (nvmlGpuFabricState_t)number_of(device, "fabric", 0); \
    info->status = (nvmlReturn_t)number_of(device, "fabric_status", 0); \
    return NVML_SUCCESS;                                                \
  }

NVML_FABRIC(nvmlDeviceGetGpuFabricInfo, nvmlGpuFabricInfo_t)
NVML_FABRIC(nvmlDeviceGetGpuFabricInfoV, nvmlGpuFabricInfoV_t)

NVML(nvmlDeviceGetGridLicensableFeatures_v4, nvmlDevice_t handle, nvmlGridLicensableFeatures_t* features) {
  ENTER_DEVICE();
  *features = (nvmlGridLicensableFeatures_t){0};
  if (text_of(device, "licensed") == NULL) return NVML_SUCCESS;
  features->isGridLicenseSupported = 1;
  features->licensableFeaturesCount = 2;  // the first is not enabled
  features->gridLicensableFeatures[1].featureEnabled = 1;
  features->gridLicensableFeatures[1].featureState = (unsigned)number_of(device, "licensed", 0);
  return NVML_SUCCESS;
}
