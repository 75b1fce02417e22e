import gpudibs
from setuptools import setup

setup(
    ext_modules=[gpudibs.build.extension("squares", ["squares.cpp", "squares.cu"])],
    cmdclass=gpudibs.build.cmdclass(),
)
