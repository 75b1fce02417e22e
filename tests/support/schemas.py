"""Holds the command's JSON to the published schemas."""

import functools
import json
from pathlib import Path

import jsonschema

FOLDER = Path(__file__).resolve().parents[2] / "docs/schemas"
SHARED = {"submit": "jobs", "wait": "jobs", "results": "sweep"}
BY_KEY = {"hosts": "hosts", "groups": "means"}


@functools.cache
def validator(name):
    """The published schemas allow keys that a later release adds. Today's output may have none but theirs."""
    schema = json.loads((FOLDER / f"{name}.json").read_text())
    for definition in (schema, *schema["$defs"].values()):
        definition["additionalProperties"] = False
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def parse(command, output):
    """What `gpudibs COMMAND --json` printed. It raises if that does not fit the command's schema."""
    document = json.loads(output)
    by_content = [name for key, name in BY_KEY.items() if key in document]
    validator(by_content[0] if by_content else SHARED.get(command, command)).validate(document)
    return document
