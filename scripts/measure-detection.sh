#!/usr/bin/env bash
# Counts detection's misses and false alarms. Takes the binary, and a folder of Defog's databases as NAME/data/*.csv.
set -euo pipefail
export LC_ALL=C
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for data in "$2"/*/data; do
  name=$(basename "$(dirname "$data")")
  cp -r "$data" "$work/$name"
  "$1" init "$work/$name" 2>/dev/null | sed -n 's/^These look personal, and are masked: //p' | tr , '\n' |
    sed -E "s/^ ?([^ ]+) .*/$name.\1/"
done | sort >"$work/found"
grep -v '^#' "$(dirname "$0")/../tests/detection/defog_labels.txt" | sort >"$work/labelled"

comm -13 "$work/found" "$work/labelled" | sed 's/^/missed: /'
comm -23 "$work/found" "$work/labelled" | sed 's/^/false alarm: /'
echo "Found $(comm -12 "$work/found" "$work/labelled" | wc -l) of $(wc -l <"$work/labelled") personal columns."
