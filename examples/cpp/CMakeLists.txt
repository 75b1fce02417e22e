# A project of its own. After `cmake --install`, build it with:
#   cmake -S examples/cpp -B build/examples -DCMAKE_PREFIX_PATH=<prefix> && cmake --build build/examples
cmake_minimum_required(VERSION 3.22)
project(gpudibs_examples CXX)

find_package(gpudibs REQUIRED)

foreach(example pick claim runtime)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE gpudibs::gpudibs)
endforeach()
