"""Python and C++ code that was written for a release."""

import json
import sys
from pathlib import Path

from compatibility import SENTENCES, assert_kept
from simulator import BUILD, ROOT

HERE = Path(__file__).parent


def test_python_keeps_every_name_parameter_and_base(old, sim):
    released, today = (
        set(one.execute([sys.executable, HERE / "python_names.py"]).stdout.splitlines()) for one in (old, sim)
    )
    assert {"gpudibs.build.plan takes cuda_major", "gpudibs.InputError derives from ValueError"} <= released
    assert sorted(released - today) == []


def test_a_python_program_gives_the_same_answers(old, sim, nvidia):
    outputs = [one.execute([sys.executable, HERE / "python_answers.py"]).stdout for one in (old, sim)]
    assert_kept(*map(json.loads, outputs), SENTENCES | {"id", "GPUDIBS_CLAIM"})


def compile_and_run(sim, source, root, build):
    """Warnings are errors, since a new one would break the build of a user who has -Werror."""
    warnings = ["-Wall", "-Wextra", "-Werror", "-Wno-deprecated-declarations"]
    library = [build / "libgpudibs.a", "-ldl", "-pthread"]
    sim.execute(["g++", "-std=c++20", *warnings, "-I", root / "include", source, *library, "-o", "program"])
    return sim.execute(["./program"]).stdout


def test_a_cpp_program_gives_the_same_answers(old, sim, release, nvidia):
    outputs = [
        compile_and_run(old, HERE / "program.cpp", release / "source", release),
        compile_and_run(sim, HERE / "program.cpp", ROOT, BUILD),
    ]
    varying = SENTENCES | {"id", "pid", "since", "until", "time", "seconds", "folder", "log"}
    assert_kept(*map(json.loads, outputs), varying)


def test_the_released_examples_compile_and_run(sim, release):
    examples = sorted((release / "source/examples/cpp").glob("*.cpp"))
    assert examples
    for example in examples:
        assert compile_and_run(sim, example, ROOT, BUILD), example
