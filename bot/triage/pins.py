"""Do I have the fix? Whether an upstream fix is in the commit that a project pins. Every triage passes here."""

from collections.abc import Sequence

from bot.triage.model import Fix
from bot.triage.report import Report
from bot.workspace import Workspace

_MOST_CHECKED = 3


def add_pins(workspace: Workspace, report: Report, fixes: Sequence[Fix]) -> list[Fix]:
    """The same fixes, with `in_pin` and `pin` wherever they can be told in a few seconds. It never raises."""
    wanted = [fix for fix in fixes if fix.verdict != "weak" and fix.role in ("fix", "workaround")]
    checked = _checked(workspace, report.repo, wanted, (report.title, report.body, *report.additions))
    return [checked.get(fix.url, fix) for fix in fixes]


def with_pin(workspace: Workspace, repo: str, fix: Fix) -> Fix:
    """One fix, checked against the default branch of the downstream `repo`. It never raises."""
    return _checked(workspace, repo, [fix], ()).get(fix.url, fix)


def _checked(workspace: Workspace, repo: str | None, fixes: Sequence[Fix], texts: Sequence[str]) -> dict[str, Fix]:
    projects = workspace.projects
    project = projects.get(repo) if repo and fixes else None
    pinned = [
        (fix, pin)
        for fix in fixes
        if fix.state in ("merged", "unknown") and fix.ref.kind != "review"
        for pin in (project.pins if project else ())
        if projects.canonical(pin.upstream) == projects.canonical(fix.ref.repo)
    ]
    if not (project and pinned):
        return {}
    from bot.triage.pin_check import PinCheck

    return {fix.url: PinCheck(workspace, project, pin).run(fix, texts) for fix, pin in pinned[:_MOST_CHECKED]}
