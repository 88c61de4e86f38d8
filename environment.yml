# The toolchain that ./dev installs, beside the Rust that is on the PATH. On Linux it adds GCC, and an old sysroot that keeps
# the native library loadable on glibc 2.17.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - llvmdev=22.1.2
  - zlib=1.3
  - openjdk=25
  - gradle=9.3.1
  - python=3.15
  - shellcheck=0.11
  - actionlint=1.7
  - pip
  - pip:
      - mpmath==1.4.*
      - mypy==2.5.*
      - ruff==0.17.*
