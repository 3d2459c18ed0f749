#!/usr/bin/env bash
# Usage: fuzz.sh FUZZER SECONDS [PARSER...]. The corpora and any failing input stay beside the fuzzer.
set -euo pipefail
fuzzer=$1 seconds=$2
shift 2
if (($# == 0)); then
  listed=$(DATACHARTER_FUZZ='' "$fuzzer")
  mapfile -t parsers <<<"$listed"
  set -- "${parsers[@]}"
fi

status=0
for parser; do
  corpus=$(dirname "$fuzzer")/corpus/$parser
  mkdir -p "$corpus"
  # Leaks are looked for only at the end. Until then, what DuckDB's own allocator points to would count as one.
  if DATACHARTER_FUZZ=$parser DATACHARTER_FUZZ_CORPUS=$corpus "$fuzzer" -max_total_time="$seconds" -timeout=10 \
    -detect_leaks=0 -artifact_prefix="$corpus-" "$corpus" 2>"$corpus.log"; then
    echo "$parser: $(tail -n 1 "$corpus.log")"
  else
    status=1
    grep -v -e '^#[0-9]' -e NEW_FUNC "$corpus.log" | tail -n 60
  fi
done
exit "$status"
