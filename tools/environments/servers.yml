# The real servers that tests/apps talks to.
channels:
  - conda-forge
dependencies:
  - nginx=1.31
  - postgresql=18
  - redis-server=8
