# shellcheck shell=bash
# What the scripts that ask a real model share. Each takes the binary first.
binary=$1
live=$PWD/build/live
server=

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# install_from_conda NAME PACKAGE...
install_from_conda() {
  [[ ! -d $live/$1 ]] || return 0
  command -v micromamba >/dev/null || fail "install micromamba, which fetches programs from conda-forge."
  echo "Installing ${*:2} into build/live"
  micromamba create --quiet --yes --prefix "$live/$1" --channel conda-forge "${@:2}"
}

# download FOLDER REPOSITORY WEIGHTS...
download() {
  local file
  for file in config.json generation_config.json special_tokens_map.json tokenizer.json tokenizer_config.json "${@:3}"; do
    [[ ! -f $live/$1/$file ]] || continue
    echo "Downloading $2/$file"
    curl -fsSL --create-dirs -o "$live/$1/$file.part" "https://huggingface.co/$2/resolve/main/$file"
    mv "$live/$1/$file.part" "$live/$1/$file"
  done
}

# start ADDRESS COMMAND...: runs a server until the script ends, and waits for it to answer at ADDRESS.
start() {
  local address=$1
  shift
  "$@" >"$live/${1##*/}.log" 2>&1 &
  server=$!
  trap 'kill "$server" && { wait "$server" || true; }' EXIT
  curl -fs --noproxy '*' --retry 60 --retry-delay 1 --retry-all-errors -o /dev/null "$address" || fail "$1 did not start. See its log in build/live."
  kill -0 "$server" || fail "something else answers at $address."
}

# evaluate NAME FLAGS...: the run must have no error, and the model must have got a query through.
evaluate() {
  local report=$live/$1.json
  echo "== $1"
  shift
  "$binary" eval examples/ecommerce --brief --param temperature=0 --param max_tokens=300 --max-turns 4 --json "$report" "$@"
  grep -q '"covered": \[$' "$report" || fail "no query succeeded. See $report."
}
