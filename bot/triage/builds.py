"""Whether the release or commit that the reporter ran has a fix."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from bot.triage.case import Case
from bot.triage.model import Fix
from index.logs.model import Build
from index.threads.model import Thread

if TYPE_CHECKING:
    from bot.pins.stored import Landed


def placed_against_build(case: Case, fix: Fix, landed: "Landed | None", pull: Thread | None) -> Fix:
    """Git's history answers where it can, and otherwise the date on which the stored `pull` was merged."""
    build, is_guess = case.profile.build, fix.basis == "inferred" and fix.role == "fix"
    if not (build and (fix.is_settled or is_guess) and fix.ref.repo == (build.project or case.report.repo)):
        return fix
    has_it = _by_history(landed, build) if landed else None
    if has_it is None and pull:
        has_it = _by_date(case, pull, build)
    if has_it and is_guess:
        return replace(fix, in_build=True, verdict="related", reason="the build that failed already has it")
    return replace(fix, in_build=bool(has_it), later_than_build=(build.release or build.commit) * (has_it is False))


def _by_history(landed: "Landed", build: Build) -> bool | None:
    return landed.is_in_version(build.release) if build.release else landed.is_in_commit(build.commit)


def _by_date(case: Case, pull: Thread, build: Build) -> bool | None:
    """That a fix is older than a build does not show that the build has it, unless both were merged on one branch."""
    if not (pull.merged_at and case.built_by):
        return None
    if pull.merged_at.timestamp() > case.built_by:
        return False
    built = None if build.release else case.built_commit
    return True if built and len({built.base_branch, pull.base_branch} - {None}) <= 1 else None
