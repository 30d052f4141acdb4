# Shared by tools/setup, tools/test and .ci/run.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of tools/packages.txt and of its arguments that are missing.
install_packages() {
  local package wanted missing=()
  mapfile -t wanted <<<"$(grep -v '^#' "$root/tools/packages.txt")"
  for package in "${wanted[@]}" "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  if ((${#missing[@]} > 0)); then
    as_root apt-get update
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
  fi
}

install_test_packages() {
  local wanted
  mapfile -t wanted <<<"$(grep -v '^#' "$root/tests/packages.txt")"
  install_packages "${wanted[@]}"
}

# Builds the targets named, or all. A compiler can take a gigabyte, so it starts no more than there are cores.
build() {
  [[ -f $root/build/CMakeCache.txt ]] || cmake -S "$root" -B "$root/build" -G Ninja
  cmake --build "$root/build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:-all}"
}
