#!/usr/bin/env bash
# Every report is written before the step fails, so that later steps can still use them.
set -uo pipefail

PATH="$RUNNER_TEMP/claude-lint/bin:$RUNNER_TEMP/claude-lint/Scripts:$PATH"
read -r -d '' -a flags <<<"$INPUT_ARGS"
sarif="$RUNNER_TEMP/claude-lint.sarif"
cost="$RUNNER_TEMP/claude-lint-cost.md"
status=0

check() { claude-lint check ${flags[@]+"${flags[@]}"} "$@" -- "$INPUT_PATH"; }

rm -f "$cost"
if [ -n "$INPUT_BASE" ]; then
  claude-lint diff --path="$INPUT_PATH" ${INPUT_MAX_INCREASE:+"--max-increase=$INPUT_MAX_INCREASE"} \
    --format markdown --output-file "$cost" -- "$INPUT_BASE" || status=$?
fi
if [ -f "$cost" ]; then
  { cat "$cost"; echo; } >>"$GITHUB_STEP_SUMMARY"
  if [ "$status" = 1 ]; then
    echo "::error title=claude-lint::The fixed cost grew by more than max-increase. The job summary shows why."
  fi
fi

check --format github || status=$(($? > status ? $? : status))
check --format markdown --exit-zero >>"$GITHUB_STEP_SUMMARY"
check --format sarif --exit-zero --output-file "$sarif" && echo "sarif-file=$sarif" >>"$GITHUB_OUTPUT"
exit "$status"
