#!/usr/bin/env bash
# Puts datacharter on the PATH: the release that the Action's tag names, or else a build of the Action's own checkout.
set -euo pipefail
if command -v datacharter >/dev/null; then exit 0; fi

prefix=$RUNNER_TEMP/datacharter-install
mkdir -p "$prefix"
if [[ ${ACTION_REF:-} =~ ^v[0-9]+\.[0-9]+\.[0-9]+$ ]]; then
  gh release download "$ACTION_REF" --repo "$ACTION_REPOSITORY" --pattern "*-linux-$(uname -m).tar.gz" --output - |
    tar -xz -C "$prefix" --strip-components 1
else
  make -C "$GITHUB_ACTION_PATH/../../.." install PREFIX="$prefix"
fi
echo "$prefix/bin" >>"$GITHUB_PATH"
