"""Turns the `sort_fn` of auto_cuda into a comparison of devices."""

from collections.abc import Callable
from typing import Any

from ._described import Device

_UNKNOWN = float("nan")


def _number(reading: float | None) -> float:
    return _UNKNOWN if reading is None else reading


def _mebibytes(size: int | None) -> float:
    return _UNKNOWN if size is None else size // 2**20


class _Readings(dict[str, Any]):
    """A device's readings, with NaN for unknown. It notes whether one of those was asked for."""

    def __init__(self, device: Device) -> None:
        used, utilization = _mebibytes(device.memory.used), _number(device.utilization)
        super().__init__(
            index=device.ordinal,
            mem=used,
            memory_usage=used,
            memory_free=_mebibytes(device.memory.free),
            memory_total=_mebibytes(device.memory.total),
            util=utilization,
            utilization=utilization,
            power_draw=_number(device.power),
            temperature=_number(device.temperature),
            name=device.name or "",
            uuid=device.uuid or "",
        )
        self.gave_unknown = False

    def __getitem__(self, key: str) -> Any:
        value = super().__getitem__(key)
        self.gave_unknown |= value is _UNKNOWN
        return value

    def get(self, key: str, default: Any = None, /) -> Any:
        return self[key] if key in self else default  # noqa: SIM401


def comparison(sort_fn: Callable[[dict[str, Any]], Any]) -> Callable[[Device, Device], bool]:
    """Rank by ascending `sort_fn`. A device ranks last if the function needed a reading that it lacks."""
    keys: dict[int | None, tuple[bool, Any]] = {}

    def evaluate(readings: _Readings) -> tuple[bool, Any]:
        try:
            key = sort_fn(readings)
        except (ArithmeticError, ValueError):  # as from int(nan)
            if not readings.gave_unknown:
                raise
            key = _UNKNOWN
        is_nan = key != key
        return (True, 0) if readings.gave_unknown or is_nan else (False, key)

    def key_of(device: Device) -> tuple[bool, Any]:
        if device.ordinal not in keys:
            keys[device.ordinal] = evaluate(_Readings(device))
        return keys[device.ordinal]

    return lambda first, second: bool(key_of(first) < key_of(second))
