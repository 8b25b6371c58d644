"""A new bug as an issue that is ready to file. It cites no thread, so it is fit for any tracker."""

import shlex

from msgspec.structs import replace

from bot.groups.model import Bug, Draft
from bot.render.figures import counted
from bot.render.markdown import block, code
from bot.render.night import bug_title, some_members
from bot.text import one_line
from index.threads.refs import GITHUB


def with_draft(bug: Bug) -> Bug:
    if bug.status != "new" or bug.failure is None:
        return bug
    owner = bug.triage.owner
    repo = owner.repo or (None if owner.elsewhere else bug.triage.repo)
    tracker = owner.tracker_url or (f"{GITHUB}/{repo}/issues" if repo else "")
    tool = one_line(bug.failure.tool, 30)
    title = f"[{tool}] " * bool(tool) + bug_title(bug)
    labels = owner.components[:1] * (owner.component_is_sure and owner.are_labels)
    body = _body(bug, tool)
    is_on_github = tracker.startswith(f"{GITHUB}/{repo}/") or not (tracker or owner.elsewhere)
    command = _command(repo, title, labels, body) if is_on_github else None
    draft = Draft(repo=repo, tracker=tracker or None, title=title, labels=labels, body=body, command=command)
    return replace(bug, draft=draft)


def draft_text(draft: Draft) -> str:
    """For a shell, wherever `gh` can file it."""
    if draft.command:
        where = "" if draft.repo else "# The log does not show whose code it is. Add --repo OWNER/NAME.\n"
        return where + draft.command
    return f"File it at {draft.tracker or 'the tracker of that tool'}:\n\n{draft.title}\n\n{draft.body}"


def _body(bug: Bug, tool: str) -> str:
    sample, build = bug.sample, bug.triage.reading and bug.triage.reading.build
    version = sample.version or (build and (build.release or build.commit))
    names, more = some_members(bug)
    sections = {
        "Command": block(sample.command) if sample.command else "The log does not show it.",
        "Version": code(version, 200) if version else f"The log does not show it. {_ask_version(tool)}",
        "Log": block(sample.log),
        "Seen in": f"{counted(bug.count, 'failure')}: {', '.join(filter(None, [*map(code, names), more]))}",
    }
    return "\n\n".join(f"### {heading}\n\n{text.strip()}" for heading, text in sections.items())


def _ask_version(tool: str) -> str:
    return f"Add the output of {code(f'{tool} --version')}." if tool else ""


def _command(repo: str | None, title: str, labels: tuple[str, ...], body: str) -> str:
    options = [*(["--repo", repo] if repo else ()), "--title", title]
    options += [word for label in labels for word in ("--label", one_line(label))]
    end = "END_OF_ISSUE"
    while end in body:
        end += end
    return f"gh issue create {shlex.join(options)} --body-file - <<'{end}'\n{body}\n{end}"
