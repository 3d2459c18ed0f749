#!/usr/bin/env bash
# Installs what the build lacks, and is silent when nothing is missing. --lint adds the formatter and the linters.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(g++ git cmake ninja-build pkg-config ccache mold catch2 libboost-dev libcli11-dev libcpp-httplib-dev
  libcurl4-openssl-dev libfmt-dev libpcre2-dev libsqlite3-dev libssl-dev libutf8proc-dev libvalijson-dev
  libxxhash-dev libyaml-cpp-dev libzip-dev nlohmann-json3-dev python3-aiosmtpd unzip zlib1g-dev)
if [[ ${1:-} == --lint ]]; then packages+=(clang-format-19 clang-tidy-19 shellcheck); fi

duckdb_dir=build/duckdb
duckdb_version=2.0.0-r.1
# The library's package has no header. This one is a subset of the C API that 2.0 exports.
header_package=duckdb@1.4.4
header_sha256=5bb967dcbcd517670ba5f169f238fb9d6787e53752c60ebe24386169d76941ed

fail() {
  echo "setup: $*" >&2
  exit 1
}

needs_duckdb() {
  [[ -z ${DUCKDB_DIR:-} && ! -f $duckdb_dir/$duckdb_version ]]
}

install_debian_packages() {
  local missing=() as_root=() package
  if needs_duckdb && ! command -v npm >/dev/null; then packages+=(npm ca-certificates); fi
  for package in "${packages[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt-get: ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "this needs root. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

list_requirements() {
  [[ ! -f build/build.ninja ]] || return 0
  cat <<'LIST'
This is not Debian or Ubuntu, so install these with your package manager if the build stops:
  tools      a C++20 compiler (g++ 12 or newer), CMake 3.25, Ninja, pkg-config, npm
  libraries  Boost (headers), CLI11, curl, fmt, libzip, nlohmann-json, PCRE2, SQLite, utf8proc, xxHash, yaml-cpp, zlib
  for tests  Catch2, cpp-httplib, valijson, unzip, Python 3 with aiosmtpd
LIST
}

# fetch PACKAGE SHA256 MEMBER FOLDER: unpacks one file of a pinned npm package into FOLDER.
fetch() {
  local archive sum
  archive=$4/$(npm pack --silent --ignore-scripts --pack-destination "$4" "$1") || fail "npm could not fetch $1"
  sum=$(cmake -E sha256sum "$archive")
  [[ ${sum%% *} == "$2" ]] || fail "$1 does not have the pinned SHA-256"
  tar -xzOf "$archive" "$3" >"$4/${3##*/}"
  rm "$archive"
}

install_duckdb() {
  local platform sha256 library=libduckdb.so
  case $(uname -sm) in
    "Linux x86_64") platform=linux-x64 sha256=2f9b6e86ad150db10be37ba9488840ef80d13e5bc19cc9c38a67f0969ef3e556 ;;
    "Linux aarch64") platform=linux-arm64 sha256=7beb1a3497a24a5ae4de0fbd530d369ef32c557e64fef2ccf332ae4e1308a2d5 ;;
    "Darwin arm64") platform=darwin-arm64 sha256=8a9423d21189b73bdff0436eebbf42aeaa2ae6b13fc97c0d9ca293e27ba06877 ;;
    "Darwin x86_64") platform=darwin-x64 sha256=ecbc922062aaea4150916e35d242553aa5dcfe22f9009867b27b9c7303bdabec ;;
    *) fail "no DuckDB build is pinned for $(uname -sm). Install DuckDB 2.0 and set DUCKDB_DIR to its prefix." ;;
  esac
  if [[ $platform == darwin-* ]]; then library=libduckdb.dylib; fi
  hash npm cmake || fail "install npm and CMake, then run make again."
  echo "Installing DuckDB ${duckdb_version%-*} into $duckdb_dir"
  mkdir -p "$duckdb_dir/lib" "$duckdb_dir/include"
  fetch "@duckdb/node-bindings-$platform@$duckdb_version" "$sha256" "package/$library" "$duckdb_dir/lib"
  fetch "$header_package" "$header_sha256" package/src/duckdb/src/include/duckdb.h "$duckdb_dir/include"
  touch "$duckdb_dir/$duckdb_version"
}

if command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; then
  install_debian_packages
else
  list_requirements
fi
if needs_duckdb; then install_duckdb; fi
