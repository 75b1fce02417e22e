"""Compares a release's JSON with today's. Keys may be added and sentences reworded; facts must stay."""

import re

SENTENCES = {"detail", "summary", "warnings", "problems", "wants", "evidence", "remedy", "note"}


def facts(value, varying, path=""):
    """Each leaf and each list's length, by path. Under a key in `varying`, only a leaf's type is kept."""
    if isinstance(value, dict):
        found, parts = {path: "object"}, {f"{path}.{key}": part for key, part in value.items()}
    elif isinstance(value, list):
        found, parts = {path: f"list of {len(value)}"}, {f"{path}[{at}]": one for at, one in enumerate(value)}
    else:
        key = re.sub(r".*\.|\[\d+\]", "", path)
        return {path: type(value).__name__ if key in varying else value}
    for name, part in parts.items():
        found |= facts(part, varying, name)
    return found


def assert_kept(released, today, varying=SENTENCES):
    before, now = facts(released, varying), facts(today, varying)
    changes = [
        f"{path} was {value!r}, and is " + (repr(now[path]) if path in now else "missing")
        for path, value in before.items()
        if path not in now or now[path] != value
    ]
    assert released, "the release reported nothing"
    assert not changes, "\n".join(changes)


def features_by_name(report):
    """A later release may know more features, so their positions are not compared."""
    return report | {"features": {one["name"]: one for one in report["features"]}}
