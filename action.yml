name: seenit
description: Triage compiler bug reports without a server. See docs/actions-mode.md.
branding:
  icon: search
  color: blue

inputs:
  mode:
    description: "`auto` comments on new issues and answers commands; `command` only answers commands."
    default: command
  labels:
    description: With `true`, add a sure component label. It needs no permission beyond `issues` write.
    default: "false"
  ask:
    description: With `true` and mode `auto`, ask for what a crash report lacks.
    default: "false"
  also:
    description: Other public repositories to search, with spaces between.
    default: ""
  minutes:
    description: How long a scheduled run may sync and embed. The next one goes on from there.
    default: "30"
  logs:
    description: Group these failures into the job's summary, and do nothing else. Files, folders or globs, one a line.
    default: ""
  baseline:
    description: With `logs`, an earlier run's `results`.
    default: ""
  fail-on:
    description: With `logs`, fail the step if a bug has one of these statuses, such as `new regressed`.
    default: ""
  built:
    description: With `logs`, the date of the commit that was run.
    default: ""
  token:
    description: Reads the repositories and writes the comments.
    default: ${{ github.token }}

outputs:
  results:
    description: With `logs`, the path of the bugs as JSON.
    value: ${{ steps.group.outputs.results }}

runs:
  using: composite
  steps:
    - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      id: python
      with:
        python-version: "3.11"
        update-environment: false

    - name: Name this version of seenit
      id: version
      shell: bash
      run: echo "key=$(cat "$GITHUB_ACTION_PATH"/{pyproject.toml,requirements.lock} | sha256sum | cut -c1-16)" >> "$GITHUB_OUTPUT"

    - name: Restore the libraries and the model
      id: tools
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ runner.temp }}/seenit-tools
        key: seenit-tools-${{ runner.os }}-${{ runner.arch }}-${{ steps.python.outputs.python-version }}-${{ steps.version.outputs.key }}

    - name: Restore the index
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ runner.temp }}/seenit-home
        key: seenit-home-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: seenit-home-

    - name: Install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        VENV: ${{ runner.temp }}/seenit-tools/venv
      # pip replaces seenit itself each time, and finds the restored libraries in place.
      run: '"$GITHUB_ACTION_PATH/deploy/install.sh" "$VENV"'

    # Nothing that people wrote is pasted into a script: seenit reads the event from its file.
    - name: Run
      id: run
      if: inputs.logs == ''
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        SEENIT_GITHUB_URL: ${{ github.api_url }}
        SEENIT_HOME: ${{ runner.temp }}/seenit-home
        SEENIT_CACHE: ${{ runner.temp }}/seenit-tools/models
        VENV: ${{ runner.temp }}/seenit-tools/venv
        MODE: ${{ inputs.mode }}
        INPUT_LABELS: ${{ inputs.labels }}
        INPUT_ASK: ${{ inputs.ask }}
        ALSO: ${{ inputs.also }}
        MINUTES: ${{ inputs.minutes }}
      run: '"$VENV/bin/seenit" action --mode "$MODE" --also "$ALSO" --minutes "$MINUTES"'

    - name: Group the failures
      id: group
      if: inputs.logs != ''
      shell: bash
      env:
        SEENIT_HOME: ${{ runner.temp }}/seenit-home
        SEENIT_CACHE: ${{ runner.temp }}/seenit-tools/models
        VENV: ${{ runner.temp }}/seenit-tools/venv
        LOGS: ${{ inputs.logs }}
        BASELINE: ${{ inputs.baseline }}
        FAIL_ON: ${{ inputs.fail-on }}
        BUILT: ${{ inputs.built }}
      run: |
        results="$RUNNER_TEMP/seenit-bugs.jsonl"
        echo "results=$results" >> "$GITHUB_OUTPUT"
        options=(--markdown --repo "$GITHUB_REPOSITORY" --save "$results" --built "$BUILT")
        if [ -f "$BASELINE" ]; then
          options+=(--baseline "$BASELINE")
        elif [ -n "$BASELINE" ]; then
          echo "::warning::The baseline is not there, so this run is compared with none."
        fi
        for status in $FAIL_ON; do options+=(--fail-on "$status"); done
        paths=()
        while IFS= read -r path; do [ -z "$path" ] || paths+=("$path"); done <<< "$LOGS"
        "$VENV/bin/seenit" group "${options[@]}" -- "${paths[@]}" >> "$GITHUB_STEP_SUMMARY"

    # GitHub lets only trusted triggers save a cache. A run that failed keeps what it had fetched.
    - name: Save the index
      if: >-
        !cancelled() && steps.run.outcome != 'skipped' &&
        (github.event_name == 'schedule' || github.event_name == 'workflow_dispatch')
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ runner.temp }}/seenit-home
        key: seenit-home-${{ github.run_id }}-${{ github.run_attempt }}

    - name: Save the libraries and the model
      if: steps.tools.outputs.cache-hit != 'true' && (github.event_name == 'schedule' || github.event_name == 'workflow_dispatch')
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ runner.temp }}/seenit-tools
        key: ${{ steps.tools.outputs.cache-primary-key }}
