#!/usr/bin/env bash
set -euo pipefail

cost="$RUNNER_TEMP/claude-lint-cost.md"
body="$RUNNER_TEMP/claude-lint-comment.md"
marker='<!-- claude-lint -->'
issues="repos/$GITHUB_REPOSITORY/issues"
[ -f "$cost" ] || exit 0

{ echo "$marker"; cat "$cost"; } >"$body"

post() {
  # Anyone can write the marker, so only a bot's comment is taken for ours.
  ours=$(gh api --paginate "$issues/$PULL_REQUEST/comments" \
    --jq ".[] | select(.user.type == \"Bot\" and (.body | startswith(\"$marker\"))) | .id") || return
  if [ -n "$ours" ]; then
    gh api --silent --method PATCH "$issues/comments/${ours%%$'\n'*}" --field "body=@$body"
  else
    gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$body"
  fi
}

# A pull request from a fork gets a read-only token, which is no reason to fail it.
post || echo "::warning title=claude-lint::The comment was not posted. It needs the permission pull-requests: write."
