name: seenit
description: Triage compiler bug reports without a server. See docs/actions-mode.md.
branding:
  icon: search
  color: blue

inputs:
  mode:
    description: "`auto` comments on new issues and answers commands; `command` only answers commands."
    default: command
  also:
    description: Other public repositories to search, with spaces between.
    default: ""
  minutes:
    description: How long a scheduled run may sync and embed. The next one goes on from there.
    default: "30"
  token:
    description: Reads the repositories and writes the comments.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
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
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/seenit-tools
        key: seenit-tools-${{ runner.os }}-${{ runner.arch }}-${{ steps.python.outputs.python-version }}-${{ steps.version.outputs.key }}

    - name: Restore the index
      uses: actions/cache/restore@v4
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
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        SEENIT_GITHUB_URL: ${{ github.api_url }}
        SEENIT_HOME: ${{ runner.temp }}/seenit-home
        SEENIT_CACHE: ${{ runner.temp }}/seenit-tools/models
        VENV: ${{ runner.temp }}/seenit-tools/venv
        MODE: ${{ inputs.mode }}
        ALSO: ${{ inputs.also }}
        MINUTES: ${{ inputs.minutes }}
      run: '"$VENV/bin/seenit" action --mode "$MODE" --also "$ALSO" --minutes "$MINUTES"'

    # GitHub lets only trusted triggers save a cache.
    - name: Save the index
      if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/seenit-home
        key: seenit-home-${{ github.run_id }}-${{ github.run_attempt }}

    - name: Save the libraries and the model
      if: steps.tools.outputs.cache-hit != 'true' && (github.event_name == 'schedule' || github.event_name == 'workflow_dispatch')
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/seenit-tools
        key: ${{ steps.tools.outputs.cache-primary-key }}
