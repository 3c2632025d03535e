# What `./dev bench` needs beside the peers, which come from bench/package.json.
channels:
  - conda-forge
dependencies:
  - wrk=4.2
  - postgresql=18
