name: claude-lint
description: Lint the Claude Code configuration, and show what a pull request adds to every request.
branding:
  icon: scissors
  color: orange

inputs:
  path:
    description: The folder in which Claude Code is started.
    default: .
  args:
    description: More flags for `claude-lint check`, separated by spaces.
    default: ""
  base:
    description: The revision to compare the cost with. Empty for no comparison.
    default: ${{ github.event.pull_request.base.sha }}
  max-increase:
    description: Fail if the fixed cost grows by more than this many tokens.
    default: ""
  upload-sarif:
    description: Upload the findings to code scanning. Needs `security-events:` to be `write`.
    default: "false"
  comment:
    description: Keep one pull request comment up to date. Needs `pull-requests:` to be `write`.
    default: "false"
  token:
    description: The token for the comment and the upload.
    default: ${{ github.token }}

outputs:
  sarif-file:
    description: The path of the SARIF report.
    value: ${{ steps.lint.outputs.sarif-file }}

# Inputs reach the scripts only as environment variables, never as shell text.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install claude-lint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"

    - id: lint
      name: Lint, and compare the cost
      shell: bash
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_MAX_INCREASE: ${{ inputs.max-increase }}
      run: bash "$GITHUB_ACTION_PATH/action/lint.sh"

    - name: Upload to code scanning
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.lint.outputs.sarif-file != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.lint.outputs.sarif-file }}
        category: claude-lint
        token: ${{ inputs.token }}

    - name: Comment on the pull request
      if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request.number != '' }}
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: bash "$GITHUB_ACTION_PATH/action/comment.sh"
