"""The maintainer's pages: rendered on the server, without any script."""

from webhooks.pages import ask, compare, drafts, look_up, record, sign_in, sweep

ROUTERS = (sign_in.router, ask.router, look_up.router, compare.router, drafts.router, sweep.router, record.router)
