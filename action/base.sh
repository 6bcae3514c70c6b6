#!/usr/bin/env bash
# Prints the revision to compare with, after fetching what the checkout lacks for that.
# If a fetch fails, `claude-lint diff` says what is missing.
set -uo pipefail

export GIT_TERMINAL_PROMPT=0
git() { command git -C "$INPUT_PATH" "$@"; }
fetch() { git fetch --quiet --no-tags --no-recurse-submodules "$@" >&2; }
commit_of() { git rev-parse --quiet --verify --end-of-options "$1^{commit}"; }

base=$INPUT_BASE
head=$(commit_of HEAD)
# The commit's own text names its parents even where a shallow clone hides them.
merged=$(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p' | sed -n 2p)

# The loss gate reads the branch's commit messages, and which files were deleted.
if [[ $INPUT_ARGS == *--fail-on-loss* && $(git rev-parse --is-shallow-repository) = true ]]; then
  fetch --unshallow origin "$head"
fi

if [ -n "$merged" ] && [ "$merged" = "$PULL_REQUEST_HEAD" ] && [ "$base" = "$PULL_REQUEST_BASE" ]; then
  # The event's base can be older than what was merged, and the growth in between is not this pull request's.
  base='HEAD^1'
  commit_of "$base" >/dev/null || fetch --depth=2 origin "$head"
elif ! git merge-base --end-of-options "$base" HEAD >/dev/null 2>&1; then
  if [ "$(git rev-parse --is-shallow-repository)" = true ]; then fetch --unshallow origin "$head"; fi
  if ! commit_of "$base" >/dev/null && fetch -- origin "${base#origin/}"; then base=$(commit_of FETCH_HEAD); fi
fi

# A sparse or filtered checkout downloads a file when git first reads it, which claude-lint never makes it do.
if [ "$(git config remote.origin.promisor)" = true ]; then
  git diff --shortstat --end-of-options "$base...HEAD" >/dev/null
fi
printf '%s\n' "$base"
