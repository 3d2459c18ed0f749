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
    description: With "true", fail on a confirmed break since the last run outside a pull request.
    default: "false"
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

    - name: Restore the history
      uses: actions/cache/restore@v4
      with:
        path: |
          ${{ inputs.workspace }}/.datacharter/history.db*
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
        INPUT_AGENT: ${{ inputs.agent }}
        INPUT_ARGS: ${{ inputs.args }}
      run: '"$GITHUB_ACTION_PATH/run.sh"'

    # A pull request reads its base branch's history and adds nothing, so that its baseline is never itself.
    - name: Save the history
      if: ${{ !cancelled() && !startsWith(github.event_name, 'pull_request') }}
      uses: actions/cache/save@v4
      with:
        path: |
          ${{ inputs.workspace }}/.datacharter/history.db*
          ${{ inputs.workspace }}/.datacharter/baseline.json
        key: datacharter-${{ inputs.workspace }}-${{ inputs.history-key }}/${{ github.run_id }}-${{ github.run_attempt }}
