#!/usr/bin/env bash
set -euo pipefail

# -I keeps the checkout off Python's path, so that a pull request cannot supply a `venv` or `pip` of its own.
"$PYTHON" -I -m venv "$RUNNER_TEMP/claude-lint"
PATH="$RUNNER_TEMP/claude-lint/bin:$RUNNER_TEMP/claude-lint/Scripts:$PATH"
python -I -m pip install --quiet "$GITHUB_ACTION_PATH"
