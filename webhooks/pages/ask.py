"""Paste a log, or upload many."""

from collections.abc import Sequence
from functools import partial

from fastapi import Response

from bot.actions.modes import modes
from bot.drafting import preview
from bot.groups.model import Night
from bot.groups.report import triage_input
from bot.render import night as words
from bot.triage.model import Triage
from bot.triage.report import Report, read_report
from bot.unpack import Unpacked
from index.errors import BadInputError
from index.threads.refs import checked_repo, is_name, within
from webhooks.pages.visit import Visit, Visiting, go_to, page_router
from webhooks.uploads import MAX_BUGS, triage_uploads

router = page_router()

_LONGEST_NAME = 500


@router.get("/")
def blank_form(visit: Visiting) -> Response:
    return _form(visit, Report(), result=None)


@router.post("/")
async def triage_pasted(visit: Visiting) -> Response:
    report = pasted_report(visit)
    if len(report.body) <= _LONGEST_NAME and is_name(report.body):
        return go_to("/search", q=within(report.repo, report.body.strip()))

    def answered() -> Response:
        workspace, notes = visit.workspace, list[str]()
        log, ask = iter([Unpacked("your log", report.body)]), partial(preview, workspace)
        night = triage_input(log, ask, workspace.projects, report.repo, "", notes.append, MAX_BUGS)
        return _form(visit, report, night.bugs[0].triage, notes) if len(night.bugs) == 1 else _table(visit, night)

    return await visit.service.compute(answered)


@router.post("/group")
async def group_uploaded(visit: Visiting) -> Response:
    if not visit.uploads:
        raise BadInputError("Choose a file first.")
    repo = checked_repo(visit.form.get("repo"))
    return await visit.service.compute(lambda: _table(visit, triage_uploads(visit.workspace, visit.uploads, repo)))


def pasted_report(visit: Visit) -> Report:
    if not visit.form.get("log", "").strip():
        raise BadInputError("Paste a log or a report first.")
    return read_report({"repo": visit.form.get("repo"), "body": visit.form["log"]})


def _form(visit: Visit, report: Report, result: Triage | None, notes: Sequence[str] = ()) -> Response:
    counts = visit.workspace.store.counts()
    own = counts.keys() | modes(visit.workspace).keys()
    repos = {"Stored here": sorted(own), "Other known projects": sorted(visit.workspace.known_repos() - own)}
    return visit.show("ask.html", report=report, counts=counts, repos=repos, result=result, notes=notes)


def _table(visit: Visit, night: Night) -> Response:
    return visit.show("night.html", night=night, words=words)
