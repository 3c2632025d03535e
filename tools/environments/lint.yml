# Formatter, linter and fuzzer. clang-tidy finds no headers without clangxx.
channels:
  - conda-forge
dependencies:
  - clang-tools=22
  - clangxx=22
  - compiler-rt=22
  - gxx=15.3
