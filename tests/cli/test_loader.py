"""The simulated loader against the real one, for files that are named by their paths."""

import random
import shutil
import sys

import pytest
from libraries import calls, compile_library, defines, load_report
from simulator import BUILD, not_under_qemu

pytestmark = not_under_qemu("the compiler and Python are the host's")


def both(sim, path, **variables):
    """What the real loader says, and our evidence and remedy. Both are empty if it loads."""
    opened = [sys.executable, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", path]
    real = sim.execute(opened, code=None, env=variables)
    ours = load_report(sim, path, "--python", sys.executable, env=variables)
    assert ours["verdict"] == ("wont-load" if real.returncode else "loads"), f"{real.stderr}\n{ours}"
    return (real.stderr, f"{ours['detail']} → {ours['remedy']}") if real.returncode else ("", "")


def loads(sim, path, **variables):
    return both(sim, path, **variables) == ("", "")


@pytest.fixture
def new(sim):
    """new/libmath.so.1 has `solve`, and old/libmath.so.1 lacks it."""
    compile_library(sim, "old/libmath.so.1", defines("add"))
    return compile_library(sim, "new/libmath.so.1", defines("add", "solve"))


def test_a_missing_library_is_named_with_the_file_that_needs_it(sim, new):
    real, ours = both(sim, compile_library(sim, "ext.so", calls("solve"), [new]))
    assert "libmath.so.1: cannot open" in real
    assert "ext.so needs libmath.so.1, which is nowhere that the loader looks" in ours
    assert "won't load" in sim.out("check", "ext.so", code=1)
    assert {gpu["verdict"] for gpu in sim.json("check", "ext.so", code=1)["targets"][0]["gpus"]} == {
        "wont-load"
    }


def test_the_library_path_beats_a_runpath_but_not_an_rpath(sim, new):
    old = str(sim.folder / "old")
    assert loads(
        sim, compile_library(sim, "a.so", calls("solve"), [new], rpath="$ORIGIN/new"), LD_LIBRARY_PATH=old
    )
    shadowed = compile_library(sim, "b.so", calls("solve"), [new], runpath="${ORIGIN}/new")
    assert loads(sim, shadowed)
    real, ours = both(sim, shadowed, LD_LIBRARY_PATH=old)
    assert "undefined symbol: solve" in real
    assert f"needs the symbol solve, and {old}/libmath.so.1, found through LD_LIBRARY_PATH, lacks it" in ours
    assert ours.endswith("Run `unset LD_LIBRARY_PATH`")
    assert both(sim, shadowed, LD_LIBRARY_PATH=f"/a:{old}:/b")[1].endswith("`export LD_LIBRARY_PATH=/a:/b`")


def test_an_empty_entry_of_the_library_path_is_the_current_folder(sim, new):
    extension = compile_library(sim, "ext.so", calls("solve"), [new])
    new.rename(sim.folder / new.name)
    assert loads(sim, extension, LD_LIBRARY_PATH="/nowhere;")
    assert not loads(sim, extension, LD_LIBRARY_PATH="/nowhere")


@pytest.mark.uninstrumented
def test_a_preload_beats_an_rpath(sim, new):
    extension = compile_library(sim, "ext.so", calls("solve"), [new], rpath="$ORIGIN/new")
    assert both(sim, extension, LD_PRELOAD=f"{sim.folder}/old/libmath.so.1")[1].endswith("`unset LD_PRELOAD`")
    assert loads(sim, extension, LD_PRELOAD="/nowhere/libmath.so.1")


def test_an_rpath_is_inherited_and_a_runpath_is_not(sim, new):
    middle = compile_library(sim, "new/libmiddle.so", calls("solve"), [new])
    assert loads(sim, compile_library(sim, "a.so", "", [middle], rpath="$ORIGIN/new"))
    assert not loads(sim, compile_library(sim, "b.so", "", [middle], runpath="$ORIGIN/new"))
    assert loads(sim, compile_library(sim, "c.so", "", [middle, new], runpath="$ORIGIN/new"))


def test_the_origin_of_a_link_is_the_folder_of_the_link(sim, new):
    extension = compile_library(sim, "ext.so", calls("solve"), [new], runpath="$ORIGIN/new")
    link = sim.folder / "old/ext.so"
    link.symlink_to(extension)
    assert not loads(sim, link)


def test_a_weak_symbol_may_be_missing(sim):
    assert loads(sim, compile_library(sim, "a.so", "__attribute__((weak)) " + calls("absent")))
    assert "no library that it loads has it" in both(sim, compile_library(sim, "b.so", calls("absent")))[1]


def test_python_supplies_its_own_symbols(sim):
    assert loads(sim, compile_library(sim, "a.so", calls("PyErr_Clear")))
    assert "and Python 3." in both(sim, compile_library(sim, "b.so", calls("PyErr_FromTheFuture")))[1]


@pytest.mark.parametrize(
    ("found", "error", "evidence"),
    [
        ("V1 { add; };", "version `V2' not found", "needs version V2"),
        ("V1 { add; solve; }; V2 { };", "undefined symbol: solve, version V2", "needs the symbol solve"),
        ("V1 { add; }; V2 { solve; }; V3 { };", "", ""),
    ],
)
def test_versions_are_checked_by_file_and_by_symbol(sim, found, error, evidence):
    source = defines("add", "solve")
    linked = compile_library(sim, "libmath.so.1", source, versions="V1 { add; }; V2 { solve; };")
    extension = compile_library(sim, "ext.so", calls("solve"), [linked], runpath="$ORIGIN")
    compile_library(sim, "libmath.so.1", source, versions=found)
    real, ours = both(sim, extension)
    assert (error in real, evidence in ours, bool(real)) == (True, True, bool(error))


@pytest.mark.parametrize(
    ("parameter", "abi", "cause"),
    [("std::string", 0, "in the other C++11 ABI"), ("std::string, bool", 1, "with other parameters")],
)
def test_a_near_miss_of_a_cxx_symbol_is_explained(sim, parameter, abi, cause):
    head = "#include <string>\nnamespace core {{ void report({}) {} }}\n"
    core = compile_library(
        sim, "libcore.so", head.format(parameter, "{}"), flags=[f"-D_GLIBCXX_USE_CXX11_ABI={abi}"]
    )
    source = head.format("std::string", ";") + 'void use() { core::report(""); }'
    ours = both(sim, compile_library(sim, "ext.so", source, [core], runpath="$ORIGIN"))[1]
    assert "which is core::report(std::string)" in ours
    assert cause in ours


@pytest.mark.parametrize("damage", [lambda _: b"", lambda _: b"<html>" * 30, lambda whole: whole[:2000]])
def test_a_damaged_library_stops_the_search_and_is_named(sim, new, damage):
    extension = compile_library(sim, "ext.so", calls("solve"), [new], runpath="$ORIGIN/old:$ORIGIN/new")
    (sim.folder / "old/libmath.so.1").write_bytes(damage(new.read_bytes()))
    opened = [sys.executable, "-c", f"import ctypes; ctypes.CDLL('{extension}')"]
    assert sim.execute(opened, code=None).returncode != 0
    result = sim.run("check", extension, code=1)
    assert "old/libmath.so.1, found through a RUNPATH, can't be loaded" in result.stdout
    assert "old/libmath.so.1: " in result.stderr


def test_a_library_for_another_word_size_is_passed_over(sim, new):
    extension = compile_library(sim, "ext.so", calls("solve"), [new], runpath="$ORIGIN/old:$ORIGIN/new")
    (sim.folder / "old/libmath.so.1").write_bytes(b"\x7fELF\x01" + new.read_bytes()[5:])
    assert loads(sim, extension)


def test_a_symbol_that_the_driver_lacks_is_blamed_on_it(sim, new):
    needs = [new, BUILD / "sim/libcuda.so.1"]
    extension = compile_library(sim, "ext.so", calls("cuFromTheFuture"), needs, rpath="$ORIGIN/new")
    assert load_report(sim, extension)["remedy"] == "Update NVIDIA's driver"
    nvidias = extension.rename(sim.folder / "libcudnn_engines.so.9")
    assert load_report(sim, nvidias)["verdict"] == "loads"


def test_a_program_is_started_without_python(sim, new):
    source = "void solve(void); int main(void) { solve(); }"
    sim.execute(["gcc", "-xc", "-", "-xnone", new, "-o", "program"], input=source)
    for folder, code, verdict in ("new", 0, "loads"), ("old", 127, "wont-load"):
        sim.execute(["./program"], code=code, env={"LD_LIBRARY_PATH": folder})
        assert load_report(sim, "program", env={"LD_LIBRARY_PATH": folder})["verdict"] == verdict


@pytest.mark.parametrize("machine", [["--gpu", "8.0"], ["--demo"]])
def test_a_path_for_another_machine_is_not_held_against_this_one(sim, new, machine):
    report = load_report(sim, compile_library(sim, "ext.so", calls("solve"), [new]), *machine)
    assert report["verdict"] == "not-checked"
    assert "another machine" in report["detail"]


def random_layout(sim, choose):
    """Yields whether each of some libraries loads, among three others that have two copies each."""

    def some(items):
        return choose.sample(items, choose.randint(0, len(items)))

    def paths():
        return {choose.choice(["rpath", "runpath"]): ":".join(f"$ORIGIN/../{one}" for one in some("xyz"))}

    linked = []
    for name in "abc":
        for folder in choose.sample("xyz", 2):
            needs = some(linked)
            exports = defines(name) if choose.random() < 0.8 else ""
            source = exports + calls(*(one.stem[3:] for one in needs))
            library = compile_library(sim, f"{folder}/lib{name}.so", source, needs, **paths())
        linked.append(library)
    for number in range(6):
        needs = choose.sample(linked, 2)
        root = compile_library(sim, f"root/{number}.so", calls(needs[0].stem[3:]), needs, **paths())
        for folders in some("xyz"), choose.sample("xyz", 3), []:
            yield loads(sim, root, LD_LIBRARY_PATH=":".join(folders))
    for folder in "xyz":
        shutil.rmtree(sim.folder / folder, ignore_errors=True)


def test_random_layouts_get_the_verdict_of_the_real_loader(sim):
    outcomes = [one for seed in range(4) for one in random_layout(sim, random.Random(seed))]
    assert min(outcomes.count(True), outcomes.count(False)) >= 10
