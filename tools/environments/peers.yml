# The libraries that libgyre is measured beside.
channels:
  - conda-forge
dependencies:
  - libuv=1.52.1
  - asio=1.36.0
