# An outside project that gets libgyre from the git repository at GYRE_URL.
cmake_minimum_required(VERSION 3.25)
project(outsider LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(gyre GIT_REPOSITORY "${GYRE_URL}" GIT_TAG main)
FetchContent_MakeAvailable(gyre)

add_executable(outsider outsider.cpp)
target_link_libraries(outsider PRIVATE gyre::gyre)
