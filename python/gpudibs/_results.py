"""The results that have methods as well as fields. Their arithmetic and wording are C++'s."""

from . import _core, _described, _load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Decision(_described.Decision):
    """The answer to a request. It is false if nothing was picked, and str() explains it."""

    _env: dict[str, str] | tuple[str, str, str | None]  # or the error's message, cause and remedy
    _text: str

    @property
    def env(self) -> dict[str, str]:
        """The variables that confine a child process to the picked GPUs."""
        if isinstance(self._env, dict):
            return self._env.copy()
        error = _core.InputError(self._env[0])
        error.cause, error.remedy = self._env[1:]
        raise error

    def __bool__(self) -> bool:
        return bool(self.picked)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Decision: {self.summary}>"

    def _repr_html_(self) -> str:
        return str(_load("_tables").decision_html(self))


class Status(_described.Status):
    """What `gpudibs status` shows. Two are equal if they differ only in their `time`."""

    def _compared(self) -> dict[str, object]:
        return vars(self) | {"time": None}

    def _repr_html_(self) -> str:
        return str(_load("_tables").status_html(self))


class SweepReport(_described.SweepReport):
    """A sweep's jobs. `earlier` has its folder's other finished jobs, such as former runs."""

    def to_pandas(self) -> "Any":
        """Return a DataFrame with a row for each job, and a column for each parameter and result."""
        return _load("_tables").report_frame(self)

    def _repr_html_(self) -> str:
        return str(_load("_tables").report_html(self))


class Means(_described.Means):
    """A sweep's results, averaged over some parameters."""

    def to_pandas(self) -> "Any":
        """Return a DataFrame with a row for each group, and NAME.mean, NAME.std and NAME.count for each result."""
        return _load("_tables").means_frame(self)

    def _repr_html_(self) -> str:
        return str(_load("_tables").means_html(self))


class CheckReport(_described.CheckReport):
    """The verdict of `check`. It is false only if the target won't load or run, and str() explains it."""

    _text: str

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self._text


class Plan(_described.Plan):
    """Whether and how to build with CUDA. str() gives the reason."""

    def __str__(self) -> str:
        return self.reason


class Feature(_described.Feature):
    """Whether a feature is on, off or unknown. `detail` gives its version or the evidence, or why it is off."""

    def __repr__(self) -> str:
        return _core.describe_feature(self.name, self.enabled, self.state == "unknown")


class MemoryInfo(_described.MemoryInfo):
    """A device's free and total memory."""

    def __init__(self, free_bytes: int, total_bytes: int) -> None:
        from operator import index

        if not (0 <= index(free_bytes) < 2**64 and 0 <= index(total_bytes) < 2**64):
            raise _core.InputError("an amount of memory can't be negative, or beyond 64 bits")
        super().__init__(free_bytes, total_bytes)

    @property
    def used_bytes(self) -> int:
        return _core.used_bytes(self.free_bytes, self.total_bytes)

    @property
    def free_ratio(self) -> float:
        return _core.free_ratio(self.free_bytes, self.total_bytes)

    @property
    def used_ratio(self) -> float:
        return _core.used_ratio(self.free_bytes, self.total_bytes)


class MemoryPressureSnapshot(_described.MemoryPressureSnapshot):
    """One device's memory at one moment."""

    @property
    def free_ratio(self) -> float:
        return self.memory_info.free_ratio

    @property
    def used_ratio(self) -> float:
        return self.memory_info.used_ratio

    def is_below_free_ratio(self, minimum: float) -> bool:
        """Whether the free ratio is strictly below `minimum`. Raises ValueError outside 0 to 1."""
        return _core.is_below_free_ratio(self.memory_info.free_bytes, self.memory_info.total_bytes, minimum)

    def __str__(self) -> str:
        memory, properties = self.memory_info, self.device_properties
        return _core.describe_pressure(
            self.device_ordinal, memory.free_bytes, memory.total_bytes, properties.major, properties.minor
        )


def value_class(name: str) -> type[object]:
    """The class of a described value: this module's if it has methods, and otherwise the described one."""
    found: type[object] = globals().get(name) or getattr(_described, name)
    return found


def make_value(name: str, fields: dict[str, object]) -> object:
    """Make a result for the extension, whose fields need no checking."""
    value = object.__new__(value_class(name))
    vars(value).update(fields)
    return value
