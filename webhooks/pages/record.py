"""How seenit's comments turned out, and how fresh its knowledge is."""

from fastapi import Response

from bot.status import read_status
from webhooks.pages.visit import Visiting, page_router

router = page_router()

_WEEKS_CHARTED = 52


@router.get("/record")
def show_record(visit: Visiting) -> Response:
    status = read_status(visit.workspace)
    return visit.show("record.html", report=status, weeks=status.record.weeks[-_WEEKS_CHARTED:])
