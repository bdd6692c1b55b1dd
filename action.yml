name: tlafit verify
description: Checks that a committed TLA+ spec still fits the code, with no model and no API key.

inputs:
  spec:
    description: The spec folder.
    default: tlafit-spec
  repo:
    description: The folder of the code that the spec was fitted to.
    default: .
  base:
    description: The commit from which changed lines are counted. The checkout must hold it.
    default: ${{ github.event.pull_request.base.sha }}
  flags:
    description: More flags for `tlafit verify`, with spaces between them.
    default: ""
  upload-sarif:
    description: Shows the results at their lines of code. It needs the permission `security-events`.
    default: "false"

outputs:
  results:
    description: The folder that holds junit.xml, summary.md, tlafit.sarif and the traces.
    value: ${{ steps.verify.outputs.results }}

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 22
    - uses: actions/cache@v4
      with:
        path: |
          ${{ runner.temp }}/tlafit-cache
          ~/.npm
        # An entry cannot be written twice, so each commit saves its own and starts from the latest.
        key: tlafit-${{ runner.os }}-${{ inputs.spec }}-${{ github.sha }}
        restore-keys: tlafit-${{ runner.os }}-${{ inputs.spec }}-
    - name: Install tlafit
      shell: bash
      run: node "$GITHUB_ACTION_PATH/scripts/ready.js"
    - name: Verify the spec
      id: verify
      shell: bash
      env:
        SPEC: ${{ inputs.spec }}
        REPO: ${{ inputs.repo }}
        BASE: ${{ inputs.base }}
        FLAGS: ${{ inputs.flags }}
      run: |
        export TLAFIT_CACHE="${TLAFIT_CACHE:-$RUNNER_TEMP/tlafit-cache}"
        results=$(mktemp -d "$RUNNER_TEMP/tlafit-XXXXXX")
        echo "results=$results" >>"$GITHUB_OUTPUT"
        read -ra flags <<<"$FLAGS"
        if [ -n "$BASE" ]; then flags+=(--base "$BASE"); fi
        status=0
        node "$GITHUB_ACTION_PATH/dist/cli/main.js" verify "$SPEC" --repo "$REPO" --out "$results" \
          --junit "$results/junit.xml" --summary "$results/summary.md" --sarif "$results/tlafit.sarif" \
          "${flags[@]}" || status=$?
        if [ -f "$results/summary.md" ]; then
          cat "$results/summary.md" >>"$GITHUB_STEP_SUMMARY"
          echo "sarif=$results/tlafit.sarif" >>"$GITHUB_OUTPUT"
        fi
        exit "$status"
    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.verify.outputs.sarif }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.verify.outputs.sarif }}
        category: tlafit-${{ inputs.spec }}
