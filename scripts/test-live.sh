#!/usr/bin/env bash
# Runs the example through real llama.cpp, on loopback, by each of three APIs. All is kept in build/live.
# It takes the binary, then any further flags for `eval`.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/live.sh
shift
source scripts/llama.sh

evaluate responses --model "$model" --api responses --case product-count "$@"
evaluate responses-streamed --model "$model" --api responses --case product-count --stream "$@"
evaluate messages --model "anthropic:$model" --case product-count "$@"
evaluate messages-streamed --model "anthropic:$model" --case product-count --stream "$@"
# One at a time, so that each turn finds the one before it in the server's cache.
evaluate chat --model "$model" --compare-guides --jobs 1 --record "$live/recording.jsonl" "$@"
