# libgyre beside libuv and Asio. `./dev bench libgyre` supplies both, and runs it.
find_path(GYRE_ASIO_INCLUDE asio.hpp HINTS "${GYRE_PEERS}/include" REQUIRED)
find_library(GYRE_UV_LIBRARY uv HINTS "${GYRE_PEERS}/lib" REQUIRED)
add_executable(libgyre_bench EXCLUDE_FROM_ALL main.cpp with_gyre.cpp with_libuv.cpp with_asio.cpp)
target_include_directories(libgyre_bench SYSTEM PRIVATE "${GYRE_ASIO_INCLUDE}")
target_link_libraries(libgyre_bench PRIVATE gyre::gyre "${GYRE_UV_LIBRARY}")
