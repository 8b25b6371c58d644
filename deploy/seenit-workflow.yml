# Copy this to .github/workflows/seenit.yml, fill in `uses`, and start it once by hand to build the index.
name: seenit

on:
  issues:
    types: [opened, edited]
  issue_comment:
    types: [created, edited]
  schedule:
    - cron: "17 */6 * * *"
  workflow_dispatch:

permissions:
  contents: read
  issues: write # comments and labels
  pull-requests: write

jobs:
  seenit:
    # Of the comments, only commands and the reporter's own can change anything.
    if: >-
      github.event_name != 'issue_comment' || contains(github.event.comment.body, '/seenit') ||
      (github.event.comment.user.login == github.event.issue.user.login && !github.event.issue.pull_request)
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
