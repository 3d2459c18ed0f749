#!/usr/bin/env bash
# Installs what the build lacks, and is silent when nothing is missing. One flag adds more:
#   --test  what `make test` runs    --lint  formatters and linters    --remote  DuckDB's extensions
#   --package  Debian's tools        --agents  the official SDKs and bubblewrap    --page  Chromium and its driver
#   --clang  libFuzzer and ThreadSanitizer    --dbt  dbt, with its adapters for DuckDB and PostgreSQL
#   --diagnosis  sqlglot and DuckDB for Python, which make the mistakes that `make diagnosis` measures on
#   --peers  the programs that `make bench-peers` times
#   --postgres, --mysql, --trino, --snowflake  a server for scripts/servers.sh
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(g++ git cmake ninja-build pkg-config ccache mold catch2 libboost-dev libcli11-dev libcpp-httplib-dev
  libcurl4-openssl-dev libfmt-dev libjemalloc-dev libmariadb-dev libpcre2-dev libpq-dev libsqlite3-dev libssl-dev libutf8proc-dev
  libvalijson-dev libxxhash-dev libyaml-cpp-dev libzip-dev nlohmann-json3-dev zlib1g-dev)
case ${1:-} in
  --test) packages+=(bubblewrap openssl python3-aiosmtpd unzip) ;;
  --lint) packages+=(clang-format-19 python3-venv shellcheck) ;;
  --remote) packages+=(openssl python3-openpyxl python3-venv unzip) ;;
  --postgres) packages+=(postgresql procps python3) ;;
  --mysql) packages+=(mariadb-client mariadb-server procps python3) ;;
  --trino) packages+=(curl procps python3) ;;
  --snowflake) packages+=(bubblewrap procps python3-venv) ;;
  --dbt | --diagnosis | --peers) packages+=(python3-venv) ;;
  --agents) packages+=(bubblewrap python3-venv) ;;
  --page) command -v chromium >/dev/null || packages+=(chromium) ;;
  --clang) packages+=(clang-19 libclang-rt-19-dev llvm-19) ;;
  --package) packages+=(curl dpkg-dev file patchelf) ;;
esac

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

needs_adbc() {
  ! cmp -s scripts/python/adbc.txt build/adbc/adbc.txt
}

rust_suffix() {
  if grep -qs '^12' /etc/debian_version; then echo -web; fi
}

install_rust_linters() {
  if cargo fmt --version >/dev/null 2>&1 && cargo clippy --version >/dev/null 2>&1; then return; fi
  if command -v rustup >/dev/null; then
    rustup component add rustfmt clippy
  else
    install_debian_packages "rustfmt$(rust_suffix)" "rust$(rust_suffix)-clippy"
  fi
}

install_debian_packages() {
  local missing=() as_root=() package
  if needs_duckdb && ! command -v npm >/dev/null; then packages+=(npm ca-certificates); fi
  # Debian 12's own Rust is too old, and the one that it keeps for building browsers is not.
  if ! command -v cargo >/dev/null && [[ ! -x ~/.cargo/bin/cargo ]]; then packages+=(ca-certificates "cargo$(rust_suffix)"); fi
  if needs_adbc && ! python3 -m pip --version >/dev/null 2>&1; then packages+=(python3-pip ca-certificates); fi
  for package in "${packages[@]}" "$@"; do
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
  tools      a C++20 compiler (g++ 12 or newer), CMake 3.25, Ninja, pkg-config, npm, Python 3 with pip, Rust with Cargo
  libraries  Boost (headers), CLI11, cpp-httplib, curl, fmt, jemalloc, libmariadb, libpq, libzip, nlohmann-json, OpenSSL,
             PCRE2, SQLite, utf8proc, xxHash, yaml-cpp, zlib
  for tests  Catch2, valijson, bubblewrap, openssl, unzip, Python 3 with aiosmtpd
LIST
}

# fetch PACKAGE SHA256 MEMBER FOLDER [MEMBER FOLDER]: unpacks files of a pinned npm package into folders.
fetch() {
  local archive sum
  archive=$4/$(npm pack --silent --ignore-scripts --pack-destination "$4" "$1") || fail "npm could not fetch $1"
  sum=$(cmake -E sha256sum "$archive")
  [[ ${sum%% *} == "$2" ]] || fail "$1 does not have the pinned SHA-256"
  shift 2
  while (($#)); do
    tar -xzOf "$archive" "$1" >"$2/${1##*/}"
    shift 2
  done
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
  fetch "@duckdb/node-bindings-$platform@$duckdb_version" "$sha256" "package/$library" "$duckdb_dir/lib" package/LICENSE "$duckdb_dir"
  fetch "$header_package" "$header_sha256" package/src/duckdb/src/include/duckdb.h "$duckdb_dir/include"
  touch "$duckdb_dir/$duckdb_version"
}

# Apache's wheels hold the C++ sources of the driver manager, so this one serves for every platform.
install_adbc() {
  echo "Installing the ADBC driver manager into build/adbc"
  rm -rf build/adbc
  python3 -m pip download --quiet --disable-pip-version-check --no-deps --require-hashes --only-binary :all: \
    --platform manylinux_2_28_x86_64 --python-version 3.11 -d build/adbc -r scripts/python/adbc.txt
  (cd build/adbc && cmake -E tar xf ./*.whl && mv ./*.dist-info/licenses . && rm ./*.whl)
  cp scripts/python/adbc.txt build/adbc/
}

install_trino() {
  if [[ -d build/servers/trino/opt/trino-server ]]; then return; fi
  command -v micromamba >/dev/null || fail "Trino comes from conda-forge. Install micromamba, then try again."
  echo "Installing Trino into build/servers/trino"
  micromamba create --quiet --yes -p "$PWD/build/servers/trino" -c conda-forge trino-server=434 openjdk=17 >/dev/null
}

# install_python FILE [FOLDER]: the packages that a requirements file in scripts/python pins, into build/python.
install_python() {
  local folder=${2:-build/python}
  if cmp -s "scripts/python/$1" "$folder/$1"; then return; fi
  echo "Installing scripts/python/$1 into $folder"
  [[ -d $folder ]] || /usr/bin/python3 -m venv "$folder"
  "$folder/bin/pip" install --quiet --disable-pip-version-check -r "scripts/python/$1"
  cp "scripts/python/$1" "$folder/"
}

# The tests cannot download from DuckDB's server, and PyPI has its signed extensions for 1.5.5.
install_extensions() {
  local folder=build/remote wheel
  if [[ -f $folder/libduckdb.so ]]; then return; fi
  [[ $(uname -sm) == "Linux x86_64" ]] || fail "the extensions that the tests use are pinned for Linux on x86-64 only."
  echo "Installing DuckDB 1.5.5 and its extensions into $folder"
  install_python agents.txt
  build/python/bin/pip download --quiet --disable-pip-version-check --no-deps --require-hashes -d "$folder/wheels" -r scripts/python/extensions.txt
  mkdir -p "$folder/extensions/v1.5.5"
  for wheel in "$folder"/wheels/*.whl; do
    unzip -qoj "$wheel" '*.duckdb_extension' -d "$folder/extensions/v1.5.5/linux_amd64"
  done
  rm -r "${folder:?}/wheels"
fetch @duckdb/node-bindings-linux-x64@1.5.5-r.5 86d2bda909785550e8a14a57a8a4584827aff0e268d8f1a58c3fd48559f7020e package/libduckdb.so "$folder"
}

# Each peer has a folder of its own, since one of them has a command with our name.
install_peers() {
  local folder pins=tests/bench/peers/package.json
  mkdir -p build/peers/promptfoo
  folder=$(realpath build/peers)
  install_python peers-datacharter.txt "$folder/datacharter"
  install_python peers-inspect.txt "$folder/inspect"
  if cmp -s "$pins" "$folder/promptfoo/installed.json"; then return; fi
  command -v micromamba >/dev/null || fail "promptfoo's Node comes from conda-forge. Install micromamba, then try again."
  echo "Installing Node and promptfoo into $folder"
  [[ -x $folder/node/bin/node ]] || micromamba create --quiet --yes -p "$folder/node" -c conda-forge nodejs=24.16.0 >/dev/null
  cp "$pins" "$folder/promptfoo/"
  PATH=$folder/node/bin:$PATH npm install --prefix "$folder/promptfoo" --loglevel error --ignore-scripts --no-audit --no-fund --no-package-lock
  cp "$pins" "$folder/promptfoo/installed.json"
}

install_node_packages() {
  if cmp -s package-lock.json node_modules/installed-lock.json; then return; fi
  echo "Installing package.json's tools into node_modules"
  command -v npm >/dev/null || install_debian_packages npm
  npm ci --silent --ignore-scripts --no-audit --no-fund
  cp package-lock.json node_modules/installed-lock.json
}

install_actionlint() {
  if [[ -x build/actionlint/bin/actionlint ]]; then return; fi
  echo "Installing actionlint into build/actionlint"
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes -p "$PWD/build/actionlint" -c conda-forge --no-deps actionlint >/dev/null
  else
    command -v go >/dev/null || install_debian_packages golang-go
    GOBIN=$PWD/build/actionlint/bin go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.1
  fi
}

if command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; then
  install_debian_packages
  # The newer one is three times as quick, since it passes over system headers.
  if [[ ${1:-} == --lint ]]; then install_debian_packages "$(apt-cache show clang-tidy-22 >/dev/null 2>&1 && echo clang-tidy-22 || echo clang-tidy-19)"; fi
else
  list_requirements
fi
if needs_duckdb; then install_duckdb; fi
if needs_adbc; then install_adbc; fi
case ${1:-} in
  --lint) install_python agents.txt && install_python lint.txt && install_actionlint && install_node_packages && install_rust_linters ;;
  --page) install_node_packages ;;
  --agents) install_python agents.txt ;;
  --diagnosis) install_python diagnosis.txt ;;
  --dbt) install_python dbt.txt build/dbt ;;
  --peers) install_peers ;;
  --remote) install_extensions ;;
  --trino) install_trino ;;
  --snowflake) install_python snowflake.txt build/servers/snowflake ;;
esac
