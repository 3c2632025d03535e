cmake_minimum_required(VERSION 3.25)
project(gyre VERSION 0.1.0 LANGUAGES CXX)

option(GYRE_BUILD_RUNTIME "Build the JavaScript runtime, which needs V8" ${PROJECT_IS_TOP_LEVEL})
option(GYRE_BUILD_TESTS "Build the C++ tests, which need GoogleTest" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(PROJECT_IS_TOP_LEVEL)
  add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
endif()

include(cmake/libgyre.cmake)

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
