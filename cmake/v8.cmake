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

# gyre loads copies that start faster, of it and of its libraries that look up the most.
find_program(GYRE_NODE node REQUIRED)
cmake_path(GET GYRE_V8_LIBRARY PARENT_PATH originals)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
file(GLOB copies RELATIVE "${originals}" "${originals}/libabsl_time_zone.so.*")
list(APPEND copies libnode.so.147 libstdc++.so.6 libcares.so.2 libsqlite3.so.0 libzstd.so.1
     libicuuc.so.78 libicui18n.so.78 libuv.so.1 libhdr_histogram.so.6)
foreach(name IN LISTS copies)
  add_custom_command(
    OUTPUT lib/${name}
    COMMAND "${GYRE_NODE}" "${PROJECT_SOURCE_DIR}/tools/bind-locally.ts" "${originals}/${name}" lib/${name}
    DEPENDS tools/bind-locally.ts "${originals}/${name}"
    COMMENT "Binding ${name} to itself")
endforeach()
list(TRANSFORM copies PREPEND lib/)
add_custom_target(bound_copies DEPENDS ${copies})

add_library(gyre_v8 INTERFACE)
add_dependencies(gyre_v8 bound_copies)
# A copy finds its own libraries through the executable's path, which DT_RUNPATH would not pass on.
target_link_options(gyre_v8 INTERFACE "LINKER:--disable-new-dtags,-rpath,${PROJECT_BINARY_DIR}/lib")
target_include_directories(gyre_v8 SYSTEM INTERFACE "${PROJECT_BINARY_DIR}/v8")
target_link_libraries(gyre_v8 INTERFACE "${GYRE_V8_LIBRARY}")
# V8 has no type information for the classes that we derive from.
target_compile_options(gyre_v8 INTERFACE -fno-rtti)
