"""Results as tables: HTML for a notebook, and frames for pandas."""

import contextlib
import html
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._described import Device, HeldGpu, JobResult, PassedOver, Picked
    from ._results import Decision, Means, Status, SweepReport

Row = dict[str, object]
_MOST_ROWS = 200


def _text(value: object) -> str:
    """A value as HTML that shows only text. Control and direction characters become U+FFFD."""
    shown = "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
    return html.escape("".join(one if one.isprintable() else "\ufffd" for one in shown[:300]))


def _table(caption: str, rows: list[Row]) -> str:
    if not rows:
        return f"<p>{_text(caption)}</p>"
    shown = rows[:_MOST_ROWS]
    if len(rows) > len(shown):
        caption += f" (the first {len(shown)} of {len(rows)} rows)"
    filled = {heading for row in shown for heading, value in row.items() if value is not None}
    headings = [heading for heading in _headings(shown) if heading in filled]

    def line(tag: str, cells: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{_text(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", map(row.get, headings)) for row in shown)
    return f"<table><caption>{_text(caption)}</caption><thead>{line('th', headings)}</thead><tbody>{body}</tbody></table>"


def _page(*parts: str, warnings: Iterable[str] = ()) -> str:
    # The classes keep a notebook from typesetting what stands between dollar signs.
    notes = "".join(f"<p>Warning: {_text(warning)}</p>" for warning in warnings)
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}{notes}</div>'


def _headings(rows: Iterable[Mapping[str, object]]) -> list[str]:
    return list(dict.fromkeys(heading for row in rows for heading in row))


def _size(size: int | None) -> str | None:
    return None if size is None else f"{size / 2**30:.1f} GiB"


def _label(gpu: "Device | HeldGpu | Picked | PassedOver") -> str:
    return ("?" if gpu.index is None else str(gpu.index)) + ("" if gpu.slice is None else f":{gpu.slice}")


def status_html(status: "Status") -> str:
    gpus: list[Row] = [
        {
            "GPU": _label(gpu),
            "name": gpu.name,
            "used": _size(gpu.memory.used),
            "total": _size(gpu.memory.total),
            "load %": gpu.utilization,
            "users": ", ".join(sorted({process.user or "?" for process in gpu.processes})),
            "problems": "; ".join(gpu.problems) or None,
        }
        for device in status.devices
        for gpu in device.slices or [device]
    ]
    claims: list[Row] = [
        {
            "claim": one.id,
            "GPU": ",".join(map(_label, one.gpus)),
            "user": one.user,
            "for": one.label or one.command,
        }
        for one in status.claims
    ]
    queue: list[Row] = [
        {"place": place, "wants": one.wants, "user": one.user, "for": one.label or one.command}
        for place, one in enumerate(status.queue, 1)
    ]
    tables = [_table(caption, rows) for caption, rows in (("Claims", claims), ("Queue", queue)) if rows]
    return _page(_table(status.host or "GPUs", gpus), *tables, warnings=status.warnings)


def decision_html(decision: "Decision") -> str:
    rows: list[Row] = [
        {"GPU": _label(gpu), "verdict": "picked", "detail": gpu.device} for gpu in decision.picked
    ]
    rows += [
        {"GPU": _label(gpu), "verdict": gpu.reason, "detail": gpu.detail} for gpu in decision.passed_over
    ]
    return _page(_table(decision.summary, rows), warnings=decision.warnings)


def _job_rows(report: "SweepReport") -> tuple[list[Row], list[str]]:
    """A row for each job, under the headings of results.csv; and the headings of the parameters."""
    jobs = report.jobs + report.earlier
    first = ["sweep", "job"] if any(job.sweep != report.folder for job in jobs) else ["job"]
    last = ["state", "seconds", "peak_memory", "exit_status", "gpus", "failure_cause", "code_state"]

    def parameters_of(job: "JobResult") -> dict[str, str]:
        return job.parameters or {"command": job.command[-1]}

    def headings(names: list[str], prefix: str, taken: list[str]) -> dict[str, str]:
        return {name: prefix + name if name in taken else name for name in names}

    parameters = headings(_headings(map(parameters_of, jobs)), "parameter.", first + last)
    results = headings(
        _headings(job.results for job in jobs), "result.", [*first, *last, *parameters.values()]
    )
    current = len(report.jobs)
    rows: list[Row] = []
    for place, job in enumerate(jobs):
        state = job.state if place < current else "earlier"
        ending = (state, job.seconds, job.peak_memory, job.exit_status, job.gpus, job.cause, job.code)
        given, gave = parameters_of(job), job.results
        rows.append(
            ({"sweep": job.sweep} if "sweep" in first else {})
            | {"job": job.number}
            | {heading: given.get(name) for name, heading in parameters.items()}
            | {heading: gave.get(name) for name, heading in results.items()}
            | dict(zip(last, ending, strict=True))
        )
    return rows, list(parameters.values())


def _group_rows(means: "Means") -> tuple[list[Row], list[str]]:
    names = _headings(group.mean for group in means.groups)
    rows: list[Row] = [
        {**group.parameters}
        | {
            f"{name}.{kind}": getattr(group, kind).get(name)
            for name in names
            for kind in ("mean", "std", "count")
        }
        | {"jobs.done": group.done, "jobs.total": group.jobs}
        for group in means.groups
    ]
    return rows, _headings(group.parameters for group in means.groups)


def _frame(rows: list[Row], parameters: list[str]) -> Any:
    import pandas

    # JSON has no numbers for these, so results hold them as text.
    special = {name: float(name) for name in ("NaN", "Infinity", "-Infinity")}
    frame = pandas.DataFrame(
        {name: special.get(value, value) if isinstance(value, str) else value for name, value in row.items()}
        for row in rows
    )
    for name in set(parameters) - {"sweep"}:
        with contextlib.suppress(ValueError):
            frame[name] = pandas.to_numeric(frame[name])
    return frame


def report_html(report: "SweepReport") -> str:
    return _page(_table(report.folder, _job_rows(report)[0]))


def report_frame(report: "SweepReport") -> Any:
    return _frame(*_job_rows(report))


def means_html(means: "Means") -> str:
    return _page(_table("Means", _group_rows(means)[0]), warnings=means.warnings)


def means_frame(means: "Means") -> Any:
    return _frame(*_group_rows(means))
