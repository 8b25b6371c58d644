# Copy this to .github/workflows/seenit.yml, fill in `uses`, and start it once by hand to build the index.
name: seenit

on:
  issues:
    types: [opened, edited, deleted, transferred]
  issue_comment:
    types: [created, edited, deleted]
  schedule:
    - cron: "17 */6 * * *"
  workflow_dispatch:

permissions:
  actions: write # to delete old caches
  contents: read
  issues: write # comments and labels
  pull-requests: write

jobs:
  seenit:
    # Of people's comments, these can change anything: commands, the reporter's own, and one that seenit may have quoted.
    if: >-
      github.event_name != 'issue_comment' || (github.event.comment.user.type != 'Bot' && (
        contains(github.event.comment.body, '/seenit') || contains(github.event.changes.body.from, '/seenit') ||
        (!github.event.issue.pull_request &&
          (github.event.action != 'created' || github.event.comment.user.login == github.event.issue.user.login))))
    # Runs on one issue take turns, or two could each post its comment. A run that waits may be replaced by a newer
    # one, which then does the work of both.
    concurrency:
      group: seenit-${{ github.event.issue.number || 'index' }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: OWNER/seenit@COMMIT # your copy of seenit, pinned to a commit
        with:
          mode: auto
          labels: false # add a sure component label
          ask: false # ask for what a crash report lacks
          also: "" # for example: llvm/llvm-project iree-org/iree
