# Both hooks look at the whole project on every commit: an import can name any file, and a deletion passes no file name.
- id: claude-lint
  name: claude-lint
  description: Check what the Claude Code configuration costs, and where it silently fails.
  entry: claude-lint check
  language: python
  pass_filenames: false
  always_run: true

- id: claude-lint-fix
  name: claude-lint --fix
  description: The same, after applying the safe fixes.
  entry: claude-lint check --fix
  language: python
  pass_filenames: false
  always_run: true
