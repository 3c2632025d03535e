# A project of its own, over an installed libgyre. docs/libgyre.md has the commands.
cmake_minimum_required(VERSION 3.25)
project(gyre_examples LANGUAGES CXX)

find_package(gyre 0.1 REQUIRED)

foreach(example echo chat hash)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE gyre::gyre)
endforeach()
