"""The manual's examples run, its links lead somewhere, and its references are complete.

A block that can't stand alone here has a title, or is marked `text`.
"""

import re
import sys
from pathlib import Path

import pytest
from simulator import BUILD, ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, code in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.M | re.S)
        )
    ]


@pytest.fixture
def reader(sim):
    """A user with eight GPUs, CUDA, and something to train."""
    (sim.folder / "train.py").write_text("import os; assert os.environ['CUDA_VISIBLE_DEVICES']")
    (sim.folder / "prepare.py").touch()
    (sim.folder / "torchrun").write_text('#!/bin/sh\nshift 2\nexec python "$@"\n')
    (sim.folder / "torchrun").chmod(0o755)
    sim.env["PATH"] += f":{Path(sys.executable).parent}:{sim.folder}"
    return sim


@pytest.mark.parametrize("code", blocks("sh"))
def test_shell(reader, code):
    reader.execute(["sh", "-ec", code])


@pytest.mark.parametrize("transcript", blocks("console"))
def test_a_command_prints_what_is_shown(reader, transcript):
    command, shown = transcript.removeprefix("$ ").split("\n", 1)
    assert reader.execute(["sh", "-c", f"{command} 2>&1"], env={"LANG": "C.UTF-8"}).stdout == shown


@pytest.mark.parametrize("code", blocks("python"))
def test_python(reader, code):
    reader.execute([sys.executable, "-W", "error", "-c", code])


@pytest.mark.parametrize("code", blocks("cpp"))
def test_cpp(reader, code):
    if "main(" not in code:
        code += "int main() {}\n"
    compile_it = [
        "g++",
        "-std=c++20",
        f"-I{ROOT}/include",
        "-xc++",
        "-",
        f"-L{BUILD}",
        "-lgpudibs",
        "-o",
        "example",
    ]
    reader.execute(compile_it, input=code)
    reader.execute(["./example"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]


def test_the_references_are_complete(sim):
    names, _ = sim.evaluate("gpudibs.__all__ + gpudibs.build.__all__")
    python = (ROOT / "docs/python.md").read_text()
    assert [name for name in names if not re.search(rf"[`.]{name}\b", python)] == []
    cpp = (ROOT / "docs/cpp.md").read_text()
    assert [header.name for header in (ROOT / "include/gpudibs").iterdir() if header.name not in cpp] == []


def test_the_readmes_picture_is_what_status_draws(sim):
    drawn = sim.execute([sys.executable, ROOT / "scripts/draw_status.py", sim.command]).stdout
    assert drawn == (ROOT / "docs/status.svg").read_text(), "run `make picture`"
