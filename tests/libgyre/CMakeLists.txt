# One conformance suite, run on every back end that the machine allows.
find_package(GTest REQUIRED)

file(GLOB libgyre_test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(libgyre_tests ${libgyre_test_sources})
target_link_libraries(libgyre_tests PRIVATE gyre::gyre GTest::gtest)
# Optimising GoogleTest's macros takes far longer than running them.
target_compile_options(libgyre_tests PRIVATE -O0)
add_test(NAME libgyre COMMAND libgyre_tests)
