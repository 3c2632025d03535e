# One conformance suite, run on every back end that the machine allows.
if(GYRE_GOOGLETEST_SOURCE) # For a cross build.
  set(BUILD_GMOCK OFF)
  add_subdirectory("${GYRE_GOOGLETEST_SOURCE}" googletest EXCLUDE_FROM_ALL)
else()
  find_package(GTest REQUIRED)
endif()

string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
file(GLOB libgyre_test_sources CONFIGURE_DEPENDS *.cpp ${system}/*.cpp)
add_executable(libgyre_tests ${libgyre_test_sources})
set_target_properties(libgyre_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 5)
target_include_directories(libgyre_tests PRIVATE .)
target_link_libraries(libgyre_tests PRIVATE gyre::gyre GTest::gtest)
# Optimising GoogleTest's macros takes far longer than running them.
target_compile_options(libgyre_tests PRIVATE -O0)
add_test(NAME libgyre COMMAND libgyre_tests)
