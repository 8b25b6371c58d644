"""The comments that wait for a maintainer."""

from typing import Annotated, Literal

from fastapi import Query, Response

from bot.actions import review
from bot.actions.modes import modes
from index.errors import BadInputError, NotFoundError
from index.threads.refs import checked_thread
from webhooks.pages.visit import Visit, Visiting, go_to, page_router

router = page_router()

Decision = Literal["approve", "edit", "reject"]

_PER_PAGE = 25


@router.get("/drafts")
def list_drafts(
    visit: Visiting, start: Annotated[int, Query(ge=0)] = 0, done: Decision | None = None, ref: str = ""
) -> Response:
    return _drafts(visit, start, done=done, about=str(checked_thread(ref)) if ref else "")


@router.post("/drafts")
def decide(visit: Visiting, decision: Decision) -> Response:
    workspace, name = visit.workspace, visit.session.name
    thread = checked_thread(visit.form.get("ref", ""))
    version, body = visit.form.get("version", ""), visit.form.get("body")
    try:
        if decision == "reject":
            review.reject(workspace, review.Reading(thread, version), name)
        else:  # what is approved is what stands in the box, saved or not
            edited = review.edit(workspace, review.Reading(thread, version), name, body or "")
            if decision == "approve":
                review.approve(workspace, review.Reading(thread, edited.version), name)
    except (BadInputError, NotFoundError) as error:
        return _drafts(
            visit, 0, 409, about=str(thread), problem=str(error), unsaved=body if decision != "reject" else None
        )
    return go_to("/drafts", done=decision, ref=str(thread))


def _drafts(visit: Visit, start: int, status: int = 200, *, about: str, **context: object) -> Response:
    """The draft that was just worked on comes first, so that it is in sight."""
    waiting = sorted(review.drafts(visit.workspace), key=lambda draft: str(draft.thread) != about)
    shown = waiting[start : start + _PER_PAGE]
    listed = {
        "drafts": shown,
        "heads": visit.workspace.store.heads([draft.thread for draft in shown]),
        "following": start + _PER_PAGE if len(waiting) > start + _PER_PAGE else 0,
        "approving": [repo for repo, mode in modes(visit.workspace).items() if mode == "approve"],
        "can_post": visit.workspace.settings.has_credentials,
    }
    return visit.show(
        "drafts.html", status, about=about, **listed | {"done": None, "problem": "", "unsaved": None} | context
    )
