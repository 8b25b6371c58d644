"""Two reports side by side."""

from collections.abc import Sequence
from typing import NamedTuple

from fastapi import Response

from bot.lookup.names import named
from bot.lookup.show import Known, show, stored_thread
from bot.triage.case import Case
from bot.triage.duplicates import compare_issues, find_similar
from bot.triage.report import Report, report_of
from index.errors import BadInputError
from index.logs.model import Failure, Signature
from index.ranking.agreement import best_agreement
from index.threads.refs import parse_ref, within
from webhooks.pages.align import align, trace_of
from webhooks.pages.ask import pasted_report
from webhooks.pages.visit import Visit, Visiting, page_router

router = page_router()


class Side(NamedTuple):
    known: Known | None  # None for a pasted log
    body: str
    failure: Failure | None
    signature: Signature | None  # as it was compared, which may take the message from a title


@router.get("/compare")
async def compare_stored(visit: Visiting, left: str = "", right: str = "") -> Response:
    def compared() -> Response:
        if not (left and right):
            return visit.show("compare.html", left=left, right=right, sides=())
        workspace, second = visit.workspace, parse_ref(right)
        first = stored_thread(workspace, named(workspace, within(second.repo if second else None, left)))
        return _compare(visit, report_of(first), right)

    return await visit.service.compute(compared)


@router.post("/compare")
async def compare_pasted(visit: Visiting) -> Response:
    return await visit.service.compute(lambda: _compare(visit, pasted_report(visit), visit.form.get("right", "")))


def _compare(visit: Visit, report: Report, right: str) -> Response:
    """Of several failures, it shows the two that the evidence is about."""
    workspace = visit.workspace
    other = stored_thread(workspace, named(workspace, within(report.repo, right)))
    if other.ref == report.ref:
        raise BadInputError(f"Both are {other.ref}. Name two reports.")
    case = Case(workspace, report, kinds=["issue"])
    issues = compare_issues(case)
    ours, theirs = show(workspace, report.ref) if report.ref else None, show(workspace, other.ref)
    failures = ours.failures if ours else case.reading.failures
    agreement = dict(zip((one.ref for one in issues.pool.candidates), issues.agreements, strict=True)).get(other.ref)
    if not (agreement and agreement.ours):
        agreement = best_agreement([one.signature for one in failures], [one.signature for one in theirs.failures], {})
    sides = (
        Side(ours, report.body, _compared(failures, agreement.ours), agreement.ours),
        Side(theirs, other.body, _compared(theirs.failures, agreement.theirs), agreement.theirs),
    )
    traces = [trace_of(side.failure) if side.failure else () for side in sides]
    return visit.show(
        "compare.html",
        left=str(report.ref or ""),
        right=str(other.ref),
        sides=sides,
        agreement=agreement,
        stated=[link for link in ours.links if link.ref == other.ref and link.role == "duplicate"] if ours else (),
        match=next((issue for issue in find_similar(case, issues) if issue.ref == other.ref), None),
        callers=align(*([frame for frame in trace if not frame.skipped] for trace in traces)),
        everything=align(*traces),
    )


def _compared(failures: Sequence[Failure], signature: Signature | None) -> Failure | None:
    """The first one, unless the signature points to another."""

    def closeness(failure: Failure) -> tuple[bool, ...]:
        own = failure.signature
        if signature is None:
            return (own.is_crash,)
        return own == signature, own.callers == signature.callers, own.is_crash == signature.is_crash

    return max(failures, key=closeness, default=None)
