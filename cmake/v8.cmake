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

add_library(gyre_v8 INTERFACE)
target_include_directories(gyre_v8 SYSTEM INTERFACE "${PROJECT_BINARY_DIR}/v8")
target_link_libraries(gyre_v8 INTERFACE "${GYRE_V8_LIBRARY}")
# V8 has no type information for the classes that we derive from.
target_compile_options(gyre_v8 INTERFACE -fno-rtti)
