"""Triage, then claims, then words: the comment that seenit would post on a report."""

from collections.abc import Collection

from msgspec.structs import replace

from bot.claims.decide import unasked_claims, why_silent
from bot.claims.lacks import worth_asking
from bot.claims.model import Claims
from bot.claims.privacy import hidden_from
from bot.render.comment import render_comment
from bot.triage.model import Triage
from bot.triage.report import Report
from bot.triage.triage import triage
from bot.workspace import Workspace
from index.logs.parts import Part


def draft(
    workspace: Workspace, report: Report, hidden: frozenset[str], asked: Collection[Part] | None = None
) -> tuple[Triage, Claims]:
    """A report that is known, or belongs elsewhere, is asked for nothing."""
    result = triage(workspace, report, hidden)
    claims = unasked_claims(result)
    if not claims and workspace.config_of(result.repo).ask and (lacks := worth_asking(report, result, asked)):
        claims = Claims(lacks=lacks)
    comment = render_comment(claims, result, workspace.projects.without(hidden)) if claims else None
    return replace(result, comment=comment, silence="" if claims else why_silent(result)), claims or Claims()


def for_public(workspace: Workspace, report: Report) -> Triage:
    """Only what the readers of the report's repository may see; without one, what anyone may."""
    return draft(workspace, report, hidden_from(workspace, report.repo or ""))[0]


def preview(workspace: Workspace, report: Report) -> Triage:
    """For whoever runs the store: all that is known, beside the comment that the public would get."""
    hidden = hidden_from(workspace, report.repo)
    public, _ = draft(workspace, report, hidden)
    if not hidden:
        return public
    known = triage(workspace, report)
    silence = "what it has to say rests on a private repository" if unasked_claims(known) else why_silent(known)
    return replace(known, comment=public.comment, silence="" if public.comment else silence)
