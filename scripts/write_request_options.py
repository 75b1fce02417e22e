"""Writes what comes from the table of request options but is kept in the tree: Python's stub, and the manual's table.

With --check it writes nothing, and fails if either is out of date.
"""

import json
import re
import sys
from pathlib import Path

from gpudibs._core import request_options

ROOT = Path(__file__).resolve().parent.parent
STUB = ROOT / "python/gpudibs/_request.pyi"
MANUAL = ROOT / "docs/picking.md"

STUB_HEAD = """\
# Written by `make options` from src/model/request_options.cpp.

from collections.abc import Iterable
from typing import Literal, TypedDict

from ._target import Target

class Request(TypedDict, total=False):
"""
TABLE_HEAD = "| Option | Meaning |\n|---|---|\n"


def wanted() -> dict[Path, str]:
    stub, table = STUB_HEAD, TABLE_HEAD
    for keyword, annotation, letter, name, placeholder, meaning in request_options():
        choices = json.dumps(placeholder.split("|")) if annotation == "Literal" else ""
        stub += f"    {keyword}: {annotation}{choices} | None\n"
        flag = f"--{name} {placeholder}".strip().replace("|", "\\|")
        table += f"| {f'`-{letter}`, ' if letter else ''}`{flag}` | {meaning} |\n"
    manual = re.sub(re.escape(TABLE_HEAD) + r"(\|.*\n)*", lambda _: table, MANUAL.read_text(), count=1)
    return {STUB: stub, MANUAL: manual}


for path, content in wanted().items():
    if "--check" not in sys.argv:
        path.write_text(content)
    elif path.read_text() != content:
        sys.exit(f"{path} is out of date: run `make options`")
