# What builds gyre. `./dev` creates it; tools/environments/ holds what only lint and tests need.
channels:
  - conda-forge
dependencies:
  - gxx=15.3
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - patchelf=0.19
  - nodejs=26.10 # For V8, and as the reference that tests compare with.
  - liburing=2.14
  - c-ares=1.34
  - libnghttp2=1.68
  - icu=78
  - openssl=3.6
  - zlib-ng=2.3
  - brotli=1.2
  - zstd=1.5
  - hdrhistogram-c=0.11
  - gtest=1.18
