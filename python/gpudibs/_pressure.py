"""Memory pressure as plain values. The arithmetic is C++'s."""

from dataclasses import dataclass
from functools import lru_cache
from operator import index

from . import _core


@dataclass(frozen=True)
class MemoryInfo:
    """A device's memory in bytes."""

    free_bytes: int
    total_bytes: int

    def __post_init__(self) -> None:
        if not (0 <= index(self.free_bytes) < 2**64 and 0 <= index(self.total_bytes) < 2**64):
            raise _core.InputError("an amount of memory can't be negative, or beyond 64 bits")

    @property
    def used_bytes(self) -> int:
        return _core.used_bytes(self.free_bytes, self.total_bytes)

    @property
    def free_ratio(self) -> float:
        return _core.free_ratio(self.free_bytes, self.total_bytes)

    @property
    def used_ratio(self) -> float:
        return _core.used_ratio(self.free_bytes, self.total_bytes)


@dataclass(frozen=True)
class DeviceProperties:
    """What the driver tells of a device without a CUDA context. None is unknown."""

    name: str
    major: int | None
    minor: int | None
    total_memory: int | None = None
    multiprocessors: int | None = None
    clock_mhz: int | None = None
    memory_clock_mhz: int | None = None
    bus_width_bits: int | None = None
    integrated: bool | None = None
    uuid: str | None = None
    pci_bus_id: str | None = None


@dataclass(frozen=True)
class MemoryPressureSnapshot:
    """One device's memory at one moment."""

    device_ordinal: int
    memory_info: MemoryInfo
    device_properties: DeviceProperties

    @property
    def free_ratio(self) -> float:
        return self.memory_info.free_ratio

    @property
    def used_ratio(self) -> float:
        return self.memory_info.used_ratio

    def is_below_free_ratio(self, minimum: float) -> bool:
        """Strictly below. Raises ValueError outside 0 to 1."""
        return _core.is_below_free_ratio(self.memory_info.free_bytes, self.memory_info.total_bytes, minimum)

    def __str__(self) -> str:
        memory, properties = self.memory_info, self.device_properties
        return _core.describe_pressure(
            self.device_ordinal, memory.free_bytes, memory.total_bytes, properties.major, properties.minor
        )


_properties = lru_cache(maxsize=64)(DeviceProperties)


def memory_pressure(ordinal: int = 0) -> MemoryPressureSnapshot:
    """Capture the memory of cuda:`ordinal`, with no CUDA context. Raises NoDeviceError if it can't be known."""
    free, total, properties = _core.memory_pressure(ordinal)
    return MemoryPressureSnapshot(ordinal, MemoryInfo(free, total), _properties(*properties))
