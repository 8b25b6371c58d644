"""Do I have the fix? Whether a release, the reporter's build, or the commit that a project pins has it."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from msgspec.structs import replace

from bot.pins.model import PARTLY, REVERTED, PinStatus
from bot.triage.builds import placed_against_build
from bot.triage.case import Case
from bot.triage.model import Fix
from index.threads.model import Thread

if TYPE_CHECKING:
    from bot.pins.stored import Landed

_MOST_CHECKED = 3
_FRESH = timedelta(days=1)


def add_pins(case: Case, fixes: Sequence[Fix]) -> list[Fix]:
    """The same fixes, with their releases and pins wherever they can be told in a few seconds. It never raises."""
    pulls = case.links.heads([fix.ref for fix in fixes if fix.is_settled])
    placed = (_from_store(case, fix, pulls.get(fix.ref)) for fix in fixes)
    return _checked_on_github(case, sorted(placed, key=lambda fix: fix.verdict != "likely"))


def _from_store(case: Case, fix: Fix, pull: Thread | None) -> Fix:
    found = None
    if fix.ref.repo in case.histories and (fix.verdict != "weak" or fix.is_settled):
        from bot.pins.stored import landed

        found = landed(case.workspace.store, fix.ref.repo, fix.commit, case.histories)
    fix = replace(fix, merged_at=pull.merged_at if pull else None, released_in=found.released_in() if found else None)
    fix = placed_against_build(case, fix, found, pull)
    repo = case.report.repo
    return _with_pin(case, fix, found, repo) if found and repo and _is_worth_checking(fix) else fix


def _checked_on_github(case: Case, fixes: list[Fix]) -> list[Fix]:
    project = case.projects.get(case.report.repo)
    pinned = [
        (fix, pin)
        for fix in filter(_is_worth_checking, fixes)
        for pin in (project.pins if project else ())
        if case.projects.canonical(pin.upstream) == case.projects.canonical(fix.ref.repo)
    ]
    if not (project and pinned):
        return fixes
    from bot.pins.check import PinCheck

    checked = {}
    for fix, pin in pinned[:_MOST_CHECKED]:
        in_pin, status = PinCheck(case.workspace, project, pin).run(fix.ref, fix.commit, case.report.texts)
        if in_pin is not None or fix.pin is None:
            checked[fix.url] = replace(fix, in_pin=in_pin, pin=status)
    return [checked.get(fix.url, fix) for fix in fixes]


def _is_worth_checking(fix: Fix) -> bool:
    """GitHub is asked even where the stored history says no, as that history may lag. A revert there stands."""
    if fix.pin and fix.pin.note in (REVERTED, PARTLY):
        return False
    may_have_landed = fix.state in ("merged", "unknown") and fix.ref.kind != "review"
    return may_have_landed and fix.verdict != "weak" and fix.role in ("fix", "workaround") and not fix.in_pin


def _with_pin(case: Case, fix: Fix, found: "Landed", repo: str) -> Fix:
    store, build = case.workspace.store, case.profile.build
    pinned, tip = found.in_pin_of(repo), store.history.tip(repo)
    if not (pinned and tip):
        return fix
    in_build = found.in_pin_of(repo, build.commit) if build and build.commit else None
    may_lag = not pinned.presence.present and datetime.now(UTC) - tip.at > _FRESH
    project, upstream = (known.name if (known := case.projects.get(name)) else name for name in (repo, fix.ref.repo))
    status = PinStatus(
        project=project,
        upstream=upstream,
        commit=pinned.commit,
        in_build=in_build.presence.present if in_build else None,
        built_commit=build.commit if build and in_build else None,
        bump_url=pinned.bump_url,
        note=pinned.presence.note or f"as of {tip.at:%Y-%m-%d}" * may_lag,
    )
    return replace(fix, in_pin=pinned.presence.present, pin=status)
