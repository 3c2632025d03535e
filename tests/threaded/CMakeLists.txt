# The parts of the runtime that share memory between threads and need no V8, for the sanitizers.
find_package(GTest REQUIRED)
find_library(GYRE_LIBRARY_z-ng z-ng REQUIRED)
find_path(GYRE_TOOLCHAIN_INCLUDE zlib-ng.h REQUIRED)

set(parts engine/buffer_memory native/zlib/deflate_block native/zlib/huffman
          native/zlib/match_finder native/zlib/segmenter)
list(TRANSFORM parts REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0.cpp")
add_executable(threaded_tests ${parts} buffer_memory_test.cpp segmenter_test.cpp)
target_include_directories(threaded_tests PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_include_directories(threaded_tests SYSTEM PRIVATE "${GYRE_TOOLCHAIN_INCLUDE}")
target_link_libraries(threaded_tests PRIVATE gyre::gyre GTest::gtest_main "${GYRE_LIBRARY_z-ng}")
