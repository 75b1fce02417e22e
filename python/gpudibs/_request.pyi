# Written by `make generated` from src/model/request_options.cpp.

from collections.abc import Iterable
from typing import Literal, TypedDict

from ._target import Target

class Request(TypedDict, total=False):
    count: int | str | tuple[int, int] | None
    by: Literal["memory", "power", "utilization", "temperature"] | None
    mem: str | float | None
    per_gpu: int | None
    idle: bool | None
    tolerate: str | float | None
    pack: bool | None
    spread: bool | None
    max_power: float | None
    max_utilization: float | None
    max_temperature: float | None
    min_total: str | float | None
    min_capability: str | float | tuple[int, int] | None
    name: str | None
    vendor: Literal["nvidia", "amd", "apple", "intel"] | None
    only: str | int | Iterable[int | str] | None
    exclude: str | int | Iterable[int | str] | None
    nvlink: bool | None
    for_: Target | Iterable[Target] | None
