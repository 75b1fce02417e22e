"""Hydra's launcher `hydra/launcher=gpudibs`. Every Hydra program loads this module, so it imports little."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gpudibs
from gpudibs._core import request_options
from hydra.core.config_store import ConfigStore
from hydra.core.singleton import Singleton
from hydra.core.utils import JobReturn, JobStatus, configure_log, filter_overrides, run_job, setup_globals
from hydra.plugins.launcher import Launcher
from omegaconf import open_dict

log = logging.getLogger(__name__)

KEYWORDS = [
    *(keyword for keyword, *_ in request_options()),
    *("jobs", "retries", "label", "yield_", "grace", "time_limit", "release_if_idle"),
]


def run_in_worker(context: Any, task: Any, config: Any, singletons: Any) -> Any:
    setup_globals()
    Singleton.set_state(singletons)
    returned = run_job(
        hydra_context=context,
        task_function=task,
        config=config,
        job_dir_key="hydra.sweep.dir",
        job_subdir_key="hydra.sweep.subdir",
    )
    # Hydra keeps a task's exception in its result. Raised, it keeps its traceback, and the sweep sees the failure.
    if returned.status is JobStatus.FAILED:
        raise returned._return_value
    return returned


class GpudibsLauncher(Launcher):  # type: ignore[misc]
    """Runs each job of a multirun as a call of one `gpudibs.Executor`."""

    def __init__(self, **request: Any) -> None:
        self.request = {keyword: value for keyword, value in request.items() if value is not None}
        self.executor: gpudibs.Executor | None = None

    def setup(self, *, hydra_context: Any, task_function: Any, config: Any) -> None:
        self.context, self.task, self.config = hydra_context, task_function, config

    def launch(self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int) -> list[Any]:
        setup_globals()
        configure_log(self.config.hydra.hydra_logging, self.config.hydra.verbose)
        Path(str(self.config.hydra.sweep.dir)).mkdir(parents=True, exist_ok=True)
        # One executor serves all of a sweeper's batches, so that it keeps what it learns of the jobs' sizes.
        self.executor = self.executor or gpudibs.Executor(**self.request)
        log.info("Launching %d jobs as gpudibs sweep %s", len(job_overrides), self.executor.id)

        singletons = Singleton.get_state()
        calls = []
        for number, overrides in enumerate(job_overrides, initial_job_idx):
            log.info("\t#%d : %s", number, " ".join(filter_overrides(overrides)))
            config = self.context.config_loader.load_sweep_config(self.config, list(overrides))
            with open_dict(config):
                config.hydra.job.id = config.hydra.job.num = number
            calls.append(self.executor.submit(run_in_worker, self.context, self.task, config, singletons))
        return [
            call.result()
            if (error := call.exception()) is None
            else JobReturn(overrides=list(overrides), status=JobStatus.FAILED, _return_value=error)
            for call, overrides in zip(calls, job_overrides, strict=True)
        ]


ConfigStore.instance().store(
    group="hydra/launcher",
    name="gpudibs",
    node={"_target_": f"{__name__}.GpudibsLauncher"} | dict.fromkeys(KEYWORDS),
    provider="gpudibs",
)
