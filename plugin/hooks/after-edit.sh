#!/bin/sh
if command -v claude-lint >/dev/null; then
  claude-lint after-edit 2>/dev/null
  exit 0
fi

# The user is told, not Claude, and only by the run that makes the mark.
cache=${CLAUDE_LINT_CACHE_DIR:-${XDG_CACHE_HOME:-${LOCALAPPDATA:-$HOME/.cache}}/claude-lint}
umask 077
if mkdir -p "$cache" 2>/dev/null && mkdir "$cache/told-not-installed-1" 2>/dev/null; then
  echo '{"systemMessage": "The claude-lint plugin is idle: the claude-lint command is not on PATH. Install it from the repository that the plugin came from, with pipx or uv."}'
fi
exit 0
