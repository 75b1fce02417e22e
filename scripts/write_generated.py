"""Writes the files that are derived from C++'s tables but kept in the tree.

The request options give Python's keywords and a table in the manual. The descriptions of values give the stub of
Python's classes and the JSON Schemas. With --check it writes nothing, and fails if a file is out of date.
"""

import ast
import json
import re
import sys
from pathlib import Path
from typing import Any

from gpudibs import _results
from gpudibs._core import request_options, value_classes

ROOT = Path(__file__).resolve().parent.parent
CLASSES = value_classes()
Schema = dict[str, Any]

# Each JSON document is a class, or an object whose one key holds a list of a class.
DOCUMENTS: dict[str, str | tuple[str, str]] = {
    "build-plan": "Plan",
    "check": ("targets", "CheckReport"),
    "doctor": ("findings", "Finding"),
    "features": ("features", "Feature"),
    "hold": "Hold",
    "hosts": ("hosts", "HostStatus"),
    "jobs": ("jobs", "Job"),
    "means": "Means",
    "pick": "Decision",
    "pressure": "PressureReport",
    "snapshot": "Status",
    "status": "Status",
    "sweep": "SweepReport",
    "usage": "Usage",
}
JSON_ONLY = {"Problem", "Usage", "PressureReport", "GpuPressure"}  # Python returns none of these
SCALARS = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}

REQUEST_HEAD = """\
# Written by `make generated` from src/model/request_options.cpp.

from collections.abc import Iterable
from typing import Literal, TypedDict

from ._target import Target

class Request(TypedDict, total=False):
"""
VALUES_HEAD = """\
# Written by `make generated` from src/model/fields.
# fmt: off

from typing import Literal

from . import _results
from ._value import Value
"""
TABLE_HEAD = "| Option | Meaning |\n|---|---|\n"


def request_files() -> dict[str, str]:
    stub, table = REQUEST_HEAD, TABLE_HEAD
    for keyword, annotation, letter, name, placeholder, meaning in request_options():
        choices = json.dumps(placeholder.split("|")) if annotation == "Literal" else ""
        stub += f"    {keyword}: {annotation}{choices} | None\n"
        flag = f"--{name} {placeholder}".strip().replace("|", "\\|")
        table += f"| {f'`-{letter}`, ' if letter else ''}`{flag}` | {meaning} |\n"
    manual = (ROOT / "docs/picking.md").read_text()
    manual = re.sub(re.escape(TABLE_HEAD) + r"(\|.*\n)*", lambda _: table, manual, count=1)
    return {"python/gpudibs/_request.pyi": stub, "docs/picking.md": manual}


def python_name(word: re.Match[str]) -> str:
    """What Python has for a described class: a string for a Problem, and the subclass where there are methods."""
    if word[0] == "Problem":
        return "str"
    return f"_results.{word[0]}" if word[0] in vars(_results) else word[0]


def values_stub() -> str:
    stub = VALUES_HEAD
    for name, (doc, _, fields) in CLASSES.items():
        if name in JSON_ONLY:
            continue
        stub += f"\nclass {name}(Value):\n" + ("" if name in vars(_results) else f'    """{doc}"""\n')
        for key, (annotation, _) in fields.items():
            stub += f"    {key}: {re.sub(r'[A-Z][A-Za-z]+', python_name, annotation)}\n"
    return stub


class SchemaWriter:
    """Turns annotations into JSON Schemas, and gathers the definitions of the classes that they name."""

    def __init__(self, left_out: set[str]) -> None:
        self.left_out = left_out  # the traits of the fields that the document lacks
        self.definitions: Schema = {}

    def of(self, annotation: ast.expr) -> Schema:
        match annotation:
            case ast.BinOp(left=present):
                return {"anyOf": [self.of(present), {"type": "null"}]}
            case ast.Subscript(value=ast.Name(id="list"), slice=item):
                return {"type": "array", "items": self.of(item)}
            case ast.Subscript(value=ast.Name(id="dict"), slice=ast.Tuple(elts=[_, value])):
                return {"type": "object", "additionalProperties": self.of(value)}
            case ast.Subscript(slice=choices):
                return {"enum": list(ast.literal_eval(choices))}
            case ast.Name(id=name) if name in CLASSES:
                if name not in self.definitions:
                    self.definitions[name] = {}  # a Device has Devices as its slices
                    self.definitions[name] = self.of_class(name)
                return {"$ref": f"#/$defs/{name}"}
            case ast.Name(id="object"):
                return {}
        return {"type": SCALARS[ast.unparse(annotation)]}

    def of_class(self, name: str) -> Schema:
        doc, _, fields = CLASSES[name]
        schema: Schema = {"description": doc, "type": "object", "properties": {}, "required": []}
        for key, (annotation, trait) in fields.items():
            if trait == "inlined":
                inner = self.of_class(annotation.removesuffix(" | None"))
                schema["properties"] |= inner["properties"]
                schema["required"] += [] if annotation.endswith(" | None") else inner["required"]
            elif trait not in self.left_out:
                schema["properties"][key] = self.of(ast.parse(annotation, mode="eval").body)
                schema["required"].append(key)
        return schema


def dumped(value: object, depth: int = 0) -> str:
    """JSON with a line for each property of a class."""
    if not isinstance(value, dict):
        return json.dumps(value)
    lines = [
        f"{json.dumps(key)}: {dumped(item, depth + 1) if key != 'properties' else properties(item, depth + 1)}"
        for key, item in value.items()
    ]
    return block(lines, depth)


def properties(schemas: Schema, depth: int) -> str:
    return block([f"{json.dumps(key)}: {json.dumps(schema)}" for key, schema in schemas.items()], depth)


def block(lines: list[str], depth: int) -> str:
    indent = "  " * depth
    return "{\n" + ",\n".join(f"{indent}  {line}" for line in lines) + f"\n{indent}}}"


def schema_of(document: str) -> str:
    writer = SchemaWriter({"python_only", "status_only"} if document == "snapshot" else {"python_only"})
    match DOCUMENTS[document]:
        case (key, name):
            items = {"type": "array", "items": writer.of(ast.Name(name))}
            root = {"type": "object", "properties": {key: items}, "required": [key]}
        case name:
            root = writer.of_class(str(name))
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": f"gpudibs {document}"}
    return dumped(head | root | {"$defs": writer.definitions}) + "\n"


files = request_files() | {"python/gpudibs/_described.pyi": values_stub()}
files |= {f"docs/schemas/{document}.json": schema_of(document) for document in DOCUMENTS}
for file, content in files.items():
    if "--check" not in sys.argv:
        (ROOT / file).write_text(content)
    elif (ROOT / file).read_text() != content:
        sys.exit(f"{file} is out of date: run `make generated`")
