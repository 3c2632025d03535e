# shellcheck shell=bash
# Creates gyre's pinned tools in a cache folder, without root. Sourced by ./dev, which sets $root.

cache=${GYRE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gyre}

say() { printf '\033[1m==> %s\033[0m\n' "$*" >&2; }
die() { printf 'dev: %s\n' "$*" >&2; exit 1; }
digest() { sha256sum "$1" | cut -c1-12; }

MICROMAMBA_RELEASE=2.9.0-0
MICROMAMBA_SHA256=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3

download_micromamba() {
  local url=https://github.com/mamba-org/micromamba-releases/releases/download
  url+=/$MICROMAMBA_RELEASE/micromamba-linux-64
  [ "$(uname -m)" = x86_64 ] || return 1
  say "Downloading micromamba $MICROMAMBA_RELEASE"
  curl --fail --location --silent --connect-timeout 20 --output "$1.part" "$url" || return 1
  sha256sum --check --status <<<"$MICROMAMBA_SHA256  $1.part" || return 1
  chmod +x "$1.part" && mv "$1.part" "$1"
}

# Prints the command that creates environments.
package_manager() {
  command -v micromamba || command -v mamba || command -v conda && return
  local own=$cache/micromamba-$MICROMAMBA_RELEASE
  [ -x "$own" ] || download_micromamba "$own" ||
    die "could not download a verified micromamba. Install micromamba, mamba or conda, put it on PATH, and run this again."
  echo "$own"
}

# Prints the folder of the environment that a file describes, creating it on first use. The folder
# is named after the file's content, so checkouts with different pins do not disturb each other.
environment() {
  local name prefix manager packages
  name=$(basename "$1" .yml)
  prefix=$cache/$name-$(digest "$1")
  if [ ! -e "$prefix/.complete" ]; then
    mkdir -p "$cache"
    (
      flock 9
      [ -e "$prefix/.complete" ] && exit
      manager=$(package_manager) || exit 1
      say "Creating $prefix (once)"
      mapfile -t packages < <(sed -n '/^dependencies:/,$s/^ *- *\([^ #]*\).*/\1/p' "$1")
      rm -rf "$prefix"
      CONDA_PKGS_DIRS=$cache/packages "$manager" create --yes --prefix "$prefix" \
        --override-channels --channel conda-forge "${packages[@]}" >&2 ||
        die "could not create the environment in $1"
      touch "$prefix/.complete"
    ) 9>"$cache/.lock" || exit 1
  fi
  echo "$prefix"
}

# Installs the npm packages that a folder's package.json names, when that file has changed.
npm_packages() {
  local stamp
  stamp=$1/node_modules/.installed-$(digest "$1/package.json")
  [ -e "$stamp" ] && return
  say "Installing the npm packages of $1/package.json"
  (cd "$1" && npm install --no-package-lock --no-audit --no-fund --ignore-scripts >&2)
  rm -f "$1"/node_modules/.installed-*
  touch "$stamp"
}

use_toolchain() {
  toolchain=$(environment "$root/environment.yml")
  export PATH=$toolchain/bin:$PATH CXX=$toolchain/bin/g++ CMAKE_PREFIX_PATH=$toolchain
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_DIR=$cache/ccache CCACHE_BASEDIR=$root
  export CCACHE_NOHASHDIR=1 GYRE_REFERENCE_NODE=$toolchain/bin/node
  npm_packages "$root"
}
