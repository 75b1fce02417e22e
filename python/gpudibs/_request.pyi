from collections.abc import Iterable
from typing import Literal, TypedDict

from ._target import Target

class Request(TypedDict, total=False):
    count: int | str | tuple[int, int]
    by: Literal["memory", "power", "utilization", "temperature"] | None
    mem: str | float | None
    per_gpu: int | None
    nvlink: bool
    vendor: Literal["nvidia", "amd", "apple"] | None
    for_: Target | Iterable[Target] | None
    idle: bool
    tolerate: str | int
    max_power: float | None
    max_utilization: float | None
    max_temperature: float | None
    min_total: str | int | None
    min_capability: str | float | tuple[int, int] | None
    name: str | None
    only: str | int | Iterable[int | str] | None
    exclude: str | int | Iterable[int | str] | None
