"""The examples of the last release's manual still run."""

import json
import re
import sys
from pathlib import Path

import pytest
from simulator import BUILD, ROOT

HERE = Path(__file__).parent


def blocks(language):
    pages = re.findall(r"^## (\S+)\n(.*?)(?=^## |\Z)", (HERE / "examples.md").read_text(), re.M | re.S)
    return [
        pytest.param(code, id=f"{page}-{number}")
        for page, text in pages
        for number, code in enumerate(re.findall(rf"^```{language}\n(.*?)^```$", text, re.M | re.S))
    ]


@pytest.fixture
def reader(sim):
    """A user with eight GPUs and something to train."""
    (sim.folder / "train.py").write_text("import os; assert os.environ['CUDA_VISIBLE_DEVICES']")
    (sim.folder / "torchrun").write_text('#!/bin/sh\nshift 2\nexec python "$@"\n')
    (sim.folder / "torchrun").chmod(0o755)
    sim.env["PATH"] += f":{Path(sys.executable).parent}:{sim.folder}"
    return sim


def compile_and_run(sim, code):
    """Warnings are errors, since a new one would break the build of a user who has -Werror."""
    warnings = ["-Wall", "-Wextra", "-Werror", "-Wno-deprecated-declarations"]
    library = [f"-L{BUILD}", "-lgpudibs", "-ldl", "-pthread"]
    source = ["-std=c++20", f"-I{ROOT}/include", "-xc++", "-"]
    sim.execute(["g++", *warnings, *source, *library, "-o", "program"], input=code)
    return sim.execute(["./program"]).stdout


@pytest.mark.parametrize("code", blocks("sh"))
def test_shell(reader, code):
    reader.execute(["sh", "-ec", code])


@pytest.mark.parametrize("transcript", blocks("console"))
def test_a_command_prints_the_same_results(reader, transcript):
    """Messages and explanations go to standard error, and may be reworded."""
    command, shown = transcript.removeprefix("$ ").split("\n", 1)
    results = "".join(line for line in shown.splitlines(True) if not line.startswith(("gpudibs: ", "  ")))
    assert reader.execute(["sh", "-c", command], env={"LANG": "C.UTF-8"}).stdout == results


@pytest.mark.parametrize("code", blocks("python"))
def test_python(reader, code):
    reader.execute([sys.executable, "-W", "error", "-c", code])


@pytest.mark.parametrize("code", blocks("cpp"))
def test_cpp(reader, code):
    compile_and_run(reader, code if "main(" in code else code + "int main() {}\n")


def test_a_cpp_program_that_uses_most_headers_gives_the_same_answers(sim, nvidia):
    answers = json.loads(compile_and_run(sim, (HERE / "program.cpp").read_text()))
    expected = json.loads((HERE / "program.json").read_text())
    assert {name: answers[name] for name in expected} == expected
