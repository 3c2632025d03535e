# What `./dev test observers` scrapes and checks gyre's metrics with.
channels:
  - conda-forge
dependencies:
  - prometheus=2.34
