#!/usr/bin/env bash
# Lints the sources, the tests and the scripts. Takes the configured build folder.
set -euo pipefail
cd "$(dirname "$0")/.."

shellcheck scripts/*.sh scripts/completions/*.bash .ci/run .github/actions/*/*.sh
build/actionlint/bin/actionlint .github/workflows/*.yml
build/python/bin/ruff check --quiet
build/python/bin/mypy --strict --no-error-summary --cache-dir build/mypy examples/agents examples/tutorial scripts
node_modules/.bin/biome ci --error-on-warnings
node_modules/.bin/tsc
(cd parser && cargo clippy --quiet --locked --target-dir ../build/parser -- -D warnings)
build/python/bin/python scripts/tidy.py "$1"
echo "Formatting and lint are clean."
