"""The classes of the extension's results. bindings/values.cpp fills in their fields."""

from ._core import InputError
from ._value import Value


class Memory(Value):
    """A device's memory in bytes; None is unknown."""

    total: int | None
    free: int | None
    used: int | None
    reserved: int | None
    cache: int | None
    unified: bool

    _shown = ("total", "free", "used", "reserved")


class Process(Value):
    """A process on a device."""

    pid: int | None
    type: str
    memory: int | None
    name: str | None
    user: str | None
    command: str | None
    started: float | None
    claim: str | None

    _shown = ("pid", "name", "memory")


class _Identity(Value):
    """The fields that name a device."""

    index: int
    slice: int | None
    ordinal: int | None
    uuid: str | None
    device: str | None
    name: str | None


class Device(_Identity):
    """A GPU or a MIG slice. A reading of None is unknown."""

    vendor: str
    pci_bus_id: str | None
    compute_capability: str | None
    memory: Memory
    utilization: float | None
    power: float | None
    power_limit: float | None
    temperature: float | None
    compute_mode: str | None
    reserved: str | None
    problems: list[str]
    warnings: list[str]
    processes: list[Process]
    visible: bool
    slices: "list[Device]"

    _shown = ("index", "device", "name")


class Picked(_Identity):
    """A device that was picked."""

    detail: str

    _shown = ("index", "device", "detail")


class PassedOver(_Identity):
    """A device that was not picked, and why."""

    reason: str
    detail: str

    _shown = ("index", "reason", "detail")


class Decision(Value):
    """The answer to a request. It is false if nothing was picked; str() explains it."""

    picked: list[Picked]
    passed_over: list[PassedOver]
    warnings: list[str]
    _env: dict[str, str]
    _env_error: list[str]
    _ok: bool
    _summary: str
    _text: str

    @property
    def env(self) -> dict[str, str]:
        """The variables that confine a child process to the picked GPUs."""
        if self._env_error:
            message, cause, remedy = self._env_error
            error = InputError(message)
            error.cause, error.remedy = cause, remedy or None
            raise error
        return self._env

    def __bool__(self) -> bool:
        return self._ok

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Decision: {self._summary}>"


class Hold(Value):
    """GPUs that stay claimed after this process ends. `release` ends it early; dropping it does not."""

    id: str
    decision: Decision


class SweepProgress(Value):
    """How far a sweep is. `seconds_left` is None until it can be estimated."""

    total: int
    done: int
    running: int
    failed: int
    seconds_left: float | None


class Job(Value):
    """A background job, as `gpudibs jobs --json` gives it. Times are Unix times; `log` and `dir` are paths."""

    id: str
    state: str
    command: list[str]
    directory: str
    wants: str | None
    gpus: str | None
    submitted: float
    started: float | None
    ended: float | None
    exit_status: int | None
    peak_memory: int | None
    note: str | None
    log: str
    label: str | None
    place: int | None
    cause: str | None
    cause_kind: str | None
    dir: str | None
    results: dict[str, object]
    progress: SweepProgress | None

    _shown = ("id", "state", "command")


class JobResult(Value):
    """One of a sweep's jobs, as `gpudibs results --json` gives it. `code` is current, other or unknown."""

    number: int
    command: list[str]
    state: str
    exit_status: int | None
    seconds: float | None
    peak_memory: int | None
    gpus: str | None
    note: str | None
    log: str | None
    parameters: dict[str, str]
    results: dict[str, object]
    cause: str | None
    cause_kind: str | None
    dir: str | None
    code: str | None
    commit: str | None

    _shown = ("number", "state", "parameters", "results")


class SweepReport(Value):
    """A sweep's jobs. `earlier` has the folder's other finished jobs, such as those that have run again."""

    folder: str
    skipped: int
    stopped: bool
    jobs: list[JobResult]
    earlier: list[JobResult]


class HeldGpu(Value):
    """One GPU of a claim. `memory` is the bytes promised, or None for the whole GPU."""

    index: int | None
    slice: int | None
    uuid: str | None
    memory: int | None
    pids: list[int] | None
    outsiders: int


class ClaimStatus(Value):
    """Anyone's claim. `kind` is 'job', 'hold' or 'process', and the times are Unix times."""

    id: str
    kind: str
    user: str
    command: str
    pid: int | None
    since: float
    until: float | None
    parent: str | None
    per_gpu: int | None
    gpus: list[HeldGpu]
    yields: bool
    label: str | None
    idle_since: float | None


class WaiterStatus(Value):
    """A place in the queue. `wants` is the request in words, and `since` is a Unix time.

    Nobody behind it may start on the GPUs in `kept`. `reason` says why those are kept, or why none are.
    """

    user: str
    command: str
    pid: int | None
    since: float
    count: int
    wants: str
    yields: bool
    kept: list[HeldGpu]
    reason: str
    label: str | None


class Status(Value):
    """What `gpudibs status` shows. `devices` is by index, and has those that the mask hides."""

    devices: list[Device]
    claims: list[ClaimStatus]
    queue: list[WaiterStatus]
    host: str | None
    warnings: list[str]
    next_pick: Decision


class HostStatus(Value):
    """Another host's status, or the error that kept it away."""

    name: str
    status: Status | None
    error: str | None


class UserUsage(Value):
    """One user's sums from the usage log. A share counts as its fraction of a GPU."""

    user: str
    gpu_seconds: float
    idle_gpu_seconds: float
    claims: int
    wait_seconds: float
    longest_wait_seconds: float


class Finding(Value):
    """One result of `doctor`. `severity` is 'ok', 'note', 'warning', or 'error' if it would stop a GPU job."""

    area: str
    severity: str
    evidence: str
    remedy: str | None
