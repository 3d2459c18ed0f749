#!/usr/bin/env bash
# Runs check, test, drift and eval. The inputs come in the environment, and never pass through a shell.
set -euo pipefail

workspace=${INPUT_WORKSPACE:-.}
reports=$(mktemp -d "$RUNNER_TEMP/datacharter-XXXXXX")
baseline=$workspace/.datacharter/baseline.json
echo "reports=$reports" >>"$GITHUB_OUTPUT"

# A score on a broken workspace or broken data would cost money and mean nothing.
status=0
for command in check test drift; do
  echo "::group::datacharter $command"
  datacharter "$command" -- "$workspace" >"$reports/$command.txt" 2>&1 && result=0 || result=$?
  cat "$reports/$command.txt"
  echo "::endgroup::"
  if ((result == 0)); then continue; fi
  status=$((result > status ? result : status))
  echo "::error::datacharter $command failed"
  # Indented, its output is a code block whatever it holds.
  { printf '### ❌ datacharter %s failed\n\n' "$command" && head -n 200 "$reports/$command.txt" | sed 's/^/    /' && echo; } >>"$GITHUB_STEP_SUMMARY"
done
if ((status != 0)); then exit "$status"; fi

flags=(--json "$reports/report.json" --junit "$reports/junit.xml" --markdown "$reports/summary.md" --html "$reports/report.html")
if [[ -n ${INPUT_THRESHOLD:-} ]]; then flags+=("--threshold=$INPUT_THRESHOLD"); fi
if [[ -n ${INPUT_AGENT:-} ]]; then flags+=("--agent=$INPUT_AGENT"); fi
if [[ -f $baseline ]]; then flags+=(--baseline "$baseline"); fi
if [[ ${INPUT_FAIL_ON_REGRESSION:-} == true ]]; then
  if [[ -f $baseline ]]; then flags+=(--fail-on-regression); else echo "::notice::There is no baseline yet, so nothing can have regressed."; fi
fi
while IFS= read -r line; do
  if [[ $line =~ ^(--[a-z-]+)\ +(.+)$ ]]; then flags+=("${BASH_REMATCH[@]:1}"); elif [[ -n $line ]]; then flags+=("$line"); fi
done <<<"${INPUT_ARGS:-}"

datacharter eval "${flags[@]}" -- "$workspace" || status=$?
if [[ -f $reports/summary.md ]]; then cat "$reports/summary.md" >>"$GITHUB_STEP_SUMMARY"; fi
# A break that is on the main branch is not held against the pull requests after it. A run that was not judged says nothing.
if ((status <= 1)); then cp "$reports/report.json" "$baseline"; fi
exit "$status"
