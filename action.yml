name: kubemortem
description: Find the writes that Kubernetes clients lost to a race or a misread 409 or 422, in audit logs

inputs:
  logs:
    description: Audit log files, folders or archives, one path a line. Patterns are not expanded. Give this or run.
    default: ""
  run:
    description: A bash script to record through a proxy, in place of logs. The job fails if it does, or if a provoked race is not handled.
    default: ""
  context:
    description: With run, the context of the cluster to use
    default: ""
  race:
    description: With run, the races to provoke, one a line
    default: ""
  from:
    description: With run, a report.json whose findings give the races to provoke
    default: ""
  fail-on:
    description: Fail the job on a finding of this severity or worse, and when the log cannot be read or is too partial to decide (error, warning or never)
    default: never
  baseline:
    description: The report.json of an earlier run. Only findings that it lacks are annotated, and can fail the job.
    default: ""
  config:
    description: A YAML or JSON file of ignores
    default: ""
  timezone:
    description: The IANA zone to show times in
    default: UTC
  redact:
    description: Replace user names, pod names, IPs and cluster names with aliases (true or false)
    default: "false"
  args:
    description: More options for kubemortem, one a line, such as --namespace=e2e-*
    default: ""
  artifact-name:
    description: The name to upload the reports under. Empty for no upload. The upload does not work on GitHub Enterprise Server, so there set this to "" and upload the report-dir output with actions/upload-artifact@v3.
    default: kubemortem-report

outputs:
  exit-code:
    description: The exit code of kubemortem. 0 is nothing at or above fail-on, 1 is findings, 2 is bad usage or input, 3 is undecided.
    value: ${{ steps.analyze.outputs.exit-code }}
  errors:
    description: How many findings are errors. Empty if there is no report.
    value: ${{ steps.analyze.outputs.errors }}
  warnings:
    description: How many findings are warnings. Empty if there is no report.
    value: ${{ steps.analyze.outputs.warnings }}
  new:
    description: How many findings the baseline lacks; with no baseline, all of them. Empty if there is no report.
    value: ${{ steps.analyze.outputs.new }}
  report-dir:
    description: The folder that holds the reports. Empty if there is no report.
    value: ${{ steps.analyze.outputs.report-dir }}

runs:
  using: composite
  steps:
    # The runner's own Node is used, since setup-node would change it for the rest of the caller's job.
    - name: Build kubemortem
      id: build
      continue-on-error: true # the next step reports it, and fail-on decides
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --include=dev --ignore-scripts --no-audit --no-fund && npm run build

    - name: Analyse the audit log
      id: analyze
      shell: bash
      env:
        BUILD_OUTCOME: ${{ steps.build.outcome }}
        INPUT_LOGS: ${{ inputs.logs }}
        INPUT_RUN: ${{ inputs.run }}
        INPUT_CONTEXT: ${{ inputs.context }}
        INPUT_RACE: ${{ inputs.race }}
        INPUT_FROM: ${{ inputs.from }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_TIMEZONE: ${{ inputs.timezone }}
        INPUT_REDACT: ${{ inputs.redact }}
        INPUT_ARGS: ${{ inputs.args }}
      run: node "$GITHUB_ACTION_PATH/action/main.js"

    - name: Upload the reports
      if: steps.analyze.outputs.report-dir != '' && inputs.artifact-name != ''
      continue-on-error: true # a name that is taken, or a full quota, says nothing about the log
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.analyze.outputs.report-dir }}

    # Last, so that a red job has its reports.
    - name: Apply fail-on
      if: steps.analyze.outputs.fail == 'true'
      shell: bash
      env:
        EXIT_CODE: ${{ steps.analyze.outputs.exit-code }}
      run: exit "$EXIT_CODE"
