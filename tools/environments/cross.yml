# Compiles libgyre for macOS and FreeBSD. The package without an activation script needs no GCC.
channels:
  - conda-forge
dependencies:
  - zig_impl_linux-64=0.15.2
