"""Prints a line for each public fact about the gpudibs package on the path: names, parameters and bases."""

import inspect

import gpudibs

PROTOCOLS = {"__bool__", "__enter__", "__exit__", "__version__"}


def is_public(name):
    return not name.startswith("_") or name in PROTOCOLS


def describe_parameters(path, function):
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # it is native
        return
    for position, one in enumerate(one for one in parameters if one.name != "self"):
        if not is_public(one.name):
            continue
        if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY):
            print(f"{path} takes {one.name}")
        if one.kind == one.POSITIONAL_OR_KEYWORD:
            print(f"{path} takes {one.name} at position {position}")
        if one.default is not one.empty:
            print(f"{path} has the default {one.name}={one.default!r}")


def describe(path, value):
    print(path)
    if inspect.ismodule(value):
        for name in value.__all__:
            describe(f"{path}.{name}", getattr(value, name))
    elif inspect.isclass(value):
        describe_parameters(path, value)
        for base in value.__mro__:
            if is_public(base.__name__):
                print(f"{path} derives from {base.__name__}")
            for name in filter(is_public, {*vars(base), *vars(base).get("__annotations__", ())}):
                describe(f"{path}.{name}", getattr(value, name, None))
    elif callable(value):
        describe_parameters(path, value)


describe("gpudibs", gpudibs)
