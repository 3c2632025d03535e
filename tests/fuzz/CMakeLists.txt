# The fuzzers, a project of their own because they need Clang. `./dev test fuzz` builds and runs them.
cmake_minimum_required(VERSION 3.25)
project(gyre_fuzz LANGUAGES CXX)
enable_testing()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# The standard library's headers take most of the time, so each fuzzer is one unit.
set(CMAKE_UNITY_BUILD ON)
set(root "${PROJECT_SOURCE_DIR}/../..")
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
find_path(toolchain_include nghttp2/nghttp2.h REQUIRED)

# Builds NAME.cpp with SOURCES of src/native/FOLDER. Its test tries RUNS inputs from a fixed seed.
function(fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "FOLDER;LIBRARY;RUNS" SOURCES)
  list(TRANSFORM _SOURCES REPLACE ".+" "${root}/src/native/${_FOLDER}/\\0.cpp")
  add_executable(${name} ${_SOURCES} ${name}.cpp check.cpp)
  target_include_directories(${name} PRIVATE "${root}/src" "${root}/include")
  target_compile_options(${name} PRIVATE -O1 -gline-tables-only ${sanitizers}
                                         "-idirafter${toolchain_include}")
  target_link_options(${name} PRIVATE ${sanitizers})
  if(_LIBRARY)
    find_library(library_${_LIBRARY} ${_LIBRARY} REQUIRED)
    target_link_libraries(${name} PRIVATE "${library_${_LIBRARY}}")
  endif()
  add_test(NAME ${name} COMMAND ${name} -seed=1 -runs=${_RUNS} -max_total_time=4 -max_len=512
                                -len_control=0 -timeout=60 "-dict=${PROJECT_SOURCE_DIR}/${name}.dict")
endfunction()

fuzzer(http FOLDER http SOURCES chunk_line field_line parser start_line RUNS 100000)
fuzzer(http2 FOLDER http2 SOURCES connection receiving sending LIBRARY nghttp2 RUNS 50000)
fuzzer(url FOLDER url SOURCES host percent serialized url LIBRARY icuuc RUNS 50000)
fuzzer(deflate FOLDER zlib SOURCES deflate_block huffman match_finder LIBRARY z-ng RUNS 2000)
fuzzer(text FOLDER buffer SOURCES blocks unicode LIBRARY icuuc RUNS 30000)
