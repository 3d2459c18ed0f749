#!/usr/bin/env bash
# Runs `improve` with a real model: on the example without its guides, and on one Defog database if one is named.
# Usage: improve-live.sh BINARY [FOLDER], where FOLDER holds questions.json and data/*.csv. All is kept in build/live.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/live.sh
source scripts/llama.sh
database=${2:-}

# improve WORKSPACE FLAGS...
improve() {
  echo "== ${1##*/}"
  "$binary" improve "$@" --model "$model" --jobs 1 --param temperature=0 --param max_tokens=300 --max-turns 4 \
    --json "$1.json" --record "$1.jsonl"
}

work=$live/improve
rm -rf "$work"
mkdir -p "$work/shop"
cp -r examples/ecommerce/{charter.yaml,data,evals} "$work/shop"
improve "$work/shop"

[[ -n $database ]] || exit 0
mkdir -p "$work/defog/data"
cp "$database"/data/*.csv "$work/defog/data"
{
  printf 'version: 1\nsources:\n'
  for file in "$work"/defog/data/*.csv; do
    echo "  $(basename "$file" .csv): {type: csv, path: data/${file##*/}, agent_access: {source: true}}"
  done
} >"$work/defog/charter.yaml"
"$binary" import "$database/questions.json" --workspace "$work/defog" --suite "$(basename "$database")"
improve "$work/defog"
improve "$work/defog" --draft-model "$model" --reuse
