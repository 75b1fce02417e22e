"""The order of `--help` and of the manual page."""

import re

import pytest

MOST_USED = {
    "status": ["watch", "processes", "host", "json"],
    "pick": ["count", "mem", "idle", "format", "explain"],
    "run": ["count", "mem", "per-gpu", "timeout", "no-wait"],
    "submit": ["count", "mem", "per-gpu", "after", "retries"],
    "sweep": ["grid", "rows", "count", "mem", "per-gpu", "out", "sort", "dry-run", "detach"],
    "hold": ["during", "pid", "count", "mem"],
}


def sections(page):
    """The commands or long options under each heading of a help page."""
    blocks = re.findall(r"^(\S.*):\n((?:  .*\n?)+)", page, re.M)
    return {title: re.findall(r"^  (?:-\w, )?(?:--)?([a-z][\w-]+)", body, re.M) for title, body in blocks}


def tasks(sim):
    found = sections(sim.out("--help"))
    del found["Options for every command"]
    return found


def test_commands_are_grouped_by_task(sim):
    groups = tasks(sim)
    assert groups["Run jobs in the background"] == ["submit", "jobs", "logs", "wait", "cancel"]
    assert max(map(len, groups.values())) <= 5
    listed = [command for group in groups.values() for command in group]
    assert len(listed) == len(set(listed)) >= 22
    assert not {"manual", "supervise", "cuda-order"} & set(listed)


@pytest.mark.parametrize("command", MOST_USED)
def test_the_most_used_options_come_first(sim, command):
    assert next(iter(sections(sim.out(command, "--help")).items())) == (
        "Most used options",
        MOST_USED[command],
    )


def test_help_lists_each_option_of_a_command_once(sim):
    accepted = dict(re.findall(r"^ +([\w-]+)\) words='(.*)'", sim.out("completions", "bash"), re.M))
    assert list(accepted) == [command for group in tasks(sim).values() for command in group]
    for command, flags in accepted.items():
        shown = [f"--{name}" for group in sections(sim.out(command, "--help")).values() for name in group]
        assert sorted(shown) == sorted(flags.split()), command


def test_the_manual_page_has_the_same_order(sim):
    page = sim.out("manual").replace("\\&", "").replace("\\-", "-")
    chapters = dict(chapter.split("\n", 1) for chapter in page.split("\n.SH ")[1:])
    for title, commands in tasks(sim).items():
        assert re.findall(r"^\.SS (\S+)", chapters[title.upper()], re.M) == commands
    for command, first in MOST_USED.items():
        options = re.findall(r"^\.B (?:-\w, )?--([\w-]+)", page.split(f".SS {command} ")[1], re.M)
        assert options[: len(first)] == first
