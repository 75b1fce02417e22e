# Written by `make generated` from src/model/fields.
# fmt: off

from typing import Literal

from . import _results
from ._value import Value

class HostStatus(Value):
    """Another host's status, or the error that prevented it."""
    name: str
    error: str | None
    status: _results.Status | None

class Status(Value):
    format: str
    version: int
    origin: Literal['live', 'saved', 'demo']
    indices_guessed: bool
    driver: Driver
    devices: list[Device]
    host: str | None
    time: float
    claims: list[ClaimStatus]
    queue: list[WaiterStatus]
    warnings: list[str]
    next_pick: _results.Decision

class Driver(Value):
    """The GPU driver's version, and the newest CUDA that it supports."""
    version: str | None
    cuda: str | None

class Device(Value):
    """A GPU or a MIG slice, with its readings."""
    index: int
    slice: int | None
    ordinal: int | None
    uuid: str | None
    device: str | None
    name: str | None
    gpu_instance: int | None
    compute_instance: int | None
    vendor: Literal['nvidia', 'amd', 'apple', 'intel']
    pci_bus_id: str | None
    compute_capability: str | None
    gfx: str | None
    multiprocessors: int | None
    clock: int | None
    memory_clock: int | None
    bus_width: int | None
    integrated: bool
    memory: Memory
    utilization: float | None
    power: float | None
    power_limit: float | None
    temperature: float | None
    compute_mode: Literal['default', 'exclusive', 'prohibited'] | None
    mps_server: bool
    display: bool | None
    accessible: bool
    visible: bool
    mig: bool
    reserved: str | None
    problems: list[str]
    remedy: str | None
    warnings: list[str]
    processes: list[Process]
    links: list[Link]
    slices: list[Device]

class Memory(Value):
    """A device's memory, in bytes."""
    total: int | None
    free: int | None
    used: int | None
    reserved: int | None
    cache: int | None
    unified: bool

class Process(Value):
    """A process on a device."""
    pid: int | None
    type: Literal['compute', 'graphics', 'mixed']
    memory: int | None
    name: str | None
    user: str | None
    command: str | None
    started: float | None
    claim: str | None

class Link(Value):
    """How a GPU is connected to the GPU whose index is `peer`."""
    peer: int
    nvlinks: int
    nvswitch: bool
    pcie: Literal['board', 'switch', 'switches', 'host-bridge', 'numa-node', 'system'] | None
    weight: int | None
    bandwidth: int | None

class ClaimStatus(Value):
    """A claim of any user. Its times are Unix times."""
    id: str
    kind: Literal['job', 'hold', 'process']
    user: str
    command: str
    label: str | None
    pid: int | None
    since: float
    until: float | None
    parent: str | None
    per_gpu: int | None
    yields: bool
    idle_since: float | None
    gpus: list[HeldGpu]

class HeldGpu(Value):
    """One GPU of a claim. `memory` is the bytes promised, and is absent for a whole GPU."""
    index: int | None
    slice: int | None
    uuid: str | None
    memory: int | None
    pids: list[int] | None
    outsiders: int

class WaiterStatus(Value):
    """A place in the queue. Nobody behind it may start on the GPUs in `kept`."""
    user: str
    command: str
    label: str | None
    pid: int | None
    since: float
    count: int
    wants: str
    yields: bool
    kept: list[HeldGpu]
    reason: str
    starts_by: float | None

class Decision(Value):
    picked: list[Picked]
    passed_over: list[PassedOver]
    summary: str
    warnings: list[str]

class Picked(Value):
    """A device that was picked."""
    index: int
    slice: int | None
    ordinal: int | None
    uuid: str | None
    device: str | None
    name: str | None
    detail: str

class PassedOver(Value):
    """A device that was not picked, and why."""
    index: int
    slice: int | None
    ordinal: int | None
    uuid: str | None
    device: str | None
    name: str | None
    reason: Literal['hidden', 'excluded', 'faulty', 'unavailable', 'claimed', 'busy', 'memory', 'power', 'utilization', 'temperature', 'capability', 'name', 'vendor', 'topology', 'binary', 'outranked']
    detail: str

class Hold(Value):
    """GPUs that stay claimed after the caller has ended, until their time is up or `release`."""
    id: str
    decision: _results.Decision

class Job(Value):
    """A background job. Its times are Unix times, and `log` and `dir` are paths."""
    id: str
    command: list[str]
    directory: str
    wants: str | None
    label: str | None
    submitted: float
    place: int | None
    starts_by: float | None
    started: float | None
    ended: float | None
    log: str
    state: Literal['waiting', 'running', 'done', 'failed', 'interrupted', 'cancelled']
    gpus: str | None
    exit_status: int | None
    peak_memory: int | None
    note: str | None
    cause: str | None
    cause_kind: Literal['gpu_memory', 'gpu_memory_shared', 'host_memory', 'signal', 'gpu_fault', 'time_limit', 'exception', 'other', 'escape'] | None
    dir: str | None
    results: dict[str, object]
    progress: SweepProgress | None

class SweepProgress(Value):
    """How far a sweep is. `seconds_left` is absent until it can be estimated."""
    total: int
    done: int
    running: int
    failed: int
    seconds_left: float | None

class SweepReport(Value):
    folder: str
    skipped: int
    stopped: bool
    jobs: list[JobResult]
    earlier: list[JobResult]

class JobResult(Value):
    """One of a sweep's jobs."""
    number: int
    command: list[str]
    parameters: dict[str, str]
    seconds: float | None
    log: str | None
    state: Literal['waiting', 'running', 'done', 'failed', 'interrupted', 'cancelled']
    gpus: str | None
    exit_status: int | None
    peak_memory: int | None
    note: str | None
    cause: str | None
    cause_kind: Literal['gpu_memory', 'gpu_memory_shared', 'host_memory', 'signal', 'gpu_fault', 'time_limit', 'exception', 'other', 'escape'] | None
    dir: str | None
    results: dict[str, object]
    code: Literal['current', 'other', 'unknown'] | None
    commit: str | None
    sweep: str

class Means(Value):
    groups: list[JobGroup]
    warnings: list[str]

class JobGroup(Value):
    """Jobs that are averaged together. `std` is the sample standard deviation of each result."""
    parameters: dict[str, str]
    jobs: int
    done: int
    mean: dict[str, object]
    std: dict[str, object]
    count: dict[str, object]

class UserUsage(Value):
    """One user's sums from the usage log. A share counts as its fraction of a GPU."""
    user: str
    gpu_seconds: float
    idle_gpu_seconds: float
    claims: int
    wait_seconds: float
    longest_wait_seconds: float

class MemoryPressureSnapshot(Value):
    device_ordinal: int
    memory_info: _results.MemoryInfo
    device_properties: DeviceProperties

class MemoryInfo(Value):
    free_bytes: int
    total_bytes: int

class DeviceProperties(Value):
    """What the driver tells of a device without a CUDA context."""
    name: str
    major: int | None
    minor: int | None
    total_memory: int | None
    multiprocessors: int | None
    clock_mhz: int | None
    memory_clock_mhz: int | None
    bus_width_bits: int | None
    integrated: bool | None
    uuid: str | None
    pci_bus_id: str | None

class OwnMemory(Value):
    """This process's use of a GPU's memory, its claim's share, and what is left of that."""
    used_bytes: int | None
    share_bytes: int | None
    left_bytes: int | None

class Feature(Value):
    name: str
    enabled: bool
    detail: str
    state: Literal['on', 'off', 'unknown']

class Plan(Value):
    cuda: bool
    reason: str
    toolkit: Toolkit | None
    architectures: list[str]
    defines: list[str]
    compile_flags: list[str]
    nvcc_flags: list[str]
    link_flags: list[str]
    warnings: list[str]
    jobs: int
    feature_source: str

class Toolkit(Value):
    """A CUDA toolkit that works, with a host compiler that it supports."""
    root: str
    nvcc: str
    version: str
    found_by: str
    host_compiler: str
    include_dirs: list[str]
    library_dirs: list[str]
    capabilities: list[str]
    libraries: dict[str, str]
    run_paths: list[str]

class CheckReport(Value):
    target: str
    ok: bool
    load: LoadReport
    gpus: list[CheckedGpu]
    files: list[CheckedFile]
    build_reason: str | None
    built_for_torch: str | None
    missing_cpu_features: list[str]
    warnings: list[str]

class LoadReport(Value):
    """Whether a binary loads. `tried` is False where that is only predicted."""
    verdict: Literal['loads', 'wont-load', 'not-checked']
    detail: str
    remedy: str | None
    tried: bool

class CheckedGpu(Value):
    """The verdict for one GPU. `index` is absent for a GPU that was only described."""
    index: int | None
    name: str | None
    compute_capability: str | None
    verdict: Literal['native', 'jit', 'partial', 'wont-run', 'no-gpu-code', 'unknown', 'wont-load']
    detail: str
    gfx: str | None

class CheckedFile(Value):
    """A file that has GPU code."""
    name: str
    images: list[Images]
    amd_targets: list[str]

class Images(Value):
    """How many images of GPU code a file has, of one kind and architecture."""
    kind: Literal['cubin', 'ptx', 'lto']
    architecture: str
    placing: Literal['fatbin', 'prelink', 'elsewhere']
    stub: bool
    count: int

class Finding(Value):
    """One result of `doctor`. Its severity is 'error' if it would stop a GPU job."""
    area: str
    severity: Literal['ok', 'note', 'warning', 'error']
    evidence: str
    remedy: str | None
    tried: bool | None
    torch_build: TorchBuild | None

class TorchBuild(Value):
    """The build of torch that suits a machine, and the commands that install it."""
    backend: str
    pip: str | None
    uv: str
