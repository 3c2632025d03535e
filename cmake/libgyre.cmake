# libgyre: the loop, its back ends and the pool. It needs only a C++23 compiler and threads.
find_package(Threads REQUIRED)

file(GLOB libgyre_sources CONFIGURE_DEPENDS
  src/loop/*.cpp src/pool/*.cpp src/backend/*.cpp src/io/*.cpp src/sim/*.cpp
  src/doctor/*.cpp)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(APPEND libgyre_sources src/doctor/stack/linux.cpp)
else()
  list(APPEND libgyre_sources src/doctor/stack/absent.cpp)
endif()

add_library(gyre_loop STATIC ${libgyre_sources})
add_library(gyre::gyre ALIAS gyre_loop)
target_compile_features(gyre_loop PUBLIC cxx_std_23)
target_include_directories(gyre_loop PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE src)
target_link_libraries(gyre_loop PUBLIC Threads::Threads)

option(GYRE_IO_URING "Build the io_uring back end, if liburing is installed" ON)
find_path(GYRE_URING_INCLUDE liburing.h)
find_library(GYRE_URING_LIBRARY uring)
if(GYRE_IO_URING AND GYRE_URING_INCLUDE AND GYRE_URING_LIBRARY)
  target_sources(gyre_loop PRIVATE src/backend/uring/ring.cpp)
  set_source_files_properties(src/backend/uring/ring.cpp
    PROPERTIES COMPILE_OPTIONS "-isystem;${GYRE_URING_INCLUDE}")
  target_link_libraries(gyre_loop PRIVATE "${GYRE_URING_LIBRARY}")
else()
  target_sources(gyre_loop PRIVATE src/backend/uring/absent.cpp)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_executable(libgyre_bench EXCLUDE_FROM_ALL bench/libgyre/measure.cpp)
  target_link_libraries(libgyre_bench PRIVATE gyre::gyre)
endif()
