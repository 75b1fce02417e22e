"""The shape of the source, as docs/architecture.md describes it."""

import re

import pytest
from simulator import ROOT

ARCHITECTURE = (ROOT / "docs/architecture.md").read_text()
# The table of folders, from the top down.
FOLDERS = re.findall(r"^\| `src/(\w+)/`", ARCHITECTURE, re.M)

SOURCES = sorted(
    path
    for folder in ("src", "include", "c", "cli", "python/bindings")
    for path in (ROOT / folder).rglob("*.?pp")
)
TORCH_VERSION = "torch/version.h"  # the feature record takes it, where it is at hand
PURE = ("src/base/", "src/model/", "src/cuda/", "src/select/", "src/claims/rules/", "src/claims/record")


def name(path):
    return path.relative_to(ROOT).as_posix()


def includes(path, bracket):
    return re.findall(rf'^\s*#\s*include {bracket}([^">]+)', path.read_text(), re.M)


def under(*prefixes):
    found = [path for path in SOURCES if name(path).startswith(prefixes)]
    assert found
    return found


def offenders(paths, bracket, is_wrong):
    return [(name(path), header) for path in paths for header in includes(path, bracket) if is_wrong(header)]


def is_system_header(header):
    """Anything but the portable part of the standard library, and the libraries that we build with."""
    if header.startswith(("fmt/", "nlohmann/", "nanobind/")) or header == TORCH_VERSION:
        return False
    return "." in header or header in ("cerrno", "csignal")


def test_the_table_lists_every_folder():
    assert sorted(FOLDERS) == sorted(path.name for path in (ROOT / "src").iterdir())


def test_only_the_sources_of_a_platform_include_system_headers():
    portable = set(SOURCES) - set(
        under(*(f"src/platform/{one}/" for one in ("posix", "linux", "macos", "windows")))
    )
    assert offenders(portable, "<", is_system_header) == []
    assert offenders(portable, '"', re.compile("platform/.*/").match) == []
    assert [name(path) for path in portable if re.search(r"\berrno\b", path.read_text())] == []


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_uses_only_those_above_it(folder):
    allowed = {"gpudibs", *FOLDERS[: FOLDERS.index(folder) + 1]}
    assert offenders(under(f"src/{folder}/"), '"', lambda header: header.split("/")[0] not in allowed) == []


def test_the_rules_are_pure():
    pure = ("gpudibs/", *(prefix.removeprefix("src/") for prefix in PURE))
    assert offenders(under(*PURE), '"', lambda header: not header.startswith(pure)) == []
    assert [name(path) for path in under(*PURE) if re.search(r"::now\(|getenv", path.read_text())] == []


def test_a_vendor_is_known_only_through_the_interface():
    def is_a_vendors(header):
        return re.match("vendors/.*/", header) and header != "vendors/nvidia/smi/parse.hpp"  # a saved format

    assert offenders(set(SOURCES) - set(under("src/vendors/")), '"', is_a_vendors) == []


def test_public_headers_include_only_each_other():
    assert offenders(under("include/"), '"', lambda header: not header.startswith("gpudibs/")) == []
    assert offenders(under("include/"), "<", lambda header: "/" in header and header != TORCH_VERSION) == []


def test_the_command_and_the_bindings_reach_no_rule():
    allowed = ("gpudibs/", "base/", "platform/", "model/fields/")  # the last describes the public values
    faces = under("c/", "cli/", "python/")
    assert offenders(faces, '"', lambda header: "/" in header and not header.startswith(allowed)) == []


def test_the_api_folder_shares_nothing_but_public_functions():
    assert [name(path) for path in under("src/api/") if path.suffix != ".cpp"] == []


def test_unit_tests_mirror_the_source():
    unit = ROOT / "tests/unit"
    folders = {path.parent.relative_to(unit) for path in unit.rglob("*_test.cpp")}
    assert [folder for folder in folders if not (ROOT / "src" / folder).is_dir()] == []
