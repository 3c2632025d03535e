# Defines gyre_v8. Distributions ship V8 only inside Node's shared library; a standalone V8 would
# replace this file and nothing else.
find_path(GYRE_V8_INCLUDE v8.h PATH_SUFFIXES node REQUIRED)
find_library(GYRE_V8_LIBRARY NAMES libnode.so.147 REQUIRED)

# Node's folder also holds the headers of its own OpenSSL, zlib and libuv, which must stay hidden.
file(GLOB v8_headers RELATIVE "${GYRE_V8_INCLUDE}" "${GYRE_V8_INCLUDE}/v8*.h")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/v8")
foreach(header IN LISTS v8_headers ITEMS cppgc libplatform)
  file(CREATE_LINK "${GYRE_V8_INCLUDE}/${header}" "${PROJECT_BINARY_DIR}/v8/${header}" SYMBOLIC)
endforeach()

# gyre loads a copy that starts faster.
find_program(GYRE_NODE node REQUIRED)
set(v8_copy "${PROJECT_BINARY_DIR}/lib/libnode.so.147")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
add_custom_command(
  OUTPUT "${v8_copy}"
  COMMAND "${GYRE_NODE}" "${PROJECT_SOURCE_DIR}/tools/bind-locally.ts" "${GYRE_V8_LIBRARY}" "${v8_copy}"
  DEPENDS tools/bind-locally.ts "${GYRE_V8_LIBRARY}"
  COMMENT "Binding V8's library to itself")
add_custom_target(v8_copy DEPENDS "${v8_copy}")

add_library(gyre_v8 INTERFACE)
add_dependencies(gyre_v8 v8_copy)
# The copy finds its own libraries through the executable's path, which DT_RUNPATH would not pass on.
target_link_options(gyre_v8 INTERFACE "LINKER:--disable-new-dtags,-rpath,${PROJECT_BINARY_DIR}/lib")
target_include_directories(gyre_v8 SYSTEM INTERFACE "${PROJECT_BINARY_DIR}/v8")
target_link_libraries(gyre_v8 INTERFACE "${GYRE_V8_LIBRARY}")
# V8 has no type information for the classes that we derive from.
target_compile_options(gyre_v8 INTERFACE -fno-rtti)
