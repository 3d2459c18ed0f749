name: datacharter
description: Checks a workspace and its data, runs its evals, and fails the job below a threshold.

inputs:
  workspace:
    description: The folder with charter.yaml.
    default: "."
  threshold:
    description: The pass rate that each suite must reach, such as 80%. Empty for no such gate.
    default: ""
  fail-on-regression:
    description: With "true", fail on a regression since the last run on the default branch.
    default: "false"
  baseline:
    description: A committed file that `--save-baseline` wrote, for when no run on the default branch has left one.
    default: ""
  baseline-values:
    description: What the baseline keeps of the expected values, which is none, numbers or rows. Empty for numbers in a private repository, and none in a public one.
    default: ""
  agent:
    description: The command or URL of your own agent. Empty for the built-in one.
    default: ""
  args:
    description: Further arguments of `datacharter eval`, one a line.
    default: ""
  history-key:
    description: Keeps apart the histories of jobs that share a workspace.
    default: main

outputs:
  reports:
    description: The folder with report.json, junit.xml, report.html and summary.md.
    value: ${{ steps.run.outputs.reports }}

runs:
  using: composite
  steps:
    - name: Install datacharter
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        GH_TOKEN: ${{ github.token }}
      run: '"$GITHUB_ACTION_PATH/install.sh"'

    - name: Prepare the sandbox
      if: ${{ inputs.agent != '' && !startsWith(inputs.agent, 'http://') && !startsWith(inputs.agent, 'https://') && !contains(inputs.args, '--no-sandbox') }}
      shell: bash
      run: '"$GITHUB_ACTION_PATH/sandbox.sh"'

    # A fork's pull request can read the cache, so these two files hold scores, and of the data only what baseline-values allows.
    - name: Restore the scores
      uses: actions/cache/restore@v4
      with:
        path: |
          ${{ inputs.workspace }}/.datacharter/scores.db
          ${{ inputs.workspace }}/.datacharter/baseline.json
        key: datacharter-${{ inputs.workspace }}-${{ inputs.history-key }}/${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: datacharter-${{ inputs.workspace }}-${{ inputs.history-key }}/

    - name: Check and evaluate
      id: run
      shell: bash
      env:
        INPUT_WORKSPACE: ${{ inputs.workspace }}
        INPUT_THRESHOLD: ${{ inputs.threshold }}
        INPUT_FAIL_ON_REGRESSION: ${{ inputs.fail-on-regression }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_BASELINE_VALUES: ${{ inputs.baseline-values }}
        INPUT_PRIVATE: ${{ github.event.repository.private }}
        INPUT_AGENT: ${{ inputs.agent }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_HISTORY_KEY: ${{ inputs.history-key }}
        INPUT_DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        INPUT_TOKEN: ${{ github.token }}
      run: '"$GITHUB_ACTION_PATH/run.sh"'

    # Only a run on the default branch names an artifact, so a change is never its own baseline.
    - name: Save the scores
      if: ${{ !cancelled() && steps.run.outputs.artifact != '' }}
      uses: actions/cache/save@v4
      with:
        path: |
          ${{ inputs.workspace }}/.datacharter/scores.db
          ${{ inputs.workspace }}/.datacharter/baseline.json
        key: datacharter-${{ inputs.workspace }}-${{ inputs.history-key }}/${{ github.run_id }}-${{ github.run_attempt }}

    # GitHub evicts a cache after seven idle days, and keeps an artifact for ninety.
    - name: Keep the baseline
      if: ${{ !cancelled() && steps.run.outputs.artifact != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.run.outputs.artifact }}
        path: ${{ inputs.workspace }}/.datacharter/baseline.json
        include-hidden-files: true
        overwrite: true
