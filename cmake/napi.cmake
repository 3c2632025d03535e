# Node-API's headers describe its ABI. The rest of their folder must stay hidden, as for V8's.
find_path(GYRE_NAPI_HEADERS node_api.h PATH_SUFFIXES node REQUIRED)
set(GYRE_NAPI_INCLUDE "${PROJECT_BINARY_DIR}/napi")
file(MAKE_DIRECTORY "${GYRE_NAPI_INCLUDE}")
foreach(header js_native_api.h js_native_api_types.h node_api.h node_api_types.h)
  file(CREATE_LINK "${GYRE_NAPI_HEADERS}/${header}" "${GYRE_NAPI_INCLUDE}/${header}" SYMBOLIC)
endforeach()

target_include_directories(gyre_runtime SYSTEM PRIVATE "${GYRE_NAPI_INCLUDE}")
# An add-on's symbols are looked up in the executable first, and so never in Node's library.
target_link_options(gyre PRIVATE "LINKER:--export-dynamic-symbol=napi_*"
                                 "LINKER:--export-dynamic-symbol=node_api_*")
