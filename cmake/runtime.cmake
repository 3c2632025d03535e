# The JavaScript runtime. docs/internals.md describes the steps.
include(cmake/v8.cmake)

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS src/engine/*.cpp src/explore/*.cpp
                                                    src/native/*.cpp)
add_library(gyre_runtime OBJECT ${runtime_sources} src/cli/flags.cpp src/cli/parse.cpp)
target_include_directories(gyre_runtime PUBLIC src PRIVATE "${PROJECT_BINARY_DIR}/generated")
target_compile_definitions(gyre_runtime PUBLIC GYRE_VERSION="${PROJECT_VERSION}"
                                               GYRE_NODE_VERSION="26.10.0")
target_link_libraries(gyre_runtime PUBLIC gyre::gyre)

# GCC 15 gives both falsely, for what a std::expected holds.
target_compile_options(gyre_runtime PRIVATE -Wno-free-nonheap-object -Wno-maybe-uninitialized)

# CMAKE_UNITY_BUILD makes a unit of each folder. V8's headers take most of a source's time.
set_target_properties(gyre_runtime PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS runtime_sources)
  string(REGEX REPLACE ".*/([^/]+)/([^/]+)/[^/]+$" "\\1_\\2" unit "${source}")
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${unit})
endforeach()

# Links the runtime with a library of the toolchain.
function(gyre_uses)
  foreach(name IN LISTS ARGN)
    find_library(GYRE_LIBRARY_${name} ${name} REQUIRED)
    target_link_libraries(gyre_runtime PUBLIC "${GYRE_LIBRARY_${name}}")
  endforeach()
endfunction()

find_path(GYRE_TOOLCHAIN_INCLUDE zlib-ng.h REQUIRED)
target_include_directories(gyre_runtime SYSTEM PUBLIC "${GYRE_TOOLCHAIN_INCLUDE}")
gyre_uses(cares nghttp2 icuuc ssl crypto z-ng brotlienc brotlidec zstd hdr_histogram)
# Last, so that no symbol which another library defines is taken from Node's.
target_link_libraries(gyre_runtime PUBLIC gyre_v8)
target_link_options(gyre_runtime PUBLIC LINKER:--as-needed)

# A folder of src/native that defines define_NAME is a module. Any other holds shared code.
set(native_modules "")
foreach(source IN LISTS runtime_sources)
  if(source MATCHES "/src/native/([^/]+)/")
    set(name "${CMAKE_MATCH_1}")
    file(STRINGS "${source}" definition REGEX "^void define_${name}\\(.*{")
    if(definition)
      string(APPEND native_modules "GYRE_NATIVE_MODULE(${name})\n")
    endif()
  endif()
endforeach()
file(CONFIGURE OUTPUT generated/native_modules.inc CONTENT "${native_modules}")

add_executable(gyre_pack src/pack/main.cpp)
target_link_libraries(gyre_pack PRIVATE gyre_runtime)

set(sources "${PROJECT_BINARY_DIR}/generated/sources.archive")
set(archive "${PROJECT_BINARY_DIR}/generated/library.archive")
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS lib/*.ts)
file(CONFIGURE OUTPUT generated/library_sources.txt CONTENT "${library_sources}")
add_custom_command(
  OUTPUT "${sources}"
  COMMAND "${GYRE_NODE}" "${PROJECT_SOURCE_DIR}/tools/link.ts" "${sources}"
  DEPENDS ${library_sources} "${PROJECT_BINARY_DIR}/generated/library_sources.txt" package.json
          tools/link.ts tools/module-syntax.ts
  COMMENT "Linking the library")
add_custom_command(
  OUTPUT "${archive}"
  COMMAND gyre_pack archive "${sources}" "${archive}"
  DEPENDS gyre_pack "${sources}"
  COMMENT "Making the snapshot and the code caches")
configure_file(src/cli/embedded.s.in generated/embedded.s @ONLY)
add_custom_command(
  OUTPUT generated/embedded.o
  COMMAND "${CMAKE_CXX_COMPILER}" -c -x assembler-with-cpp generated/embedded.s -o generated/embedded.o
  DEPENDS "${archive}" "${PROJECT_BINARY_DIR}/generated/embedded.s"
  COMMENT "Embedding the library")

add_executable(gyre src/cli/main.cpp "${PROJECT_BINARY_DIR}/generated/embedded.o")
target_link_libraries(gyre PRIVATE gyre_runtime)
include(cmake/napi.cmake)

add_custom_command(
  OUTPUT native.d.ts
  COMMAND gyre_pack typings native.d.ts
  DEPENDS gyre_pack
  COMMENT "Declaring the native modules")
add_custom_target(typings DEPENDS native.d.ts)
