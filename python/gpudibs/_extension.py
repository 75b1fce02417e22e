"""Makes a setuptools Extension that follows a build plan."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, cast

from setuptools import Extension

from . import _core
from ._results import Plan


class Recipe(NamedTuple):
    """How to build one extension. Each Extension that we make carries one, as `gpudibs_recipe`."""

    plan: Plan
    sources: list[str]  # also those that the plan leaves out
    nvcc_flags: list[str]
    device_link_flags: list[str]
    is_left_out: bool  # the module is defined in a .cu source, and the plan is for the CPU


def recipe_of(extension: Extension) -> Recipe | None:
    return getattr(extension, "gpudibs_recipe", None)


def torch_builder() -> Any:
    return import_module("torch.utils.cpp_extension")


def is_torch(extension: Extension) -> bool:
    return "c10" in extension.libraries


def is_kernel(source: object) -> bool:
    return str(source).endswith(".cu")


def _text(path: str) -> str:
    return Path(path).read_text(errors="replace") if os.path.isfile(path) else ""


def with_own_headers(sources: list[str], include_dirs: Sequence[str | os.PathLike[str]]) -> list[str]:
    """The sources, and the project's headers that they may include under any plan."""
    files = list(sources)
    for file in files:  # it grows as headers are found
        for name in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', _text(file), re.M):
            for folder in (os.path.dirname(file), *include_dirs):
                header = os.path.relpath(os.path.join(folder, name))
                if (
                    os.path.isfile(header)
                    and not header.startswith("..")
                    and "site-packages" not in header
                    and header not in files
                ):
                    files.append(header)
    return files


def _needs_its_kernels(sources: list[str]) -> bool:
    defining = [one for one in sources if re.search(r"PyInit_|PYBIND11_MODULE|NB_MODULE", _text(one))]
    return bool(sources) and all(map(is_kernel, defining or sources))


@cache
def _plan(torch: bool, _environment: frozenset[tuple[str, str]]) -> Plan:
    """A plan takes seconds, since it tries the compiler, so the extensions of one project share it."""
    if not torch:
        return _core.build_plan(None)
    module = import_module("torch")
    return _core.build_plan_for_torch(str(module.__version__), module.version.cuda or "")


def _cuda_link_flags(plan: Plan, libraries: list[str]) -> list[str]:
    if not plan.cuda or plan.toolkit is None:
        return []
    names = [name for name in libraries if not name.startswith("cudart")]  # the plan links it
    files = [plan.toolkit.libraries.get(name, f"-l{name}") for name in names]
    run_paths = [f"-Wl,-rpath,{folder}" for folder in plan.toolkit.run_paths if names]
    return [*files, *run_paths, *plan.link_flags]


def _torch_extension(name: str, sources: list[str], plan: Plan, options: dict[str, Any]) -> Extension:
    builder = torch_builder()
    if plan.cuda and plan.toolkit:
        builder.CUDA_HOME = plan.toolkit.root  # a CPU-only torch leaves it None
    if plan.cuda and import_module("torch").version.cuda:
        extension = builder.CUDAExtension(name, sources, **options)
        extension.libraries.remove("cudart")  # the plan links it, also where there is no libcudart.so
    else:
        extension = builder.CppExtension(name, sources, **options)
    return cast(Extension, extension)


def make_extension(
    name: str,
    sources: list[str],
    torch: bool,
    with_cuda: bool,
    flags: Mapping[str, Sequence[str]],
    options: dict[str, Any],
) -> Extension:
    libraries = options.get("libraries") or []
    of_cuda = list(filter(_core.is_cuda_library, libraries))
    follows_plan = with_cuda or of_cuda or any(map(is_kernel, sources))
    plan = _plan(torch, frozenset(os.environ.items())) if follows_plan else _core.plan_without_kernels()

    device_libraries = options.pop("dlink_libraries", ())
    relocatable = ["-rdc=true"] if options.pop("dlink", False) or device_libraries else []
    nvcc = [*plan.nvcc_flags, *flags.get("nvcc", ()), *relocatable]
    device_link = [f"-L{folder}" for folder in options.get("library_dirs", ())]
    device_link += [*(f"-l{library}" for library in device_libraries), *flags.get("nvcc_dlink", ())]
    recipe = Recipe(plan, sources, nvcc, device_link, not plan.cuda and _needs_its_kernels(sources))

    def add(key: str, values: Sequence[object]) -> None:
        options[key] = [*options.get(key, ()), *values]

    options["libraries"] = [library for library in libraries if library not in of_cuda]
    add("define_macros", [(define, None) for define in plan.defines])
    add("extra_link_args", _cuda_link_flags(plan, of_cuda))
    if plan.cuda and plan.toolkit:
        add("include_dirs", plan.toolkit.include_dirs)
    built = [source for source in sources if plan.cuda or not is_kernel(source)]

    cxx = list(flags.get("cxx", ()))
    if torch:
        extension = _torch_extension(
            name, built, plan, options | {"extra_compile_args": {"cxx": cxx, "nvcc": list(nvcc)}}
        )
    else:
        extension = Extension(name, list(built), extra_compile_args=cxx, **options)
    vars(extension)["gpudibs_recipe"] = recipe
    return extension
