from bot.events.payloads import fetch_the_rest, keep, thread_in
from bot.github.patches import try_fetching_patches
from bot.workspace import Workspace
from index.threads.github_json import Json

_NEW_CODE = ("opened", "reopened", "synchronize")


def handle(workspace: Workspace, payload: Json) -> None:
    thread = keep(workspace, thread_in(workspace, payload, "pull_request"))
    if thread and payload.get("action") == "closed":
        fetch_the_rest(workspace, thread.ref)
    elif thread and payload.get("action") in _NEW_CODE:
        try_fetching_patches(workspace, thread)
