#!/usr/bin/env bash
# Checks formatting, and lints the sources, the tests and the scripts. Takes the configured build folder.
set -euo pipefail
cd "$(dirname "$0")/.."

find src include tests -name '*.[ch]pp' -exec clang-format-19 --dry-run --Werror {} +
shellcheck scripts/*.sh scripts/completions/*.bash .ci/run .github/actions/*/*.sh
build/actionlint/bin/actionlint .github/workflows/*.yml
build/python/bin/ruff format --check --quiet
build/python/bin/ruff check --quiet
build/python/bin/mypy --strict --no-error-summary --cache-dir build/mypy examples/agents
node_modules/.bin/biome ci --error-on-warnings
node_modules/.bin/tsc
# The compiler's warnings are the build's to check. Without the macro, Boost 1.74 is not valid to Clang 22.
# clang-tidy counts on standard error the warnings that it leaves out of system headers.
find src tests -name '*.cpp' -print0 |
  xargs -0 -n 1 -P "$(getconf _NPROCESSORS_ONLN)" "$(command -v clang-tidy-22 || echo clang-tidy-19)" --quiet -p "$1" \
    --extra-arg=-w --extra-arg=-DBOOST_NO_INCLASS_MEMBER_INITIALIZATION \
    2> >(grep -v ' generated\.$' >&2)
echo "Formatting and lint are clean."
