"""The build_ext command for planned extensions. It compiles in parallel, and only what has changed."""

import copy
import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from setuptools import Extension
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError

from . import _core
from ._extension import Recipe, is_kernel, is_torch, recipe_of, torch_builder, with_own_headers


def _with_torchs_standard(flags: list[str]) -> list[str]:
    """Adds the version of C++ that the installed torch's headers need, unless the flags name one."""
    if any(flag.startswith(("-std", "--std")) for flag in flags):
        return flags
    rules = Path(torch_builder().__file__).parents[1] / "share/cmake/Caffe2/public/utils.cmake"
    found = re.search(r"CXX_STANDARD (\d+)", rules.read_text() if rules.exists() else "")
    return [*flags, f"-std=c++{found[1] if found else 17}"]


def _encoded(words: list[str]) -> list[bytes]:
    return list(map(os.fsencode, words))


def _compile_source(compiler: Any, jobs: int, source: str, extra_postargs: list[str], **options: Any) -> str:
    (output,) = compiler.object_filenames([source], output_dir=options["output_dir"])
    settings = [
        getattr(compiler, name, None) for name in ("compiler_so", "compiler_so_cxx", "include_dirs", "macros")
    ]
    flags = [*extra_postargs, "-MD", "-MF", f"{output}.d"]
    make = partial(type(compiler).compile, compiler, [source], extra_postargs=flags, **options)
    _core.remake(os.fsencode(output), ascii([settings, flags, options]), jobs, make)
    return str(output)


class _Planned(build_ext):
    def finalize_options(self) -> None:
        # torch's builder sets `force` by itself, so note first whether the user has.
        self._starts_afresh = self.force or self.get_finalized_command("build").force
        super().finalize_options()
        self._recipes = [(one, recipe) for one in self.extensions if (recipe := recipe_of(one))]
        left_out = [extension for extension, recipe in self._recipes if recipe.is_left_out]
        self.extensions = [extension for extension in self.extensions if extension not in left_out]

    def get_source_files(self) -> list[str]:
        """An sdist gets the same files under any plan."""
        files = [
            file
            for one, recipe in self._recipes
            for file in with_own_headers(recipe.sources, one.include_dirs)
        ]
        return list(dict.fromkeys([*super().get_source_files(), *files]))

    def run(self) -> None:
        for extension, recipe in self._recipes:
            lines = [*(f"warning: {warning}" for warning in recipe.plan.warnings), recipe.plan.reason]
            for line in lines + ["it is left out, since it needs its .cu sources"] * recipe.is_left_out:
                print(f"gpudibs: {extension.name}: {line}", file=sys.stderr)
        super().run()

    def build_extension(self, ext: Extension) -> None:
        recipe = recipe_of(ext)
        if recipe is None:
            super().build_extension(ext)
            return
        folder = Path(self.build_temp, ext.name)
        if self._starts_afresh:
            shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        # Other threads may be building other extensions, so this one gets a command and a compiler of its own.
        command, extension = copy.copy(self), copy.copy(ext)
        command.force = True  # setuptools knows nothing of headers, so the choice of what to compile is ours
        compiler: Any = copy.copy(self.compiler)
        command.compiler, compiler.force = compiler, False
        extension.sources = [
            *(one for one in ext.sources if not is_kernel(one)),
            self._write_record(ext, recipe, folder),
        ]
        if is_torch(ext):
            compiler.__dict__.pop("_compile", None)  # torch's own is not safe in parallel
            extension.extra_compile_args = _with_torchs_standard(vars(ext)["extra_compile_args"]["cxx"])
        compiler.compile = partial(self._compile, compiler, ext, recipe, folder)
        super(_Planned, command).build_extension(extension)

    @staticmethod
    def _write_record(extension: Extension, recipe: Recipe, folder: Path) -> str:
        """Writes the feature record's source. It changes with what is linked, so that the link is then done again."""
        linked = [extension.sources, extension.libraries, extension.library_dirs, extension.extra_link_args]
        record, content = folder / "gpudibs_features.cpp", f"{recipe.plan.feature_source}// {linked!a}\n"
        if not record.exists() or record.read_text() != content:
            record.write_text(content)
        return str(record)

    def _compile(
        self,
        compiler: Any,
        extension: Extension,
        recipe: Recipe,
        folder: Path,
        sources: list[str],
        **options: Any,
    ) -> list[str]:
        """Stands in for a compiler's `compile`, and adds the kernels. The library limits how many compilers run."""
        jobs = self.parallel if type(self.parallel) is int else recipe.plan.jobs
        options |= {"output_dir": str(folder), "depends": None}
        kernels = [str(source) for source in extension.sources if is_kernel(source)]
        with ThreadPoolExecutor(jobs + 1) as pool:
            objects = (
                [pool.submit(self._compile_kernels, extension, recipe, kernels, folder, jobs)]
                if kernels
                else []
            )
            objects += [pool.submit(_compile_source, compiler, jobs, source, **options) for source in sources]
            try:
                return [one.result() for one in objects]
            finally:
                pool.shutdown(cancel_futures=True)

    def _compile_kernels(
        self, extension: Extension, recipe: Recipe, sources: list[str], folder: Path, jobs: int
    ) -> str:
        toolkit, output = recipe.plan.toolkit, str(folder / "kernels.o")
        if toolkit is None:
            raise CompileError(f"there is no nvcc for {sources[0]}")
        if is_torch(extension):
            flags = _with_torchs_standard(
                [*torch_builder().COMMON_NVCC_FLAGS, *vars(extension)["extra_compile_args"]["nvcc"]]
            )
        else:
            flags = [*(["-g", "-O0"] if self.debug else ["-O3", "-DNDEBUG"]), *recipe.nvcc_flags]
        flags += [f"-I{one}" for one in (*extension.include_dirs, *self.include_dirs)]
        flags += [
            f"-D{name}" if value is None else f"-D{name}={value}" for name, value in extension.define_macros
        ]
        flags += [f"-U{name}" for name in extension.undef_macros]
        flags += [f"-L{one}" for one in toolkit.library_dirs]
        succeeded, log = _core.compile_kernels(
            os.fsencode(output),
            _encoded(sources),
            _encoded([toolkit.nvcc, *flags]),
            os.fsencode(toolkit.host_compiler),
            _encoded(recipe.device_link_flags),
            jobs,
        )
        print(log, end="", flush=True)
        if not succeeded:
            raise CompileError(f"nvcc could not compile the kernels of {extension.name}")
        return output


def on_top_of(base: type) -> type:
    """The build_ext command that adds the plan to another one."""
    return _Planned if issubclass(_Planned, base) else type("build_ext", (_Planned, base), {})


class BuildExtensions(_Planned):
    """The build_ext command. It takes torch's builder as a base only if an extension is torch's."""

    def __new__(cls, distribution: Any = None, **options: Any) -> Any:
        if distribution is None or not any(map(is_torch, distribution.ext_modules or ())):
            return super().__new__(cls)
        return on_top_of(torch_builder().BuildExtension)(distribution, **options)

    @classmethod
    def with_options(cls, **options: Any) -> type:
        """Return this command with options for torch's builder, as `BuildExtension.with_options` does."""
        return on_top_of(torch_builder().BuildExtension.with_options(**options))
