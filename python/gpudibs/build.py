"""Build an extension with CUDA where the plan says so, and for the CPU where not."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _core
from ._described import Toolkit
from ._results import Plan

if TYPE_CHECKING:
    from setuptools import Extension

__all__ = ["Plan", "Toolkit", "cmdclass", "extension", "get_include", "plan"]


def plan(*, cuda_major: int | None = None) -> Plan:
    """Decide whether and how to build with CUDA. With `cuda_major`, only a toolkit of that version will do.

    Raises NoDeviceError if FORCE_CUDA=1 can't be met.
    """
    return _core.build_plan(cuda_major)


def get_include() -> str:
    """Return the folder that holds <gpudibs/build_features.hpp>."""
    return os.path.join(os.path.dirname(__file__), "include")


def extension(
    name: str,
    sources: Iterable[str | os.PathLike[str]],
    *,
    torch: bool = False,
    with_cuda: bool = False,
    extra_compile_args: Sequence[str] | Mapping[str, Sequence[str]] = (),
    **options: Any,
) -> "Extension":
    """Return a setuptools Extension that has the .cu sources and WITH_CUDA only if the plan says CUDA.

    torch: make it a PyTorch extension.
    with_cuda: follow the plan even with no .cu source, for C++ that only needs WITH_CUDA or CUDA's headers.
    extra_compile_args: for the C++ compiler, or a mapping with 'cxx' and 'nvcc' lists.
    options: those of Extension, and torch's `dlink` and `dlink_libraries`. CUDA's own `libraries`, such as 'cublas',
        are linked only if the plan says CUDA.
    """
    from ._extension import make_extension

    flags = extra_compile_args if isinstance(extra_compile_args, Mapping) else {"cxx": extra_compile_args}
    options["include_dirs"] = [*options.get("include_dirs", ()), get_include()]
    return make_extension(name, [os.fspath(source) for source in sources], torch, with_cuda, flags, options)


def cmdclass(build_ext: type | None = None, **options: Any) -> dict[str, Any]:
    """Return the `cmdclass` for setup() that builds these extensions.

    build_ext: the command that the project had, such as torch's `BuildExtension.with_options(...)`.
    options: those of torch's `BuildExtension.with_options`.
    """
    from ._setuptools import BuildExtensions, on_top_of

    if build_ext and options:
        raise TypeError("give cmdclass() a command or options, not both")
    if build_ext:
        return {"build_ext": on_top_of(build_ext)}
    return {"build_ext": BuildExtensions.with_options(**options) if options else BuildExtensions}
