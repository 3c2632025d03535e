cmake_minimum_required(VERSION 3.25)
project(gyre VERSION 0.1.0 LANGUAGES CXX)

option(GYRE_BUILD_RUNTIME "Build the JavaScript runtime, which needs V8" OFF)
option(GYRE_BUILD_TESTS "Build the C++ tests, which need GoogleTest" OFF)
option(GYRE_INSTALL "Install libgyre" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(PROJECT_IS_TOP_LEVEL)
  add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
  if(CMAKE_UNITY_BUILD) # GCC takes the sources of a unit for headers.
    add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
endif()

include(cmake/libgyre.cmake)

if(GYRE_INSTALL)
  include(cmake/install.cmake)
endif()

if(GYRE_PEERS)
  add_subdirectory(bench/libgyre)
endif()

if(GYRE_BUILD_RUNTIME)
  include(cmake/runtime.cmake)
endif()

if(GYRE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests/libgyre)
  if(GYRE_BUILD_RUNTIME)
    add_subdirectory(tests/addons)
  endif()
endif()
