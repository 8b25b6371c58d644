"""The server, put together. `seenit serve` names `create_app` to uvicorn."""

import gc
import logging
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from anyio import to_thread
from croniter import croniter
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from msgspec.structs import replace

from bot.actions.modes import modes
from bot.github.client import connect
from bot.triage.report import Report
from bot.triage.triage import triage
from bot.workspace import Workspace
from index.errors import BadInputError, NotFoundError, SeenitError
from index.store.database import DATABASE_OUTAGES
from webhooks import pages
from webhooks.logs import log_as_json
from webhooks.metrics import TimeRequests
from webhooks.routes import api, health, receive
from webhooks.routes.openapi import describe
from webhooks.service import Service
from webhooks.worker.process import WorkerProcess

ROUTERS = (receive.router, api.router, health.router, *pages.ROUTERS)
_WARM_UP = Report(title="A crash", body="tool: a.cpp:1: void f(): Assertion `ok' failed.\n#0 0x1 f() a.cpp:1\nSee #1.")
_log = logging.getLogger(__name__)


def create_app() -> FastAPI:
    workspace = Workspace()
    settings = workspace.settings
    if settings.has_credentials:
        connect(settings)  # refuses malformed ones now, not at the first comment
    if settings.sync_schedule != "off" and not croniter.is_valid(settings.sync_schedule, second_at_beginning=True):
        raise BadInputError("SEENIT_SYNC_SCHEDULE must be a cron line such as `*/15 * * * *`, or `off`.")
    service = Service(workspace)
    log_as_json(replace(settings, api_token=service.token))
    triage(workspace, _WARM_UP)
    _say_what_is_missing(service)
    return build_app(service)


def build_app(service: Service) -> FastAPI:
    # The interactive docs are off because they load scripts from a CDN.
    app = FastAPI(title="seenit", version=version("seenit"), docs_url=None, redoc_url=None, lifespan=_running)
    app.state.service = service
    for router in ROUTERS:
        app.include_router(router)
    for error in (SeenitError, RequestValidationError, *DATABASE_OUTAGES):
        app.add_exception_handler(error, _problem)
    for status in (404, 405):
        app.add_exception_handler(status, pages.public.unknown_address)
    app.add_middleware(TimeRequests, metrics=service.metrics)
    describe(app)
    return app


@asynccontextmanager
async def _running(app: FastAPI) -> AsyncIterator[None]:
    worker = WorkerProcess()
    await to_thread.run_sync(worker.start)
    app.state.service.metrics.registry.register(worker)
    gc.freeze()  # or each full collection stalls every request while it walks the loaded libraries
    yield
    await to_thread.run_sync(worker.stop)


def _say_what_is_missing(service: Service) -> None:
    settings = service.workspace.settings
    if not settings.api_token:  # for the person at the terminal, so not through the log
        print(f"Token for the API and the pages: {service.token}\nSet SEENIT_API_TOKEN to keep one.", file=sys.stderr)
    if not settings.webhook_secret:
        _log.warning("SEENIT_WEBHOOK_SECRET is not set, so /webhook accepts nothing.")
    if not settings.has_credentials:
        _log.warning("There are no GitHub credentials, so nothing is synced and comments wait. Run `seenit init`.")
    if not modes(service.workspace):
        _log.warning("%s lists no repository, so seenit comments nowhere.", settings.config_path)


async def _problem(_request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        status, detail = 400, " ".join(f"`{each['loc'][-1]}`: {each['msg']}." for each in error.errors())
    elif isinstance(error, SeenitError):
        status = 400 if isinstance(error, BadInputError) else 404 if isinstance(error, NotFoundError) else 503
        detail = str(error)
    else:
        _log.error("The database failed: %s", error)
        status, detail = 503, "The database is not available. Nothing was stored; try again."
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status)
