"""The maintainer's pages: rendered on the server, without any script."""

from webhooks.pages import ask, compare, drafts, look_up, public, record, sign_in, sweep

ROUTERS = tuple(module.router for module in (public, sign_in, ask, look_up, compare, drafts, sweep, record))
