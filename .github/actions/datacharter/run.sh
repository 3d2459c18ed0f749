#!/usr/bin/env bash
# Runs check, test, drift and eval. The inputs come in the environment, and never pass through a shell.
set -euo pipefail

workspace=${INPUT_WORKSPACE:-.}
reports=$(mktemp -d "$RUNNER_TEMP/datacharter-XXXXXX")
state=$workspace/.datacharter
baseline=$state/baseline.json
artifact=datacharter-baseline-$(printf '%s/%s' "$workspace" "${INPUT_HISTORY_KEY:-main}" | sha256sum | cut -c 1-12)
echo "reports=$reports" >>"$GITHUB_OUTPUT"

# Other events, such as pull_request_target, name the default branch while they may test a change.
is_default_branch() {
  case ${GITHUB_EVENT_NAME:-} in
    schedule) true ;;
    push | workflow_dispatch) [[ ${GITHUB_REF:-} == "refs/heads/${INPUT_DEFAULT_BRANCH:-}" ]] ;;
    *) false ;;
  esac
}

# A fork's run can upload an artifact of any name, from a branch of any name.
download_baseline() {
  local run
  export GH_TOKEN=${INPUT_TOKEN:-}
  run=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=$artifact&per_page=100" --jq '[.artifacts[]
    | select(.expired | not) | .workflow_run | select(.head_repository_id == .repository_id)
    | select(.head_branch == env.INPUT_DEFAULT_BRANCH) | .id] | max // empty') &&
    [[ -n $run ]] && gh run download "$run" --repo "$GITHUB_REPOSITORY" --name "$artifact" --dir "$state"
}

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
if [[ ! -f $baseline && -n ${GITHUB_REPOSITORY:-} ]]; then (download_baseline) 2>/dev/null || true; fi
against=${INPUT_BASELINE:-}
if [[ -f $baseline ]]; then against=$baseline; fi
if [[ -n $against ]]; then flags+=(--baseline "$against"); fi
if [[ ${INPUT_FAIL_ON_REGRESSION:-} == true ]]; then
  if [[ -n $against ]]; then
    flags+=(--fail-on-regression)
  elif is_default_branch; then
    echo "::notice::There is no baseline yet, so this run becomes the first."
  else
    advice="There is no baseline, so the regression gate cannot be judged. To make one, run this workflow on the default branch. Or commit the file that datacharter eval --save-baseline FILE writes, and name it in the input baseline. A baseline that has left the cache is found again only with the permission actions: read."
    echo "::error::$advice"
    printf '### ⚠️ No baseline\n\n%s\n' "$advice" >>"$GITHUB_STEP_SUMMARY"
    exit 2
  fi
fi
# A break that is on the default branch is not held against the pull requests after it.
if is_default_branch; then
  # Anyone can fork a public repository, and so read its baseline.
  if [[ ${INPUT_PRIVATE:-} == true ]]; then values=numbers; else values=none; fi
  flags+=(--save-baseline "$reports/baseline.json" "--baseline-values=${INPUT_BASELINE_VALUES:-$values}")
fi
if [[ -f $state/scores.db && ! -f $state/history.db ]]; then cp "$state/scores.db" "$state/history.db"; fi
while IFS= read -r line; do
  if [[ $line =~ ^(--[a-z-]+)\ +(.+)$ ]]; then flags+=("${BASH_REMATCH[@]:1}"); elif [[ -n $line ]]; then flags+=("$line"); fi
done <<<"${INPUT_ARGS:-}"

datacharter eval "${flags[@]}" -- "$workspace" || status=$?
if [[ -f $reports/summary.md ]]; then cat "$reports/summary.md" >>"$GITHUB_STEP_SUMMARY"; fi
if [[ -f $reports/baseline.json ]]; then mv "$reports/baseline.json" "$baseline"; fi
if is_default_branch && [[ -f $baseline ]]; then
  datacharter runs scores --workspace "$workspace" --output "$state/scores.db"
  echo "artifact=$artifact" >>"$GITHUB_OUTPUT"
fi
exit "$status"
