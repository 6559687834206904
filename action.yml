name: agentgate
description: Pass a change only when its gates have the verdicts and approvals that the base's policy asks for.

inputs:
  token:
    description: Reads reviews and fetches history. With `checks` write access, it also posts a check run.
    default: ${{ github.token }}
  base:
    description: The branch, or full commit id, to judge against. By default, the event's base.
    default: ""
  run-checks:
    description: >-
      Whether the gates' checks run here. `true`, `false`, or `approved` (once the change is approved).
      For two jobs, `only` in the one that runs them and `elsewhere` in the one that judges.
    default: "true"
  verdicts:
    description: "With `run-checks: elsewhere`, the `verdicts` output of the job that ran the checks."
    default: ""
  rerun-unless:
    description: "`success` or `failure`. Judge nothing, but restart the commit's earlier runs that ended otherwise."
    default: ""

# A checker that kills agentgate may leave outputs behind, so only a step that succeeded can say that it passed.
outputs:
  ok:
    description: "`true` if every gate is open (with `run-checks: only`, if the checks passed), otherwise `false`."
    value: ${{ steps.ci.outcome == 'success' && steps.ci.outputs.ok == 'true' }}
  result:
    description: JSON with `ok`, and `gates`, each with its `name`, `id`, `status` and `reason`.
    value: >-
      ${{ (steps.ci.outcome == 'success' || startsWith(steps.ci.outputs.result, '{"ok":false,'))
      && steps.ci.outputs.result || '{"ok":false,"gates":[]}' }}
  verdicts:
    description: "With `run-checks: only`, the checks' results, for the job that judges."
    value: ${{ steps.ci.outcome == 'success' && steps.ci.outputs.verdicts || '' }}

runs:
  using: composite
  steps:
    - name: Install agentgate
      id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
    - name: Judge the gates
      id: ci
      shell: bash
      env:
        AGENTGATE_TOKEN: ${{ inputs.token }}
        AGENTGATE_PYTHON: ${{ steps.install.outputs.python }}
        AGENTGATE_LAUNCHER: ${{ steps.install.outputs.launcher }}
        AGENTGATE_BASE: ${{ inputs.base }}
        AGENTGATE_RUN_CHECKS: ${{ inputs.run-checks }}
        AGENTGATE_VERDICTS: ${{ inputs.verdicts }}
        AGENTGATE_RERUN_UNLESS: ${{ inputs.rerun-unless }}
      # With `exec`, no shell stays behind with the token in its environment.
      run: >-
        exec "$AGENTGATE_PYTHON" -I -S "$AGENTGATE_LAUNCHER" ci "--base=$AGENTGATE_BASE"
        "--run-checks=$AGENTGATE_RUN_CHECKS" "--verdicts=$AGENTGATE_VERDICTS"
        ${AGENTGATE_RERUN_UNLESS:+"--rerun-unless=$AGENTGATE_RERUN_UNLESS"}
    # The runner reads an output file of the action as a whole after this, and a killed agentgate has not emptied it.
    - name: Discard outputs that a checker left
      if: always() && steps.ci.outcome == 'failure'
      shell: bash
      env:
        BASH_ENV: ""
      run: for file in "${GITHUB_OUTPUT%/*}"/set_output_*; do [ ! -f "$file" ] || true >"$file"; done
    - name: Fail if a check did not pass
      if: inputs.run-checks == 'only' && steps.ci.outputs.ok != 'true'
      shell: bash
      run: exit 1
