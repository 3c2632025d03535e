# Add-ons for the tests of Node-API.
add_custom_target(test_addons)

# addon(NAME SOURCE DEFINITION...) makes NAME.node.
function(addon name source)
  add_library(addon_${name} SHARED EXCLUDE_FROM_ALL ${source})
  set_target_properties(addon_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} SUFFIX .node)
  target_compile_definitions(addon_${name} PRIVATE ${ARGN})
  target_compile_options(addon_${name} PRIVATE -O0)
  target_include_directories(addon_${name} SYSTEM PRIVATE "${GYRE_NAPI_INCLUDE}")
  add_dependencies(test_addons addon_${name})
endfunction()

addon(probe probe.cpp)
addon(lifetime lifetime.cpp)
addon(threads threads.cpp)
addon(old small.cpp CALLED="answer" DEFINED)
addon(own_libuv small.cpp CALLED="uv_version" DEFINED)
addon(needs_libuv small.cpp CALLED="uv_version")
addon(needs_v8 small.cpp CALLED="_ZN2v87Isolate10GetCurrentEv")
addon(needs_node small.cpp CALLED="node_module_register")
addon(needs_ada small.cpp CALLED="ada_parse")
addon(needs_library small.cpp CALLED="answer" DEFINED)
target_link_libraries(addon_needs_library PRIVATE -Wl,--no-as-needed addon_needs_v8)
