# The setuptools example's module, built with CMake. `pip install .` builds it through scikit-build-core.
cmake_minimum_required(VERSION 3.22)
project(squares CXX)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(gpudibs REQUIRED)

Python_add_library(squares MODULE WITH_SOABI ../setuptools/squares.cpp)
gpudibs_optional_cuda(squares SOURCES ../setuptools/squares.cu)
install(TARGETS squares DESTINATION .)
