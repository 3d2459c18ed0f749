#!/usr/bin/env bash
# Runs the example, away from the checkout, from what `make package` built: the unpacked tarball, and the installed
# .deb. With --clone, from `make install` in a fresh clone too, which builds everything again.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# check NAME PREFIX
check() {
  local program=$2/bin/datacharter
  if ldd "$program" | grep -F -e "$checkout" -e "$work/clone" -e 'not found'; then exit 1; fi
  test -f "$2/share/datacharter/schemas/suite.schema.json"
  bash -c 'source "$1/share/bash-completion/completions/datacharter"; COMP_WORDS=("$1/bin/datacharter" eval --thr) COMP_CWORD=2
    _datacharter; [[ ${COMPREPLY[*]} == --threshold ]]' bash "$2"
  cd "$(mktemp -d -p "$work")"
  "$program" init --demo >/dev/null
  "$program" eval --compare-guides --replay recording.jsonl --quiet | grep 'lift: ' | sed "s/^/$1: /"
  cd "$checkout"
}

mkdir "$work/moved here"
tar -xzf build/package/datacharter-*.tar.gz -C "$work/moved here" --strip-components 1
check tarball "$work/moved here"

# Under a root of its own, so that the machine is left as it was. Its dependencies are checked against the machine's.
mkdir -p "$work/root/var/lib/dpkg"
cp /var/lib/dpkg/status "$work/root/var/lib/dpkg/"
mkdir "$work/bin" && ln -s /bin/true "$work/bin/ldconfig"
PATH=$work/bin:$PATH:/usr/sbin:/sbin dpkg --root "$work/root" --force-not-root --force-script-chrootless --log /dev/null --install build/package/datacharter_*.deb >"$work/dpkg.log" 2>&1 ||
  { cat "$work/dpkg.log" && exit 1; }
check deb "$work/root/usr"

if [[ ${1:-} == --clone ]]; then
  git clone --quiet "file://$checkout" "$work/clone"
  make -C "$work/clone" install PREFIX="$work/prefix" >/dev/null
  rm -rf "$work/clone"
  check clone "$work/prefix"
fi
