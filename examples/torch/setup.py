# Build it against the installed torch: pip install --no-build-isolation .
import gpudibs
from setuptools import setup

setup(
    name="doubling",
    version="1.0",
    ext_modules=[gpudibs.build.extension("doubling", ["doubling.cpp", "doubling_kernel.cu"], torch=True)],
    cmdclass=gpudibs.build.cmdclass(),
)
