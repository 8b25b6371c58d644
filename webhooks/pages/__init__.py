"""The maintainer's pages: rendered on the server, without any script."""

from webhooks.pages import ask, compare, doors, drafts, record, sweep

ROUTERS = (doors.router, ask.router, compare.router, drafts.router, sweep.router, record.router)
