from bot.claims.decide import change_claim
from bot.commands.model import Command, Request
from bot.github.patches import try_fetching_patches
from bot.render.markdown import link, sentence
from bot.triage.fixed_by import issues_fixed_by
from bot.triage.model import Fix
from index.threads.refs import parse_ref

_MOST_LISTED = 5

_BASES = {
    "correction": "a maintainer said so",
    "record": "GitHub links them",
    "stated": "it is confirmed",
    "claimed": "someone says so",
    "guessed": "guessed from the thread",
}


def basis_of(fix: Fix) -> str:
    """People's sentences are linked, never repeated: they could tell the reader to run anything."""
    return link(_BASES[fix.basis], fix.source_url) if fix.basis in _BASES else f"inferred: {sentence(fix.evidence)}"


def worth_listing(request: Request) -> list[Fix]:
    thread = request.thread
    try_fetching_patches(request.workspace, thread)  # a workflow run has heard of no push
    found = issues_fixed_by(request.workspace, thread, request.hidden) if thread.is_pull else request.result.fixes
    return [fix for fix in found if fix.verdict != "weak"][:_MOST_LISTED]


def reply(request: Request, _words: str) -> str:
    fixes = worth_listing(request)
    if not request.thread.is_pull:
        return request.say(*map(change_claim, fixes)) or "No fix found."
    lines = [
        f"- {request.cite(issue, fix.via or '', fix.source_url)}: {basis_of(fix)}"
        for fix in fixes
        if (issue := parse_ref(fix.via or ""))
    ]
    return (
        "\n".join(["**Open issues that this may fix:**", *lines]) if lines else "No open issue found that this fixes."
    )


COMMAND = Command("fixes", "fixes and workarounds; on a pull request, the open issues that it may fix", reply)
