# shellcheck shell=bash
# Builds libgyre apart from the runtime: for other systems, and beside its peers. Sourced by ./dev.

# build_apart FOLDER TARGET CMAKE_OPTION... is unoptimised, unless an option says otherwise.
build_apart() {
  cmake -S "$root" -B "$root/build/$1" -G Ninja --log-level=WARNING \
    -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON "${@:3}" >&2
  cmake --build "$root/build/$1" --parallel "${GYRE_JOBS:-$(nproc)}" --target "$2" >&2
}

test_under_wine() {
  local compiler=x86_64-w64-mingw32-g++-posix status=0
  command -v $compiler >/dev/null && command -v wine >/dev/null && [ -d /usr/src/googletest ] ||
    die "this suite needs Debian's g++-mingw-w64-x86-64-posix, wine, wine64 and googletest"
  # In C++23, GCC 12's headers and its static library both define type_info::operator==.
  CMAKE_PREFIX_PATH='' build_apart windows libgyre_tests -DCMAKE_SYSTEM_NAME=Windows \
    -DCMAKE_CXX_COMPILER=$compiler -DCMAKE_C_COMPILER=${compiler/g++/gcc} \
    -DCMAKE_CXX_FLAGS=-Wa,-mbig-obj -DCMAKE_EXE_LINKER_FLAGS='-static -Wl,--allow-multiple-definition' \
    -DGYRE_BUILD_TESTS=ON -DGYRE_GOOGLETEST_SOURCE=/usr/src/googletest
  # Without the overrides, Wine offers to download .NET and a browser.
  local -x WINEPREFIX=$cache/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
  # Wine 8 has no TCP_KEEPIDLE, and shows no program a reset or an unreachable UDP port.
  local beyond_wine='*.PassTheirOptionsOn/*:*.ReportAReset/iocp:*.GoesOnReceivingAfterARefusal/*'
  GYRE_SEEDS=${GYRE_SEEDS:-1} wine build/windows/tests/libgyre/libgyre_tests.exe --gtest_brief=1 \
    --gtest_filter="-$beyond_wine" || status=$?
  wineserver --wait
  return $status
}

export ZIG_GLOBAL_CACHE_DIR=$cache/zig
find_zig() { echo "$(environment tools/environments/cross.yml)/bin/x86_64-conda-linux-gnu-zig"; }

# Nothing is linked, not even CMake's probes: zig would first spend a minute building libc++.
compile_for_bsd() {
  local zig system
  zig=$(find_zig)
  # zig brings back C++98's std::unexpected(), which hides C++23's.
  local flags='-Werror -g0 -fno-sanitize=all -U_LIBCPP_ENABLE_CXX17_REMOVED_UNEXPECTED_FUNCTIONS'
  for system in Darwin:aarch64-macos FreeBSD:x86_64-freebsd; do
    CMAKE_PREFIX_PATH='' CMAKE_CXX_COMPILER_LAUNCHER='' build_apart "${system#*-}" gyre_loop \
      -DCMAKE_SYSTEM_NAME="${system%:*}" -DCMAKE_CXX_COMPILER="$zig;c++;-target;${system#*:}" \
      -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY -DCMAKE_CXX_COMPILER_ID_FLAGS_ALWAYS=-c \
      -DCMAKE_CXX_FLAGS="$flags"
  done
}

bench_libgyre() {
  build_apart peers libgyre_bench -DCMAKE_BUILD_TYPE=Release -DCMAKE_UNITY_BUILD=OFF \
    -DGYRE_PEERS="$(environment tools/environments/peers.yml)"
  build/peers/bench/libgyre/libgyre_bench "$@"
}
