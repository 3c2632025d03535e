# libgyre: the loop, its back ends and the pool. It needs only a C++23 compiler and threads.
find_package(Threads REQUIRED)

file(GLOB libgyre_sources CONFIGURE_DEPENDS
  src/loop/*.cpp src/pool/*.cpp src/backend/*.cpp src/io/*.cpp)

add_library(gyre_loop STATIC ${libgyre_sources})
add_library(gyre::gyre ALIAS gyre_loop)
target_compile_features(gyre_loop PUBLIC cxx_std_23)
target_include_directories(gyre_loop PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE src)
target_link_libraries(gyre_loop PUBLIC Threads::Threads)
