"""Applies a build plan to setuptools, and to torch's extension builder."""

import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, cast

from setuptools import Extension
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError

from ._core import build_plan, plan_without_kernels
from ._results import Plan


class _Recipe(NamedTuple):
    """How to build one extension. Each Extension that we make carries one, as `gpudibs_recipe`."""

    decision: Plan
    nvcc_flags: list[str]


def _torch_builder() -> Any:
    return import_module("torch.utils.cpp_extension")


def _is_torch(extension: Extension) -> bool:
    return "c10" in extension.libraries


def _torch_extension(name: str, sources: list[str], decision: Plan, options: dict[str, Any]) -> Extension:
    builder = _torch_builder()
    if decision.cuda and decision.toolkit:
        builder.CUDA_HOME = decision.toolkit.root  # a CPU-only torch leaves it None
    if decision.cuda and import_module("torch").version.cuda:
        extension = builder.CUDAExtension(name, sources, **options)
        extension.libraries.remove("cudart")  # the plan links it, also where there is no libcudart.so
    else:
        extension = builder.CppExtension(name, sources, **options)
    return cast(Extension, extension)


def make_extension(
    name: str, sources: list[str], torch: bool, flags: Mapping[str, Sequence[str]], options: dict[str, Any]
) -> Extension:
    torch_cuda = import_module("torch").version.cuda if torch else None
    cuda_major = int(torch_cuda.split(".")[0]) if torch_cuda else None
    kernels = [source for source in sources if source.endswith(".cu")]
    decision = build_plan(cuda_major) if kernels else plan_without_kernels()
    cxx, nvcc = list(flags.get("cxx", ())), [*decision.nvcc_flags, *flags.get("nvcc", ())]

    def add(key: str, values: Sequence[object]) -> None:
        options[key] = [*options.get(key, ()), *values]

    add("depends", kernels)  # keeps them in an sdist that is made with no GPU
    add("define_macros", [(define, None) for define in decision.defines])
    add("extra_link_args", decision.link_flags)
    if decision.cuda and decision.toolkit:
        add("include_dirs", decision.toolkit.include_dirs)
    else:
        sources = [source for source in sources if source not in kernels]

    if torch:
        # With the plan's own -gencode flags, torch neither guesses targets nor parses TORCH_CUDA_ARCH_LIST.
        extension = _torch_extension(
            name, sources, decision, options | {"extra_compile_args": {"cxx": cxx, "nvcc": nvcc}}
        )
    else:
        extension = Extension(name, list(sources), extra_compile_args=cxx, **options)
    vars(extension)["gpudibs_recipe"] = _Recipe(decision, nvcc)
    return extension


class _Planned(build_ext):
    """Adds each extension's feature record, and compiles the kernels that torch will not."""

    def build_extensions(self) -> None:
        listed = [(extension, extension.sources, extension.extra_objects) for extension in self.extensions]
        try:
            for extension in self.extensions:
                if recipe := getattr(extension, "gpudibs_recipe", None):
                    self._prepare(extension, *recipe)
            super().build_extensions()
        finally:
            # Later commands list the sources, and must not meet generated ones.
            for extension, sources, objects in listed:
                extension.sources, extension.extra_objects = sources, objects

    def _prepare(self, extension: Extension, decision: Plan, nvcc_flags: list[str]) -> None:
        for line in (*(f"warning: {warning}" for warning in decision.warnings), decision.reason):
            print(f"gpudibs: {extension.name}: {line}", file=sys.stderr)
        folder = Path(self.build_temp, extension.name)
        folder.mkdir(parents=True, exist_ok=True)
        # The generated source is rewritten only when the plan changes, which then rebuilds the extension.
        record, content = (
            folder / "gpudibs_features.cpp",
            f"{decision.feature_source}// {nvcc_flags}\n",
        )
        if not record.exists() or record.read_text() != content:
            record.write_text(content)
            self.force = True
        extension.sources = [*extension.sources, str(record)]
        if _is_torch(extension) or decision.toolkit is None:
            return
        kernels = [source for source in map(str, extension.sources) if source.endswith(".cu")]
        objects = [str(folder / f"{number}-{Path(kernel).stem}.o") for number, kernel in enumerate(kernels)]
        for kernel, output in zip(kernels, objects, strict=True):
            self._compile_kernel([decision.toolkit.nvcc, "-c", kernel, "-o", output], extension, nvcc_flags)
        extension.sources = [source for source in extension.sources if source not in kernels]
        extension.extra_objects = [*extension.extra_objects, *objects]

    def _compile_kernel(self, command: list[str], extension: Extension, flags: list[str]) -> None:
        command += ["-g", "-O0"] if self.debug else ["-O3", "-DNDEBUG"]
        command += [f"-I{folder}" for folder in (*extension.include_dirs, *self.include_dirs)]
        command += [
            f"-D{name}" if value is None else f"-D{name}={value}" for name, value in extension.define_macros
        ]
        command += flags
        print(shlex.join(command), flush=True)
        if subprocess.run(command, check=False).returncode != 0:
            raise CompileError(f"nvcc could not compile {command[2]}")


def on_top_of(base: type) -> type:
    """The build_ext command that adds the plan to another one."""
    return _Planned if issubclass(_Planned, base) else type("build_ext", (_Planned, base), {})


class BuildExtensions(_Planned):
    """The build_ext command. It takes torch's builder as a base only if an extension is torch's."""

    def __new__(cls, distribution: Any, **options: Any) -> Any:
        if not any(map(_is_torch, distribution.ext_modules or ())):
            return super().__new__(cls)
        return on_top_of(_torch_builder().BuildExtension)(distribution, **options)

    @classmethod
    def with_options(cls, **options: Any) -> type:
        """Return this command with options for torch's builder, as `BuildExtension.with_options` does."""
        return on_top_of(_torch_builder().BuildExtension.with_options(**options))
