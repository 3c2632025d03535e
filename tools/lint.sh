# shellcheck shell=bash
# The formatters, the linters and the type checker. Sourced by ./dev.

# Prints the given files, or all of the project's, that match a pattern.
matching() {
  if [ $# -gt 1 ]; then find "${@:2}" -type f; else git ls-files --cached --others --exclude-standard; fi |
    grep -E "$1" || true
}

format() {
  matching '\.[ch]pp$' "$@" | xargs -r "$lint_tools/bin/clang-format" -i
  node_modules/.bin/biome check --write --no-errors-on-unmatched "$@"
}

# Prints the flags with which Clang reads the headers of another system, which zig has.
# The C library's must come after Clang's own.
flags_for() {
  echo "--target=$1 -std=c++23 -nostdlibinc -Iinclude -Isrc -Itests/libgyre" \
    "$(ZIG_VERBOSE_CC=1 "$(find_zig)" c++ -target "$2" -E -x c++ /dev/null 2>&1 >/dev/null |
      grep -oE -- '-isystem [^ ]+|-D_(LIBCPP|_FreeBSD)[^ ]+' | grep -vE 'REMOVED_UNEXPECTED|zig/include$' |
      sed '\|/libc/|s/-isystem/-idirafter/' | xargs)" \
    "-idirafter$toolchain/include"
}

# Reads sources and prints clang-tidy's arguments, a line for each run. Headers take most of its
# time, so the sources of a folder are checked as one unit, where they are linked together anyway.
tidy_units() {
  local here="-- -std=c++23 -Iinclude -Isrc -Itests/libgyre -Ibuild/generated"
  here+=" -isystem build/v8 -isystem build/napi -idirafter $toolchain/include"
  here+=" -idirafter $(environment tools/environments/peers.yml)/include"
  here+=" -include tools/lint-definitions.hpp"
  awk -v root="$root" -v here="$here" \
    -v windows="-- $(flags_for x86_64-w64-mingw32 x86_64-windows-gnu)" \
    -v macos="-- $(flags_for x86_64-apple-macos14 x86_64-macos)" \
    -v freebsd="-- $(flags_for x86_64-unknown-freebsd14 x86_64-freebsd)" '
    { unit = $0; flags = here }
    /^(src|tests\/libgyre)\// && !/\/(shared|stack)\// { sub(/\/[^\/]*$/, "", unit) }
    /\/(windows|iocp)\// { flags = windows }
    /\/macos\// { flags = macos }
    /\/(freebsd|kqueue)\/|\/bsd\.cpp$/ { flags = freebsd }
    unit in line { line[unit] = line[unit] " \"--extra-arg=--include=" root "/" $0 "\""; next }
    { line[unit] = $0; ending[unit] = flags }
    END { for (unit in line) print line[unit], ending[unit] }'
}

lint() {
  build typings
  say "Checking format, lint and types"
  matching '\.[ch]pp$' "$@" | xargs -r "$lint_tools/bin/clang-format" --dry-run --Werror
  node_modules/.bin/biome check --error-on-warnings --no-errors-on-unmatched "$@"
  node_modules/.bin/tsc --project lib
  node_modules/.bin/tsc --project tools
  say "Running clang-tidy"
  matching '\.cpp$' "$@" | tidy_units |
    xargs -r -L 1 -P "${GYRE_JOBS:-$(nproc)}" "$lint_tools/bin/clang-tidy" --quiet
}
